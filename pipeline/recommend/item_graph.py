"""The item graph: transition probabilities and EASE weights between landmarks, from co-visits."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self, cast

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from pipeline.core.arrays import IntArray
from pipeline.core.sparse import (
    DenseArray,
    count_row_entries,
    create_matrix,
    expand_row_indices,
    filter_entries,
    normalize_rows_l1,
    replace_values,
    scale_rows,
    sum_rows,
)
from pipeline.recommend.config import ItemGraphConfig
from pipeline.recommend.interactions import find_most_visited
from pipeline.recommend.item_features import LandmarkFeatures


@dataclass(frozen=True, eq=False)
class CovisitSets:
    """Sets of landmarks visited by one photographer: whole histories, trips and single steps."""

    visited: csr_array
    """The binary matrix of photographers by landmarks."""
    members: csr_array
    """The binary matrix of sets by landmarks."""
    photographer_indices: IntArray
    """The photographer of each set."""
    pair_weights: DenseArray
    """The weight that each set adds to each ordered pair of its members."""


@dataclass(frozen=True, eq=False)
class ItemGraph:
    """Statistics of landmarks and of pairs of landmarks, indexed by rank."""

    transition_matrix: csr_array
    """The probability of a step from the row to the column; small entries are pruned."""
    pruned_probability: NDArray[np.float32]
    """The probability mass missing from each row of `transition_matrix`."""
    prior_probability: NDArray[np.float32]
    """The probability of being the next landmark, given no history."""
    nearby_probability: NDArray[np.float32]
    """The sum of the neighbours' `prior_probability`, weighted by proximity."""
    photographer_counts: IntArray
    ease_weights: csr_array

    @classmethod
    def create_edgeless(cls, photographer_counts: IntArray) -> Self:
        """Create the graph of fewer than two landmarks, which have `photographer_counts`."""
        count = len(photographer_counts)
        no_edges = create_matrix([], [], (count, count))
        ones, zeros = np.ones(count, np.float32), np.zeros(count, np.float32)
        return cls(no_edges, ones, ones, zeros, photographer_counts, no_edges)

    @cached_property
    def transposed_transition_matrix(self) -> csr_array:
        return self.transition_matrix.T.tocsr()


def find_covisit_sets(
    visited: csr_array, stops: pl.DataFrame, config: ItemGraphConfig
) -> CovisitSets:
    """Collect the histories in `visited` and the trips and distinct steps in `stops`."""
    photographer_count, landmark_count = visited.shape
    trips, photographers, ranks = (
        stops[name].to_numpy().astype(int)
        for name in ("trip", "photographer_index", "landmark_rank")
    )
    _, first_stops, trips = np.unique(trips, return_index=True, return_inverse=True)
    trip_sets = replace_values(create_matrix(trips, ranks, (len(first_stops), landmark_count)), 1)
    trip_photographers = photographers[first_stops]

    # A step is an unordered pair of consecutive stops, counted once per photographer.
    steps = np.flatnonzero((trips[1:] == trips[:-1]) & (ranks[1:] != ranks[:-1]))
    endpoints = np.sort([ranks[steps], ranks[steps + 1]], axis=0)
    step_codes = np.ravel_multi_index(
        (photographers[steps], *endpoints), (photographer_count, landmark_count, landmark_count)
    )
    distinct_steps = np.unique(step_codes, return_index=True)[1]
    step_count = len(distinct_steps)
    step_sets = create_matrix(
        np.tile(np.arange(step_count), 2),
        endpoints[:, distinct_steps].ravel(),
        (step_count, landmark_count),
    )

    members = vstack([visited, trip_sets, step_sets], format="csr")
    step_photographers = photographers[steps[distinct_steps]]
    set_photographers = np.r_[:photographer_count, trip_photographers, step_photographers]
    set_weights = np.concatenate(
        [
            np.ones(photographer_count),
            # The square root limits the influence of residents, who make hundreds of trips.
            config.trip_weight / np.sqrt(np.bincount(trip_photographers)[trip_photographers]),
            np.full(step_count, config.step_weight),
        ]
    )
    sizes = count_row_entries(members)
    is_counted = (sizes > 1) & (sizes <= config.max_covisit_set_size)
    pair_weights = set_weights / np.maximum(sizes - 1, 1) * is_counted
    return CovisitSets(visited, members, set_photographers, pair_weights)


def fit_item_graph(
    covisits: CovisitSets,
    features: LandmarkFeatures,
    is_training_user: NDArray[np.bool_],
    config: ItemGraphConfig,
) -> ItemGraph:
    """Fit the graph to the `covisits` of the photographers for whom `is_training_user` is true."""
    visited = covisits.visited[np.flatnonzero(is_training_user)]
    photographer_counts = np.bincount(visited.indices, minlength=len(features))
    history_lengths = np.maximum(count_row_entries(visited), 1)
    # A history of one landmark carries no information about the next landmark.
    popularity = ((history_lengths > 1) / history_lengths) @ visited + config.popularity_pseudocount
    prior_probability = (popularity / popularity.sum()).astype(np.float32)
    distance_prior = _compute_distance_prior(features.proximity, popularity, config)
    transitions = _compute_transition_matrix(covisits, is_training_user, distance_prior, config)
    return ItemGraph(
        transition_matrix=transitions,
        pruned_probability=np.maximum(1 - sum_rows(transitions), 0),
        prior_probability=prior_probability,
        nearby_probability=features.proximity @ prior_probability,
        photographer_counts=photographer_counts,
        ease_weights=_compute_pruned_ease_weights(visited, photographer_counts, config),
    )


def compute_ease_weights(visited: csr_array, ridge: float) -> DenseArray:
    """Regress each column of `visited` on the others with L2 penalty `ridge`.

    This is EASE (Steck, WWW 2019). The result is landmarks by landmarks with a zero diagonal,
    and takes time cubic in the landmark count.
    """
    inverse = np.linalg.inv((visited.T @ visited).toarray() + ridge * np.eye(visited.shape[1]))
    weights: DenseArray = -inverse / np.diag(inverse)
    np.fill_diagonal(weights, 0)
    return weights


def _compute_distance_prior(
    proximity: csr_array, popularity: DenseArray, config: ItemGraphConfig
) -> csr_array:
    """Spread the pseudocount over each landmark's neighbours by proximity × √popularity."""
    weights = replace_values(proximity, proximity.data * np.sqrt(popularity)[proximity.indices])
    return normalize_rows_l1(weights, config.distance_prior_pseudocount)


def _compute_transition_matrix(
    covisits: CovisitSets,
    is_training_user: NDArray[np.bool_],
    distance_prior: csr_array,
    config: ItemGraphConfig,
) -> csr_array:
    is_counted = is_training_user[covisits.photographer_indices] & (covisits.pair_weights > 0)
    members = covisits.members[np.flatnonzero(is_counted)]
    weights = members.T.tocsr() @ scale_rows(members, covisits.pair_weights[is_counted])
    weights = weights + distance_prior
    off_diagonal = filter_entries(weights, weights.indices != expand_row_indices(weights))
    probabilities = normalize_rows_l1(off_diagonal)
    return filter_entries(probabilities, probabilities.data >= config.min_transition_probability)


def _compute_pruned_ease_weights(
    visited: csr_array, photographer_counts: IntArray, config: ItemGraphConfig
) -> csr_array:
    ranks = find_most_visited(photographer_counts, config.max_ease_landmarks)
    ridge = 1 + 2 * np.sqrt(visited.nnz)
    weights = compute_ease_weights(cast(csr_array, visited[:, ranks]), ridge)
    rows, columns = np.nonzero(np.abs(weights) >= config.min_ease_weight)
    shape = len(photographer_counts), len(photographer_counts)
    return create_matrix(ranks[rows], ranks[columns], shape, weights[rows, columns])
