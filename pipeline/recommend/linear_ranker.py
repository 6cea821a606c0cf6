"""The default method: a linear model over co-visit, spatial and content features."""

import math
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from itertools import batched, chain

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from pipeline.core.arrays import FloatArray
from pipeline.core.conditional_logit import ChoiceData, fit_conditional_logit
from pipeline.core.sparse import (
    DenseArray,
    count_row_entries,
    expand_row_indices,
    multiply_to_dense,
    replace_values,
)
from pipeline.recommend.config import RankerConfig
from pipeline.recommend.holdout import MIN_HISTORY_LENGTH, HoldoutSet, sample_holdouts
from pipeline.recommend.item_features import LandmarkFeatures
from pipeline.recommend.item_graph import CovisitSets, ItemGraph, find_covisit_sets, fit_item_graph

MIN_PRIOR_PRECISION = 1e-3  # Keeps the Hessian invertible if a feature is constant.


@dataclass(frozen=True, eq=False)
class LinearRanker:
    """Scores landmarks given a binary matrix `liked` of queries by landmarks."""

    features: LandmarkFeatures
    graph: ItemGraph
    weights: FloatArray
    """In the order of the fields of `RankerWeights`."""
    config: RankerConfig

    def score_landmarks(self, liked: csr_array) -> FloatArray:
        """Return the log odds of every landmark for each row of `liked`."""
        scores = np.zeros(liked.shape, np.float32)
        for weight, values in zip(self.weights.tolist(), self.compute_features(liked), strict=True):
            scores += weight * values
        return scores.astype(float)

    def compute_features(self, liked: csr_array) -> Iterator[DenseArray]:
        """Yield the features that `RankerWeights` documents, in its order.

        Each has the shape of `liked`, or is one row if it does not depend on the query.
        """
        graph, features, config = self.graph, self.features, self.config
        like_counts = np.maximum(count_row_entries(liked), 1).astype(np.float32)[:, None]
        log_prior = np.log(graph.prior_probability)

        arrival = self._compute_arrival_probabilities(liked)
        log_arrival = np.log(arrival)
        yield log_arrival

        capped_counts = np.minimum(like_counts, config.max_like_count)
        yield (log_arrival - log_prior) * np.log(capped_counts / config.reference_like_count)

        # A like that the other likes do not predict suggests a missing landmark between them.
        queries = expand_row_indices(liked)
        counts = like_counts[queries, 0]
        predicted = arrival[queries, liked.indices] * counts
        isolation = 1 / (predicted + config.isolation_smoothing * np.sqrt(counts))
        isolated_arrival = self._compute_arrival_probabilities(replace_values(liked, isolation))
        yield np.log(isolated_arrival) - log_arrival

        yield multiply_to_dense(liked, graph.transposed_transition_matrix)
        yield multiply_to_dense(liked, graph.ease_weights)
        yield log_prior
        yield np.log1p(graph.photographer_counts, dtype=np.float32) - log_prior
        mean_proximity = multiply_to_dense(liked, features.proximity) / like_counts
        yield np.log(mean_proximity + config.proximity_smoothing)
        yield np.log(graph.nearby_probability + config.competition_smoothing)
        yield features.compute_content_similarity(liked) / like_counts

    def _compute_arrival_probabilities(self, start_weights: csr_array) -> DenseArray:
        """Return the distribution after one random-walk step from each row of `start_weights`."""
        graph = self.graph
        restart = start_weights @ graph.pruned_probability + self.config.restart_weight
        arrival = multiply_to_dense(start_weights, graph.transition_matrix)
        arrival += restart[:, None] * graph.prior_probability
        return np.asarray(arrival / arrival.sum(axis=1, keepdims=True))


def fit_linear_ranker(
    visited: csr_array, stops: pl.DataFrame, features: LandmarkFeatures, config: RankerConfig
) -> LinearRanker:
    """Fit a ranker to `visited`, the binary matrix of photographers by landmarks, and `stops`."""
    prior_weights = np.array(astuple(config.training.prior_weights))
    if len(features) < 2:  # Most destinations; skip the fixed cost of fitting a graph.
        graph = ItemGraph.create_edgeless(np.full(len(features), visited.nnz))
        return LinearRanker(features, graph, prior_weights, config)
    covisits = find_covisit_sets(visited, stops, config.graph)
    graph = fit_item_graph(covisits, features, np.ones(visited.shape[0], bool), config.graph)
    weights = _fit_feature_weights(covisits, features, prior_weights, config)
    return LinearRanker(features, graph, weights, config)


def _fit_feature_weights(
    covisits: CovisitSets,
    features: LandmarkFeatures,
    prior_weights: FloatArray,
    config: RankerConfig,
) -> FloatArray:
    """Fit the ranker's weights by cross-fitted leave-one-out prediction.

    Return `prior_weights` if fewer than `config.training.min_photographers` photographers visited
    `MIN_HISTORY_LENGTH` landmarks.
    """
    training, visited = config.training, covisits.visited
    eligible_users = np.flatnonzero(count_row_entries(visited) >= MIN_HISTORY_LENGTH)
    if len(eligible_users) < training.min_photographers:
        return prior_weights
    example_count = np.clip(
        training.max_matrix_size // len(features), training.min_examples, training.max_examples
    )
    sampled_users = np.random.default_rng(0).permutation(eligible_users)
    sampled_users = sampled_users[: example_count // training.holdouts_per_photographer]
    fold_size = math.ceil(len(eligible_users) / training.fold_count)

    folds = []
    for holdout_users in map(np.array, batched(sampled_users, fold_size, strict=False)):
        is_training_user = ~np.isin(np.arange(visited.shape[0]), holdout_users)
        graph = fit_item_graph(covisits, features, is_training_user, config.graph)
        ranker = LinearRanker(features, graph, prior_weights, config)
        holdouts = sample_holdouts(visited, holdout_users, training.holdouts_per_photographer)
        folds.append(_build_training_examples(ranker, holdouts))
    choices = ChoiceData(
        np.concatenate([fold.features for fold in folds], axis=1),
        np.concatenate([fold.is_available for fold in folds]),
        np.concatenate([fold.targets for fold in folds]),
    )
    if not len(choices.targets):
        return prior_weights
    # One example adds about a feature's variance among its candidates to that weight's precision.
    variances = choices.features.var(axis=2).mean(axis=1, dtype=float)
    prior_precision = training.prior_strength * variances + MIN_PRIOR_PRECISION
    return fit_conditional_logit(choices, prior_weights, prior_precision)


def _build_training_examples(ranker: LinearRanker, holdouts: HoldoutSet) -> ChoiceData:
    """Convert `holdouts` to choices among the candidates with the highest arrival probability.

    Drop the queries whose target is not among their candidates.
    """
    landmark_count = holdouts.liked.shape[1]
    feature_arrays = ranker.compute_features(holdouts.liked)
    log_arrival = next(feature_arrays)
    is_liked = holdouts.liked.toarray() > 0
    candidate_count = min(ranker.config.training.candidate_count, landmark_count)
    costs = np.where(is_liked, np.inf, -log_arrival)
    candidates = np.argpartition(costs, candidate_count - 1)[:, :candidate_count]
    is_target = candidates == holdouts.targets[:, None]
    queries = np.flatnonzero(is_target.any(axis=1))
    candidates = candidates[queries]
    flat_indices = queries[:, None] * landmark_count + candidates
    candidate_features = [
        values.take(flat_indices if values.ndim > 1 else candidates)
        for values in chain([log_arrival], feature_arrays)
    ]
    targets = is_target[queries] * holdouts.weights[queries, None]
    return ChoiceData(np.stack(candidate_features), ~is_liked.take(flat_indices), targets)
