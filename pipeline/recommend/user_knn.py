"""User-based collaborative filtering on tags and trajectories.

This is the method of Chen et al. (2014), Eq. 11, 16, 17 and 22–25.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from pipeline.core.arrays import FloatArray, IntArray
from pipeline.core.sparse import (
    DenseArray,
    create_matrix,
    normalize_rows_l1,
    normalize_rows_l2,
    replace_values,
    sum_rows,
)
from pipeline.recommend.config import PatternConfig, UserKnnConfig
from pipeline.recommend.interactions import Interactions
from pipeline.recommend.trajectories import TrajectoryIndex, build_trajectory_index

MIN_SIMILARITY = 1e-30  # Any positive similarity qualifies; trajectory similarities are tiny.


class UserSimilarities(NamedTuple):
    """Matrices of queries by indexed photographers."""

    topics: DenseArray
    subtopics: DenseArray
    point_trajectories: DenseArray
    landmark_trajectories: DenseArray


@dataclass(frozen=True, eq=False)
class NeighborIndex:
    """The photographers among whom neighbours are searched."""

    topic_profiles: csr_array
    """Terms by photographers, with columns of unit length: the paper's UT."""
    subtopic_profiles: csr_array
    """The same for subtopics: the paper's UST."""
    point_trajectories: TrajectoryIndex
    landmark_trajectories: TrajectoryIndex
    visit_counts: csr_array
    """Photographers by landmarks: the paper's UL."""


@dataclass(frozen=True, eq=False)
class UserKnnModel:
    index: NeighborIndex
    config: UserKnnConfig

    def score_queries(self, queries: Interactions) -> DenseArray:
        """Predict each landmark's visit count for the photographers in `queries`."""
        similarities = queries.call_cached(compute_user_similarities, self.index)
        return self.predict_visits(queries, self.fuse_similarities(similarities))

    def score_indexed_photographers(
        self, queries: Interactions, photographer_indices: IntArray
    ) -> DenseArray:
        """Apply `score_queries` to the indexed `photographer_indices`, none its own neighbour."""
        similarities = queries.call_cached(compute_user_similarities, self.index)
        for similarity in similarities:
            similarity[np.arange(len(photographer_indices)), photographer_indices] = 0
        return self.predict_visits(queries, self.fuse_similarities(similarities))

    def fuse_similarities(self, similarities: UserSimilarities) -> DenseArray:
        """Combine `similarities` by Eq. 11 and 16.

        The three terms differ by orders of magnitude, so with `config.scale_similarities` each is
        divided by its row maximum.
        """
        config = self.config
        overview = config.beta1 * similarities.topics + (1 - config.beta1) * similarities.subtopics
        fused = np.zeros_like(overview)
        for gamma, term in [
            (config.gamma1, overview),
            (config.gamma2, similarities.point_trajectories),
            (max(1 - config.gamma1 - config.gamma2, 0), similarities.landmark_trajectories),
        ]:
            scale = term.max(axis=1, keepdims=True, initial=0) if config.scale_similarities else 1
            fused += term * (gamma / np.maximum(scale, MIN_SIMILARITY))
        return np.asarray(fused)

    def predict_visits(self, queries: Interactions, similarity: DenseArray) -> DenseArray:
        """Apply Eq. 17 to the fused `similarity`. With no neighbour, predict the query's mean."""
        visits = self.index.visit_counts
        weights = normalize_rows_l1(select_neighbors(similarity, self.config.neighbor_count))
        landmark_column = self.index.landmark_trajectories.location_column
        query_visits = queries.call_cached(Interactions.count_visits, landmark_column)
        total_offsets = sum_rows(query_visits) - weights @ sum_rows(visits)
        mean_offsets = total_offsets / max(visits.shape[1], 1)
        return np.asarray((weights @ visits).toarray() + mean_offsets[:, None])


def build_neighbor_index(
    interactions: Interactions, patterns: PatternConfig, landmark_column: str = "landmark_rank"
) -> NeighborIndex:
    """Index the photographers in `interactions`, with their frequent `patterns`.

    `landmark_column` holds the landmarks that form trajectories and that are scored.
    """
    return NeighborIndex(
        _compute_term_profiles(interactions, is_topic=True).T.tocsr(),
        _compute_term_profiles(interactions, is_topic=False).T.tocsr(),
        build_trajectory_index(interactions, "point_index", patterns),
        build_trajectory_index(interactions, landmark_column, patterns),
        interactions.call_cached(Interactions.count_visits, landmark_column),
    )


def compute_reranking_scores(visit_counts: csr_array) -> FloatArray:
    """Return each landmark's TF-IDF (Eq. 22–25), from photographers' `visit_counts` by landmark."""
    photographer_count, landmark_count = visit_counts.shape
    totals = np.bincount(visit_counts.indices, visit_counts.data, landmark_count)
    photographer_counts = np.bincount(visit_counts.indices, minlength=landmark_count)
    idf = np.log(max(photographer_count, 1) / np.maximum(photographer_counts, 1))
    return np.asarray(totals / max(visit_counts.sum(), 1) * idf)


def compute_user_similarities(queries: Interactions, index: NeighborIndex) -> UserSimilarities:
    """Compare each photographer in `queries` with each photographer in `index`."""
    return UserSimilarities(
        (_compute_term_profiles(queries, is_topic=True) @ index.topic_profiles).toarray(),
        (_compute_term_profiles(queries, is_topic=False) @ index.subtopic_profiles).toarray(),
        index.point_trajectories.compute_similarity(queries),
        index.landmark_trajectories.compute_similarity(queries),
    )


def _compute_term_profiles(interactions: Interactions, is_topic: bool) -> csr_array:
    """Return the binary matrix of photographers by terms, with rows scaled to unit length."""
    uses = interactions.term_uses.filter(is_topic=is_topic)
    shape = interactions.get_shape("term_index")
    counts = create_matrix(uses["photographer_index"], uses["term_index"], shape)
    return normalize_rows_l2(replace_values(counts, 1))


def select_neighbors(similarity: DenseArray, neighbor_count: int) -> csr_array:
    """Keep the `neighbor_count` largest positive values per row; the lowest columns win ties."""
    query_count, photographer_count = similarity.shape
    thresholds = np.full((query_count, 1), MIN_SIMILARITY, similarity.dtype)
    if neighbor_count < photographer_count:
        kth_largest = np.partition(similarity, -neighbor_count)[:, [-neighbor_count]]
        thresholds = np.maximum(thresholds, kth_largest)
    flat_indices = np.flatnonzero(similarity >= thresholds)
    rows, columns = np.divmod(flat_indices, photographer_count)
    values = similarity.ravel()[flat_indices]

    ties = np.flatnonzero(values == thresholds[rows, 0])
    allowed_tie_counts = neighbor_count - np.bincount(np.delete(rows, ties), minlength=query_count)
    tie_positions = np.arange(len(ties)) - rows[ties].searchsorted(rows[ties])
    values[ties[tie_positions >= allowed_tie_counts[rows[ties]]]] = 0

    indptr = rows.searchsorted(np.arange(query_count + 1))
    return csr_array((values, columns, indptr), shape=(query_count, photographer_count))
