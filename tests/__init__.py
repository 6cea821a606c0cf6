"""Thread limits, which must be set before any test module imports NumPy."""

import os

# Idle BLAS and OpenMP threads spin on the cores that the other xdist workers need.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
