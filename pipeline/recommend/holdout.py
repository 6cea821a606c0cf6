"""Leave-one-out queries, for training the ranker and for evaluation."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from pipeline.core.arrays import FloatArray, IntArray
from pipeline.core.sparse import expand_row_indices, filter_entries

MIN_HISTORY_LENGTH = 3
"""Landmarks that a photographer must have visited, so that two remain when one is held out."""


@dataclass(frozen=True, eq=False)
class HoldoutSet:
    """Queries that each hold one landmark out of a photographer's history."""

    photographer_indices: IntArray
    targets: IntArray
    """The rank of each held-out landmark."""
    liked: csr_array
    """Queries by landmarks: the rest of the history."""
    weights: FloatArray
    """Query weights, which sum to 1 per photographer."""


def sample_holdouts(
    visited: csr_array, photographer_indices: IntArray, max_per_photographer: int
) -> HoldoutSet:
    """Sample up to `max_per_photographer` queries for each of `photographer_indices`.

    `visited` is the binary matrix of photographers by landmarks. The sample is deterministic.
    """
    histories = visited[photographer_indices]
    rows = expand_row_indices(histories)
    shuffled = np.lexsort((np.random.default_rng(0).random(len(rows)), rows))
    sampled = shuffled[np.arange(len(rows)) - histories.indptr[rows] < max_per_photographer]
    rows, targets = rows[sampled], histories.indices[sampled].astype(np.int64)
    queries = histories[rows]
    liked = filter_entries(queries, queries.indices != targets[expand_row_indices(queries)])
    return HoldoutSet(photographer_indices[rows], targets, liked, 1 / np.bincount(rows)[rows])
