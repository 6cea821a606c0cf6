"""The model interface of the evaluation, and its adapters for the served recommenders."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Concatenate, Protocol

import numpy as np

from pipeline.core.arrays import FloatArray, IntArray
from pipeline.core.sparse import DenseArray
from pipeline.evaluate.recommend.config import MAX_CUTOFF
from pipeline.recommend.config import RecommendConfig, UserKnnConfig
from pipeline.recommend.interactions import Interactions, count_photos_per_visit, find_most_visited
from pipeline.recommend.item_features import LandmarkFeatures
from pipeline.recommend.linear_ranker import LinearRanker, fit_linear_ranker
from pipeline.recommend.novelty import compute_engagement, compute_novelty_offsets
from pipeline.recommend.user_knn import UserKnnModel, build_neighbor_index

TIE_BREAK_EPSILON = 1e-12


class Model(Protocol):
    def score_queries(self, queries: Interactions) -> DenseArray:
        """Return finite scores, photographers by landmarks, where higher is better.

        The photographers in `queries` are not in the training data.
        """


type FitFunction = Callable[Concatenate[Interactions, LandmarkFeatures, ...], Model]
"""Its remaining parameters are hyperparameters with default values."""


@dataclass(frozen=True, eq=False)
class RankerModel:
    """The served ranker, with a query's visited landmarks as its likes."""

    ranker: LinearRanker
    novelty_offsets: FloatArray

    def score_queries(self, queries: Interactions) -> DenseArray:
        return self.ranker.score_landmarks(queries.visited) + self.novelty_offsets


def fit_ranker_model(
    interactions: Interactions,
    features: LandmarkFeatures,
    novelty: float = 0.0,
    config: RecommendConfig = RecommendConfig(),
) -> RankerModel:
    """Fit the served ranker and apply the `novelty` control, from 0 to 1."""
    stops = interactions.extract_stops()
    ranker = fit_linear_ranker(interactions.visited, stops, features, config.ranker)
    photo_counts = count_photos_per_visit(interactions.photos, interactions.get_shape())
    engagement = compute_engagement(photo_counts, config.novelty)
    return RankerModel(ranker, compute_novelty_offsets(ranker, engagement, novelty, config.novelty))


def fit_user_knn(
    interactions: Interactions,
    features: LandmarkFeatures,
    landmark_column: str = "landmark_rank",
    **hyperparameters: Any,
) -> UserKnnModel:
    """Fit the method of Chen et al. (2014), for the landmarks in `landmark_column`.

    `hyperparameters` override the fields of `UserKnnConfig`.
    """
    config = replace(UserKnnConfig(), **hyperparameters)
    # The query's own trip counts towards a pattern's support but is not in `interactions`.
    patterns = replace(config.patterns, min_support=config.patterns.min_support - 1)
    index = interactions.call_cached(build_neighbor_index, patterns, landmark_column)
    return UserKnnModel(index, config)


def rank_landmarks(
    scores: DenseArray, is_excluded: DenseArray, photographer_counts: IntArray
) -> IntArray:
    """Apply `select_top_landmarks` up to `MAX_CUTOFF`, with -1 in place of excluded landmarks."""
    rankings = select_top_landmarks(scores, is_excluded, photographer_counts, MAX_CUTOFF)
    rankings[np.take_along_axis(is_excluded, rankings, axis=1)] = -1
    return rankings


def select_top_landmarks(
    scores: DenseArray, is_excluded: DenseArray, photographer_counts: IntArray, limit: int
) -> IntArray:
    """Return the ranks of the `limit` best landmarks in each row of `scores`, best first.

    Landmarks with `is_excluded` come last. Larger `photographer_counts` win ties.
    """
    popularity_ranks = np.argsort(find_most_visited(photographer_counts))
    costs = np.where(is_excluded, np.inf, TIE_BREAK_EPSILON * popularity_ranks - scores)
    top = np.argpartition(costs, min(limit, costs.shape[1]) - 1)[:, :limit]
    order = np.take_along_axis(costs, top, axis=1).argsort(kind="stable")
    return np.take_along_axis(top, order, axis=1)
