import subprocess
import sys
from pathlib import Path

SCRIPT = """
import sys
from pipeline.core.deferred_imports import defer_unused_numpy_modules
defer_unused_numpy_modules()
import numpy as np, scipy.sparse
print("numpy.f2py.f2py2e" in sys.modules, np.polynomial.Polynomial([1, 2])(3))
"""


def test_scipy_does_not_load_deferred_modules_and_they_load_on_use():
    output = subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=Path(__file__).parents[3])
    assert output.split() == [b"False", b"7.0"]
