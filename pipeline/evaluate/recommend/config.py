"""Tunable values of the evaluation protocol."""

from dataclasses import dataclass

MAX_CUTOFF = 30
"""The length of a stored ranking."""


@dataclass(frozen=True)
class ProtocolConfig:
    """Nested cross-validation by photographer, with leave-one-out queries."""

    fold_count: int = 5
    """Outer folds. The other outer folds serve as the inner folds."""
    max_photographers: int = 20_000
    """Size of the random sample of photographers; it bounds time and memory."""
    max_holdout_users: int = 300
    """Photographers queried per fold. Inner splits are added until they reach this many."""
    max_landmarks: int = 1500
    """Top landmarks of a built destination that are kept; EASE is cubic in their count."""
    test_holdouts_per_photographer: int = 10
    """Maximum queries per photographer in an outer split."""
    tuning_holdouts_per_photographer: int = 5
    """Maximum queries per photographer in an inner split."""
    tuning_cutoff: int = 10
    """The K of the nDCG@K that tuning maximizes."""
    head_count: int = 10
    """Most visited landmarks, which are neither candidates nor targets in the long-tail task."""
    min_grid_cell_m: float = 200
    """Side of a cell of the grid on which clusterings are compared: a large square."""
    grid_cell_sigmas: float = 2
    """That side is also at least this many σ, so that it suits landmarks of any size."""


@dataclass(frozen=True)
class RatingProtocolConfig:
    """The protocol of Chen et al. (2014), §6.2 and §6.3.1: cross-validation by rating."""

    fold_count: int = 10
    """Folds, and parts into which the ratings are divided."""
    test_part_count: int = 2
    """Parts that a fold tests on, which gives the paper's 80/20 split."""
    relevance_threshold: float = 1.5
    """Precision and MAP count only the held-out ratings above this."""
    max_query_count: int = 1500
    """Photographers queried per fold; it bounds time and memory."""
    validation_stride: int = 2
    """Hyperparameters are swept on one fold in this many, so that each rating is used once."""
    example_count: int = 5
    """Photographers in Table IV."""
