"""The method of Chen et al. (2014) for a site visitor, who has likes instead of photos."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from pipeline.core.arrays import IntArray
from pipeline.core.photo_schema import MIN_PHOTOGRAPHERS_PUBLIC
from pipeline.core.time_units import SECONDS_PER_DAY
from pipeline.recommend.interactions import TERM_USE_SCHEMA, Interactions
from pipeline.recommend.recommendation import Reason, Recommendation, rank_candidates
from pipeline.recommend.user_knn import UserKnnModel, compute_user_similarities, select_neighbors
from pipeline.tags.vocabulary import Tags


def list_landmark_terms(landmarks: pl.DataFrame, tags: Tags) -> pl.DataFrame:
    """Return the `landmark_rank, term_index, is_topic` of the overviews of `landmarks`."""
    topics = landmarks.select(landmark_rank=pl.row_index(), term="topics").explode("term")
    subtopics = topics.with_columns(term=pl.col("term").struct["subtopics"]).explode("term")
    terms = pl.concat(
        level.select("landmark_rank", pl.col("term").struct["key"], is_topic=level is topics)
        for level in (topics, subtopics)
    )
    terms = terms.join(
        tags.vocabulary.select("key", term_index=pl.row_index()), on="key", maintain_order="left"
    )
    return terms.drop("key")


def create_like_query(
    interactions: Interactions, landmark_terms: pl.DataFrame, liked: Sequence[int]
) -> Interactions:
    """Describe a visitor who likes the ranks `liked` as a photographer of `interactions`.

    That photographer used the `landmark_terms` of each like, and stood at its most visited point.
    Likes have no order, so every ordered pair of them is a trip.
    """
    is_liked = pl.col("landmark_rank").is_in(list(liked))
    locations = (
        interactions.photos.filter(is_liked)
        .unique(["photographer_index", "landmark_rank", "point_index"])
        .group_by("landmark_rank")
        .agg(pl.col("point_index").mode().min())
    )
    trips, positions = np.divmod(np.arange(2 * locations.height**2), 2)
    first_stops, second_stops = np.divmod(trips, max(locations.height, 1))
    photos = locations[np.where(positions, second_stops, first_stops)].with_columns(
        photographer_index=pl.lit(0, pl.UInt32),
        taken=trips * SECONDS_PER_DAY + positions,
        has_time=True,
    )
    term_uses = landmark_terms.filter(is_liked).with_columns(photographer_index=0)
    return replace(
        interactions,
        photos=photos,
        term_uses=term_uses.cast(TERM_USE_SCHEMA),
        cardinalities={**interactions.cardinalities, "photographer_index": 1},
        trip_gap_hours=1,
    )


def recommend_from_neighbors(
    model: UserKnnModel, query: Interactions, candidates: IntArray, limit: int
) -> list[Recommendation]:
    """Return the `limit` best of `candidates` by Eq. 17 for the one photographer in `query`.

    Eq. 17 applies only to landmarks that `MIN_PHOTOGRAPHERS_PUBLIC` neighbours visited, or chosen
    likes could isolate one photographer's visits. The others follow by photographer count.
    """
    similarity = model.fuse_similarities(compute_user_similarities(query, model.index))
    neighbors = select_neighbors(similarity, model.config.neighbor_count)
    visits = model.index.visit_counts
    landmark_count = visits.shape[1]
    neighbor_visits = visits[neighbors.indices[neighbors.data > 0]]
    neighbor_counts = np.bincount(neighbor_visits.indices, minlength=landmark_count)
    photographer_counts = np.bincount(visits.indices, minlength=landmark_count)
    is_public = neighbor_counts >= MIN_PHOTOGRAPHERS_PUBLIC
    predictions = model.predict_visits(query, similarity)[0].astype(float)
    popularity = photographer_counts / (photographer_counts.max() + 1)
    scores = np.where(is_public, 1 + predictions - predictions.min(), popularity)

    def find_reason(rank: int) -> Reason:
        if is_public[rank]:
            return Reason("neighbors", photographer_count=int(neighbor_counts[rank]))
        return Reason("popular")

    return rank_candidates(scores, candidates, limit, find_reason)
