"""Row-wise operations on SciPy's CSR arrays, with float32 values and int32 indices."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

type DenseArray = NDArray[Any]

MAX_DENSE_COLUMNS = 150
"""Up to this width, a dense right operand makes a batch product faster than a sparse one."""


def create_matrix(
    rows: ArrayLike, columns: ArrayLike, shape: tuple[int, int], values: ArrayLike = 1
) -> csr_array:
    """Create a matrix that sums `values` per (row, column); by default it counts the pairs."""
    coordinates = np.asarray(rows, np.int32), np.asarray(columns, np.int32)
    return csr_array((np.full(len(coordinates[0]), values, np.float32), coordinates), shape=shape)


def create_indicator_row(columns: DenseArray, column_count: int) -> csr_array:
    """Create a one-row matrix with a 1 in each of the distinct `columns`."""
    indptr = np.array([0, len(columns)], np.int32)
    ones = np.ones(len(columns), np.float32)
    return csr_array((ones, columns.astype(np.int32), indptr), shape=(1, column_count))


def replace_values(matrix: csr_array, values: ArrayLike) -> csr_array:
    """Return a matrix with the sparsity pattern of `matrix` and `values` as its entries."""
    data = np.full(matrix.nnz, values, np.float32)
    return csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def filter_entries(matrix: csr_array, mask: NDArray[np.bool_]) -> csr_array:
    """Return `matrix` with only the stored entries for which `mask` is true."""
    entries = np.flatnonzero(mask)
    indptr = np.searchsorted(entries, matrix.indptr).astype(np.int32)
    return csr_array((matrix.data[entries], matrix.indices[entries], indptr), shape=matrix.shape)


def get_row_entries(matrix: csr_array, row: int) -> tuple[DenseArray, DenseArray]:
    """Return views of the column indices and values of `row`, without building a matrix."""
    entries = slice(matrix.indptr[row], matrix.indptr[row + 1])
    return matrix.indices[entries], matrix.data[entries]


def count_row_entries(matrix: csr_array) -> DenseArray:
    """Count the stored entries in each row of `matrix`."""
    return np.asarray(matrix.indptr[1:] - matrix.indptr[:-1])


def expand_row_indices(matrix: csr_array) -> DenseArray:
    """Return the row index of each stored entry of `matrix`."""
    return np.arange(matrix.shape[0]).repeat(count_row_entries(matrix))


def sum_rows(matrix: csr_array) -> DenseArray:
    """Return the sum of each row of `matrix`."""
    return np.asarray(matrix @ np.ones(matrix.shape[1], np.float32))


def scale_rows(matrix: csr_array, factors: DenseArray) -> csr_array:
    """Multiply each row of `matrix` by its element of `factors`."""
    return replace_values(matrix, matrix.data * np.repeat(factors, count_row_entries(matrix)))


def normalize_rows_l1(matrix: csr_array, total: float = 1) -> csr_array:
    """Scale each non-zero row of the non-negative `matrix` to sum to `total`."""
    return scale_rows(matrix, total / np.maximum(sum_rows(matrix), 1e-30))


def normalize_rows_l2(matrix: csr_array) -> csr_array:
    """Scale each non-zero row of `matrix` to unit length, so that dot products are cosines."""
    norms = np.sqrt(sum_rows(replace_values(matrix, matrix.data**2)))
    return scale_rows(matrix, 1 / np.maximum(norms, 1e-12))


def multiply_to_dense(left: csr_array, right: csr_array) -> DenseArray:
    """Return `left @ right` as a dense array."""
    if left.shape[0] > 1 and right.shape[1] <= MAX_DENSE_COLUMNS:
        return np.asarray(left @ right.toarray())
    return np.asarray((left @ right).toarray())
