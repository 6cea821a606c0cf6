"""Recommendations from photographers' histories: for one of them, or by the paper's method.

The list that curators see for a photographer must not reveal their visits. So only popular
landmarks are candidates, and each is scored from the photographer's visits elsewhere, by a model
fitted without that photographer. A visit to a candidate or its surroundings then has no effect on
that candidate's score.
"""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pipeline.core.arrays import FloatArray, IntArray
from pipeline.core.model_serialization import SerializableModel
from pipeline.core.sparse import count_row_entries
from pipeline.recommend.config import UserKnnConfig
from pipeline.recommend.holdout import MIN_HISTORY_LENGTH
from pipeline.recommend.interactions import Interactions, extract_interactions, find_most_visited
from pipeline.recommend.item_graph import ItemGraph, find_covisit_sets, fit_item_graph
from pipeline.recommend.like_queries import (
    create_like_query,
    list_landmark_terms,
    recommend_from_neighbors,
)
from pipeline.recommend.recommendation import Reason, Recommendation, rank_candidates
from pipeline.recommend.recommender import Recommender
from pipeline.recommend.user_knn import (
    UserKnnModel,
    build_neighbor_index,
    compute_reranking_scores,
)
from pipeline.tags.vocabulary import Tags

type RecommendationMethod = Literal["ours", "paper"]

RECOMMENDATION_METHODS: tuple[RecommendationMethod, ...] = ("ours", "paper")


@dataclass(frozen=True, eq=False)
class PhotographerHistories:
    """The visits of all photographers. This is personal data and must never be published."""

    photos_ipc: NDArray[np.uint8]
    """`Interactions.photos` in Arrow IPC format."""
    term_uses_ipc: NDArray[np.uint8]
    """`Interactions.term_uses` in Arrow IPC format."""
    landmark_terms_ipc: NDArray[np.uint8]
    """The result of `list_landmark_terms` in Arrow IPC format."""
    trip_gap_hours: float
    is_eligible: NDArray[np.bool_]
    """By photographer. A shorter history could be recovered from its list by enumeration."""
    graph_without_even: ItemGraph
    """Fitted to the photographers with an odd index, for scoring those with an even index."""
    graph_without_odd: ItemGraph

    def score_candidates(
        self,
        photographer_index: int,
        candidates: IntArray,
        recommender: Recommender,
        method: RecommendationMethod,
    ) -> FloatArray:
        """Score each of `candidates` from the photographer's visits outside its surroundings."""
        xy, config = recommender.ranker.features.xy, recommender.config
        squared_distances = np.square(xy[candidates, None] - xy).sum(axis=2)
        excluded = csr_array(squared_distances <= config.privacy.exclusion_radius_m**2)
        indices = np.full(len(candidates), photographer_index)
        queries = self._interactions.select_photographers(indices, excluded)
        if method == "paper":
            model = self._create_user_knn(config.user_knn)
            scores = model.score_indexed_photographers(queries, indices)
            # The mean offset of Eq. 17 is constant within a row and would reveal excluded visits.
            scores = scores - scores.min(axis=1, keepdims=True)
        else:
            graph = self.graph_without_odd if photographer_index % 2 else self.graph_without_even
            scores = replace(recommender.ranker, graph=graph).score_landmarks(queries.visited)
        return np.asarray(scores[np.arange(len(candidates)), candidates], float)

    def recommend_for_photographer(
        self, photographer_index: int, config: UserKnnConfig, limit: int, rerank: bool
    ) -> list[Recommendation]:
        """Return the `limit` best unvisited landmarks by the paper's method, from all visits.

        A score is the visit count that Eq. 17 predicts. With `rerank`, the top
        `config.reranked_count` or `limit` results are instead scored by Eq. 25.
        """
        indices, model = np.array([photographer_index]), self._create_user_knn(config)
        query = self._interactions.select_photographers(indices)
        scores = model.score_indexed_photographers(query, indices)[0]
        by_popularity = find_most_visited(self._interactions.photographer_counts)
        ranks = by_popularity[~np.isin(by_popularity, query.visited.indices)]
        ranks = ranks[np.argsort(-scores[ranks], kind="stable")]
        if rerank:
            scores = compute_reranking_scores(model.index.visit_counts)
            ranks = ranks[: max(limit, config.reranked_count)]
            ranks = ranks[np.argsort(-scores[ranks], kind="stable")]
        reason = Reason("history")
        return [Recommendation(int(rank), float(scores[rank]), reason) for rank in ranks[:limit]]

    def recommend_for_likes(
        self, liked: Sequence[int], candidates: IntArray, config: UserKnnConfig, limit: int
    ) -> list[Recommendation]:
        """Return the `limit` best `candidates` by the paper's method, for the `liked` ranks."""
        landmark_terms = pl.read_ipc(self.landmark_terms_ipc.tobytes())
        query = create_like_query(
            self._interactions, landmark_terms, liked[-config.max_like_count :]
        )
        return recommend_from_neighbors(self._create_user_knn(config), query, candidates, limit)

    def _create_user_knn(self, config: UserKnnConfig) -> UserKnnModel:
        # This method is rarely requested, so its index is built on first use, not at build time.
        index = self._interactions.call_cached(build_neighbor_index, config.patterns)
        return UserKnnModel(index, config)

    @cached_property
    def _interactions(self) -> Interactions:
        return Interactions.from_tables(
            pl.read_ipc(self.photos_ipc.tobytes()),
            pl.read_ipc(self.term_uses_ipc.tobytes()),
            len(self.graph_without_odd.photographer_counts),
            self.trip_gap_hours,
        )


@dataclass(frozen=True, eq=False)
class PhotographerRecommender(SerializableModel):
    histories: PhotographerHistories | None
    """None if there are fewer than two landmarks, so that no method has a choice."""

    def recommend_landmarks(
        self,
        photographer_index: int,
        recommender: Recommender,
        method: RecommendationMethod = "ours",
        limit: int = 10,
    ) -> list[Recommendation]:
        """Return the `limit` best landmarks by `method`, visited or not, all with the same reason.

        `recommender` is the destination's model for visitors. A photographer with fewer than
        `MIN_HISTORY_LENGTH` landmarks gets its list for a visitor with no likes.
        """
        reason = Reason("history")
        if self.histories is None or not self.histories.is_eligible[photographer_index]:
            default_list = recommender.recommend_landmarks([], limit=limit)
            return [replace(recommendation, reason=reason) for recommendation in default_list]
        counts = recommender.ranker.graph.photographer_counts
        candidates = np.sort(find_most_visited(counts, recommender.config.privacy.candidate_count))
        scores = np.zeros(len(counts))
        scores[candidates] = self.histories.score_candidates(
            photographer_index, candidates, recommender, method
        )
        return rank_candidates(scores, candidates, limit, lambda _: reason)

    def recommend_unvisited(
        self,
        photographer_index: int,
        recommender: Recommender,
        method: RecommendationMethod,
        limit: int,
        rerank: bool,
    ) -> list[Recommendation]:
        """Return the `limit` best unvisited landmarks by `method`. This reveals the visits.

        `rerank` adds Eq. 25 to the paper's method.
        """
        if method == "paper" and self.histories:
            config = recommender.config.user_knn
            return self.histories.recommend_for_photographer(
                photographer_index, config, limit, rerank
            )
        visited = recommender.photographers_by_landmark.T.tocsr()[[photographer_index]]
        return recommender.recommend_landmarks(visited.indices.tolist(), limit=limit)

    def recommend_for_likes(
        self, liked: Sequence[int], seen: Sequence[int], recommender: Recommender, limit: int
    ) -> list[Recommendation]:
        """Return the paper's `limit` best landmarks whose rank is in neither `liked` nor `seen`."""
        is_suggested = recommender.ranker.features.is_suggested
        candidates = np.setdiff1d(np.flatnonzero(is_suggested), [*liked, *seen])
        if self.histories is None or not len(candidates):
            return recommender.recommend_landmarks(liked, seen, limit=limit)
        config = recommender.config.user_knn
        return self.histories.recommend_for_likes(liked, candidates, config, limit)


def fit_photographer_recommender(
    photos: pl.DataFrame,
    tags: Tags,
    stops: pl.DataFrame,
    landmarks: pl.DataFrame,
    recommender: Recommender,
    trip_gap_hours: float,
) -> PhotographerRecommender:
    """Fit the model to the tables that `recommender` was fitted to, with its config.

    `trip_gap_hours` is the gap between photos that ends a trip, as used for `stops`.
    """
    config, features = recommender.config, recommender.ranker.features
    visited = recommender.photographers_by_landmark.T.tocsr()
    is_eligible = count_row_entries(visited) >= MIN_HISTORY_LENGTH
    if landmarks.height < 2:
        return PhotographerRecommender(None)
    interactions = extract_interactions(
        photos, tags, landmarks, trip_gap_hours, config.user_knn.point_cell_size_m
    )
    covisits = find_covisit_sets(visited, stops, config.ranker.graph)
    is_odd = np.arange(interactions.photographer_count) % 2 == 1
    histories = PhotographerHistories(
        photos_ipc=_serialize_table(interactions.photos),
        term_uses_ipc=_serialize_table(interactions.term_uses),
        landmark_terms_ipc=_serialize_table(list_landmark_terms(landmarks, tags)),
        trip_gap_hours=trip_gap_hours,
        is_eligible=is_eligible,
        graph_without_even=fit_item_graph(covisits, features, is_odd, config.ranker.graph),
        graph_without_odd=fit_item_graph(covisits, features, ~is_odd, config.ranker.graph),
    )
    return PhotographerRecommender(histories)


def _serialize_table(table: pl.DataFrame) -> NDArray[np.uint8]:
    buffer = io.BytesIO()
    table.rechunk().write_ipc(buffer, compression="zstd")
    return np.frombuffer(buffer.getvalue(), np.uint8)
