"""Exact nearest neighbors by dot product, for one destination or in blocks of several."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pipeline.core.arrays import FloatArray, IntArray
from pipeline.similarity.vectors import SCORE_DECIMALS, TagVectors, scale_odds, select_top_indices

NEIGHBOR_COUNT = 5
"""Length of a list, as in the paper."""
MAX_SHARED_TAGS = 6

ROW_BATCH_SIZE = 100
MIN_DENSE_COLUMN_DENSITY = 0.1
"""Above this share of nonzero rows, a column multiplies faster in dense format."""


class Neighbor(NamedTuple):
    destination_index: int
    score: float
    shared_tags: list[str]
    """Labels of the reasons of both destinations, by descending contribution to `score`."""
    reason_cosine: float
    """The contribution of all shared reasons to the pair's cosine."""


def compute_scores(vectors: TagVectors, index: int) -> FloatArray:
    """Return the row `index` of the all-pairs score matrix, whose diagonal is zero."""
    row, query = vectors.get_scaled_row(index), np.zeros(vectors.vocabulary.height)
    query[row.tag_ids] = row.weights
    cosines = np.asarray(vectors.scaled_matrix @ query, np.float64)
    cosines[index] = 0
    return _convert_to_scores(cosines, vectors, index)


def iterate_score_blocks(vectors: TagVectors) -> Iterator[tuple[IntArray, FloatArray]]:
    """Yield row indices and those rows of the matrix of `compute_scores`, which is slower."""
    for rows, cosines in iterate_cosine_blocks(vectors, np.arange(len(vectors))):
        yield rows, _convert_to_scores(cosines, vectors, rows[:, None])


def iterate_cosine_blocks(
    vectors: TagVectors, column_indices: IntArray
) -> Iterator[tuple[IntArray, FloatArray]]:
    """Yield row indices, and their cosines with the rows `column_indices` other than themselves."""
    matrix = vectors.scaled_matrix
    document_frequencies = np.bincount(matrix.indices, minlength=vectors.vocabulary.height)
    is_dense_tag = document_frequencies > MIN_DENSE_COLUMN_DENSITY * len(vectors)
    # SciPy's stubs lack this form of indexing.
    dense = matrix[:, is_dense_tag].toarray()  # type: ignore[index, attr-defined]
    dense_transpose = dense[column_indices].T
    sparse = vectors.build_scaled_matrix(mask=~is_dense_tag[matrix.indices])
    sparse_transpose = sparse[column_indices].T.tocsr()
    for start in range(0, len(vectors), ROW_BATCH_SIZE):
        rows = np.arange(start, min(start + ROW_BATCH_SIZE, len(vectors)))
        cosines = dense[rows] @ dense_transpose
        cosines += (sparse[rows] @ sparse_transpose).toarray()
        cosines[rows[:, None] == column_indices] = 0
        yield rows, cosines


def describe_neighbor(vectors: TagVectors, index: int, other_index: int, score: float) -> Neighbor:
    """Explain the `score` of the rows `index` and `other_index` by their shared reasons."""
    first, second = vectors.get_scaled_row(index), vectors.get_scaled_row(other_index)
    tag_ids, first_positions, second_positions = np.intersect1d(
        first.tag_ids, second.tag_ids, assume_unique=True, return_indices=True
    )
    is_reason = first.is_reason[first_positions] & second.is_reason[second_positions]
    products = first.weights[first_positions] * second.weights[second_positions] * is_reason
    top_tag_ids = tag_ids[select_top_indices(products.round(SCORE_DECIMALS), MAX_SHARED_TAGS)]
    shared_tags = list(map(vectors.vocabulary["label"].item, top_tag_ids.tolist()))
    return Neighbor(other_index, float(score), shared_tags, float(products.sum()))


def _convert_to_scores(
    cosines: FloatArray, vectors: TagVectors, rows: IntArray | int
) -> FloatArray:
    if vectors.odds_factors is not None:
        cosines = scale_odds(cosines, vectors.odds_factors[rows] * vectors.odds_factors)
    return cosines.round(SCORE_DECIMALS, out=cosines)
