"""The splits and metrics of Chen et al. (2014): §6.3.1 and Eq. 18–21.

A rating is the number of days on which a photographer took photos at a landmark.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from pipeline.core.arrays import FloatArray, IntArray
from pipeline.core.sparse import DenseArray, count_row_entries, filter_entries
from pipeline.evaluate.recommend.config import MAX_CUTOFF, RatingProtocolConfig
from pipeline.evaluate.recommend.metrics import average_per_photographer
from pipeline.evaluate.recommend.models import rank_landmarks
from pipeline.recommend.interactions import Interactions

type MetricName = Literal["Precision", "Recall", "MAP", "nDCG"]


class RankedRatings(NamedTuple):
    """The held-out ratings in a model's rankings, with one element or row per query."""

    photographer_indices: IntArray
    ratings: FloatArray
    """The rating at each of `MAX_CUTOFF` positions, or 0 if that landmark was not held out."""
    ideal_ratings: FloatArray
    """The same for the best possible ranking."""
    held_out_counts: IntArray
    significant_counts: IntArray
    """The held-out ratings above `relevance_threshold`."""
    is_significant: DenseArray
    """Whether each of `ratings` is above it."""

    @classmethod
    def concatenate_parts(cls, parts: Sequence[RankedRatings]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def compute_metric(self, name: MetricName, cutoff: int) -> FloatArray:
        """Return each photographer's mean of the metric `name` over the first `cutoff` positions.

        Precision and MAP count significant ratings only, and omit the queries that have none.
        """
        positions = np.arange(1, cutoff + 1)
        ratings, is_significant = self.ratings[:, :cutoff], self.is_significant[:, :cutoff]
        match name:
            case "Precision":  # Eq. 18
                values = is_significant.sum(axis=1) / cutoff
            case "Recall":  # Eq. 19
                values = (ratings > 0).sum(axis=1) / self.held_out_counts
            case "MAP":
                precisions = is_significant * is_significant.cumsum(axis=1) / positions
                values = precisions.sum(axis=1) / np.maximum(self.significant_counts, 1)
            case "nDCG":  # Eq. 20 and 21
                discounts = 1 / np.maximum(np.log2(positions), 1)
                values = ratings @ discounts / (self.ideal_ratings[:, :cutoff] @ discounts)
        is_defined = (self.significant_counts > 0) | (name in ("Recall", "nDCG"))
        return average_per_photographer(self.photographer_indices[is_defined], values[is_defined])


@dataclass(frozen=True, eq=False)
class RatingSplit:
    train: Interactions
    """All photographers, without their photos and tags at the landmarks that are withheld."""
    photographer_indices: IntArray
    """The queried photographers. Each has a training rating and a held-out one."""
    queries: Interactions
    """The rows of `train` of those photographers."""
    held_out: csr_array
    """Their ratings that are to be predicted."""
    relevance_threshold: float

    def rank_landmarks(self, scores: DenseArray) -> IntArray:
        """Rank the landmarks that each query has not visited by `scores`, padded with -1."""
        is_visited = self.queries.visited.toarray() > 0
        rankings = rank_landmarks(scores, is_visited, self.train.photographer_counts)
        return _pad_columns(rankings, -1)

    def look_up_ratings(self, rankings: IntArray) -> RankedRatings:
        """Find the held-out ratings in the result of `rank_landmarks`."""
        held_out = self.held_out.toarray()
        ratings = np.take_along_axis(held_out, rankings, axis=1) * (rankings >= 0)
        return RankedRatings(
            self.photographer_indices,
            ratings,
            ideal_ratings=_pad_columns(-np.sort(-held_out)[:, :MAX_CUTOFF], 0),
            held_out_counts=count_row_entries(self.held_out),
            significant_counts=(held_out > self.relevance_threshold).sum(axis=1),
            is_significant=ratings > self.relevance_threshold,
        )


def split_ratings(
    interactions: Interactions, fold: int, config: RatingProtocolConfig, is_validation: bool = False
) -> RatingSplit:
    """Hold out the test ratings of `fold`, or with `is_validation` as many of its training ratings.

    The ratings are shuffled into `config.fold_count` parts, and a fold tests on
    `config.test_part_count` consecutive ones. A validation split never contains the test ratings.
    """
    ratings = interactions.call_cached(Interactions.count_visits, "landmark_rank")
    rng = np.random.default_rng(0)
    parts = (rng.permutation(ratings.nnz) - fold) % config.fold_count
    blocks = parts // config.test_part_count  # Block 0 is for testing, and block 1 for validation.
    held_out = filter_entries(ratings, blocks == is_validation)
    withheld = filter_entries(ratings, blocks <= is_validation)
    train = interactions.select_photographers(np.arange(ratings.shape[0]), excluded=withheld)
    is_eligible = (count_row_entries(held_out) > 0) & (count_row_entries(train.visited) > 0)
    indices = np.sort(rng.permutation(np.flatnonzero(is_eligible))[: config.max_query_count])
    queries = train.select_photographers(indices)
    return RatingSplit(train, indices, queries, held_out[indices], config.relevance_threshold)


def _pad_columns(matrix: DenseArray, value: int) -> DenseArray:
    return np.pad(matrix, [(0, 0), (0, MAX_CUTOFF - matrix.shape[1])], constant_values=value)
