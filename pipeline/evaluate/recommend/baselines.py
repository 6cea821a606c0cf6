"""Baseline recommenders. Each `fit_` function is a `FitFunction`."""

from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

import numpy as np
from scipy.sparse import csr_array, csr_matrix
lazy from implicit.cpu.als import AlternatingLeastSquares
lazy from threadpoolctl import threadpool_limits

from pipeline.core.arrays import FloatArray, IntArray
from pipeline.core.sparse import DenseArray, count_row_entries, scale_rows
from pipeline.evaluate.recommend.models import fit_user_knn, select_top_landmarks
from pipeline.recommend.interactions import Interactions, find_most_visited
from pipeline.recommend.item_features import LandmarkFeatures
from pipeline.recommend.item_graph import compute_ease_weights
from pipeline.recommend.user_knn import UserKnnModel, compute_reranking_scores


@dataclass(frozen=True, eq=False)
class PopularityModel:
    photographer_counts: IntArray

    def score_queries(self, queries: Interactions) -> DenseArray:
        return np.broadcast_to(self.photographer_counts, queries.get_shape()).astype(float)


def fit_popularity(interactions: Interactions, features: LandmarkFeatures) -> PopularityModel:
    """Fit the non-personalized ranking by photographer count."""
    return PopularityModel(interactions.photographer_counts)


@dataclass(frozen=True, eq=False)
class ItemItemModel:
    """Scores a query by summing the rows of `weights` for its visited landmarks."""

    weights: DenseArray

    def score_queries(self, queries: Interactions) -> DenseArray:
        return np.asarray(queries.visited @ self.weights)


def fit_ease(
    interactions: Interactions, features: LandmarkFeatures, ridge: float = 300
) -> ItemItemModel:
    """Fit EASE (Steck, WWW 2019) with L2 penalty `ridge`."""
    return ItemItemModel(compute_ease_weights(interactions.visited, ridge))


def fit_rp3beta(
    interactions: Interactions, features: LandmarkFeatures, alpha: float = 0.7, beta: float = 0.1
) -> ItemItemModel:
    """Fit RP3beta (Paudel et al., 2016), a random walk from landmark to photographer to landmark.

    Transition probabilities are raised to `alpha`, and each score is divided by the target's
    photographer count raised to `beta`.
    """
    visited, counts = interactions.visited, np.maximum(interactions.photographer_counts, 1.0)
    second_step = scale_rows(visited, np.maximum(count_row_entries(visited), 1.0) ** -alpha)
    weights = (visited.T @ second_step).toarray() / counts[:, None] ** alpha / counts**beta
    np.fill_diagonal(weights, 0)
    return ItemItemModel(weights)


@dataclass(frozen=True, eq=False)
class AlsModel:
    model: Any

    def score_queries(self, queries: Interactions) -> DenseArray:
        visited = csr_matrix(queries.visited)
        user_factors = self.model.recalculate_user(np.arange(visited.shape[0]), visited)
        return np.asarray(user_factors @ self.model.item_factors.T)


def is_implicit_installed() -> bool:
    """Return whether the optional `implicit` library, which `fit_als` needs, is installed."""
    return find_spec("implicit") is not None


def fit_als(
    interactions: Interactions,
    features: LandmarkFeatures,
    factor_count: int = 8,
    ridge: float = 10,
    confidence: float = 1,
) -> AlsModel:
    """Fit alternating least squares with `implicit`. The hyperparameters are as in `fit_crmf`."""
    with threadpool_limits(1, "blas"):  # `implicit` warns if BLAS has more than one thread.
        model = AlternatingLeastSquares(
            factor_count, ridge, confidence, num_threads=1, random_state=0
        )
    model.fit(csr_matrix(interactions.visited), show_progress=False)
    return AlsModel(model)


@dataclass(frozen=True, eq=False)
class CrmfModel:
    item_factors: DenseArray
    ridge: float
    confidence: float

    def score_queries(self, queries: Interactions) -> DenseArray:
        factors = solve_factors(queries.visited, self.item_factors, self.confidence, self.ridge)
        return np.asarray(factors @ self.item_factors.T)


def fit_crmf(
    interactions: Interactions,
    features: LandmarkFeatures,
    factor_count: int = 4,
    ridge: float = 3,
    confidence: float = 1,
    category_penalty: float = 3,
    iteration_count: int = 10,
) -> CrmfModel:
    """Fit category-regularized matrix factorization, the baseline of Chen et al. (2014).

    There are `factor_count` factors with L2 penalty `ridge`. A visit has weight `confidence` and
    any other entry weight 1. `category_penalty` is the L2 penalty on the difference between a
    landmark's factors and the mean of those of the landmarks that share its themes.
    """
    themes = features.themes.weights
    affinity = (themes @ themes.T).toarray()
    np.fill_diagonal(affinity, 0)
    affinity *= category_penalty / np.maximum(affinity.sum(axis=1, keepdims=True), 1e-12)
    item_ridge = ridge + affinity.sum(axis=1)
    visited, transposed = interactions.visited, interactions.visited.T.tocsr()
    item_factors = np.random.default_rng(0).normal(size=(len(features), factor_count))
    for _ in range(iteration_count):
        user_factors = solve_factors(visited, item_factors, confidence, ridge)
        item_factors = solve_factors(
            transposed, user_factors, confidence, item_ridge, affinity @ item_factors
        )
    return CrmfModel(item_factors, ridge, confidence)


def solve_factors(
    visited: csr_array,
    column_factors: DenseArray,
    confidence: float,
    ridge: DenseArray | float,
    prior_term: DenseArray | float = 0,
) -> DenseArray:
    """Solve for the factors of each row of `visited` by weighted least squares.

    `ridge` is one penalty or one per row. `prior_term` is added to the right-hand side.
    """
    size = column_factors.shape[1]
    outer_products = (column_factors[:, :, None] * column_factors[:, None]).reshape(-1, size**2)
    gram = (confidence - 1) * (visited @ outer_products).reshape(-1, size, size)
    gram += column_factors.T @ column_factors
    gram += np.asarray(ridge)[..., None, None] * np.eye(size)
    right_side = confidence * (visited @ column_factors) + prior_term
    return np.asarray(np.linalg.solve(gram, right_side[..., None])[..., 0])


@dataclass(frozen=True, eq=False)
class RerankingModel:
    """Reorders only each query's top candidates, because Eq. 25 is not personalized."""

    base_model: UserKnnModel
    reranking_scores: FloatArray
    photographer_counts: IntArray
    candidate_count: int
    head_count: int

    def score_queries(self, queries: Interactions) -> DenseArray:
        scores = self.base_model.score_queries(queries).astype(float)
        counts = self.photographer_counts
        is_excluded = queries.visited.toarray() > 0
        is_excluded[:, find_most_visited(counts, self.head_count)] = True
        top = select_top_landmarks(scores, is_excluded, counts, self.candidate_count)
        top_scores = scores.max(initial=0) + 1 + self.reranking_scores[top]
        np.put_along_axis(scores, top, top_scores, axis=1)
        return scores


def fit_reranking(
    interactions: Interactions,
    features: LandmarkFeatures,
    candidate_count: int = 20,
    head_count: int = 0,
    **hyperparameters: Any,
) -> RerankingModel:
    """Fit the re-ranking for non-trivial landmarks of Chen et al. (2014), Eq. 22–25.

    It reorders the top `candidate_count` results of `fit_user_knn` with `hyperparameters`, after
    the `head_count` most visited landmarks are excluded.
    """
    visit_counts = interactions.call_cached(Interactions.count_visits, "landmark_rank")
    return RerankingModel(
        fit_user_knn(interactions, features, **hyperparameters),
        compute_reranking_scores(visit_counts),
        interactions.photographer_counts,
        candidate_count,
        head_count,
    )
