"""Checks for landmarks with a weak or duplicate name, or with one dominant photographer."""

from collections.abc import Iterator
from typing import Any

import polars as pl
lazy from scipy.spatial import KDTree

from pipeline.curation.config import LandmarkCheckConfig
from pipeline.curation.review_items import ReviewCategory, ReviewItem
from pipeline.sights.models import Role
from pipeline.text.lexicon import LEXICON_WORDS
from pipeline.text.normalization import normalize_column
from pipeline.text.tokenizer import split_normalized_words

type LandmarkRow = dict[str, Any]


def check_landmarks(
    landmarks: pl.DataFrame,
    alternatives: pl.DataFrame,
    config: LandmarkCheckConfig = LandmarkCheckConfig(),
) -> Iterator[ReviewItem]:
    """Yield review items for `landmarks`, a built landmark table in rank order with ids.

    `alternatives`, in `ALTERNATIVE_SCHEMA`, supplies the suggested names.
    """
    landmarks = landmarks.head(config.max_landmarks)
    landmarks = landmarks.with_columns(key=normalize_column(pl.col("name")))
    suggestions = _suggest_names(alternatives, config)
    rows, xy = landmarks.to_dicts(), landmarks.select("x", "y").to_numpy()
    neighbor_ranks = KDTree(xy).query_ball_point(
        xy, config.duplicate_distance_m, return_sorted=True
    )
    for rank, landmark in enumerate(rows):
        if not landmark["photographer_count"]:  # Its name is the catalog's or a curator's.
            continue
        higher_ranked = (rows[other] for other in neighbor_ranks[rank] if other < rank)
        original = next((other for other in higher_ranked if _contains_name(landmark, other)), None)
        if problem := _find_name_problem(landmark, original, config):
            reason, weight = problem
            yield ReviewItem(
                category=ReviewCategory.NAME,
                subject=str(landmark["id"]),
                label=landmark["name"],
                reason=reason,
                priority=weight * _compute_prominence(landmark, config),
                suggestions=[
                    text for text in suggestions.get(rank, []) if text != landmark["name"]
                ],
                duplicate_of_id=original["id"] if original else None,
            )
        if item := _check_dominant_photographer(landmark, config):
            yield item


def _compute_prominence(landmark: LandmarkRow, config: LandmarkCheckConfig) -> float:
    """Return the photographer count of `landmark`, discounted if it is a spot."""
    factor = config.spot_factor if landmark["role"] == Role.SPOT else 1
    return float(factor * landmark["photographer_count"])


def _check_dominant_photographer(
    landmark: LandmarkRow, config: LandmarkCheckConfig
) -> ReviewItem | None:
    share, photo_count = landmark["top_share"], landmark["photo_count"]
    if share < config.min_dominant_share or share * photo_count < config.min_dominant_photos:
        return None
    return ReviewItem(
        category=ReviewCategory.PHOTOGRAPHER,
        subject=str(landmark["id"]),
        label=landmark["name"],
        reason=f"One person took {share:.0%} of its {photo_count:,} photos.",
        priority=share**2 * _compute_prominence(landmark, config),
    )


def _find_name_problem(
    landmark: LandmarkRow, original: LandmarkRow | None, config: LandmarkCheckConfig
) -> tuple[str, float] | None:
    """Return the first problem's reason and weight. `original` has the name that is duplicated."""
    support = landmark["name_support"]
    # An unnamed landmark has support only as a view or side of a named one.
    if not landmark["is_named"] and support == 0:
        return "It has no name, only a position.", config.unnamed_weight
    if original:
        reason = f"Its name repeats that of {original['name']}, close by."
        return reason, config.duplicate_name_weight
    if not landmark["is_named"]:
        return "It is named after another landmark.", config.borrowed_name_weight
    if landmark["key"] in LEXICON_WORDS:
        return "Its name is an everyday word.", config.generic_name_weight
    if support < config.min_name_support:
        return f"Only {support:.0%} of its photographers call it that.", config.weak_name_weight
    return None


def _contains_name(landmark: LandmarkRow, other: LandmarkRow) -> bool:
    """Return whether the name has every word of `other`'s, like "Zwinger, north side"."""
    if not other["is_named"]:
        return False
    words, other_words = (set(split_normalized_words(row["name"])) for row in (landmark, other))
    return other_words <= words or landmark["key"] == other["key"]


def _suggest_names(alternatives: pl.DataFrame, config: LandmarkCheckConfig) -> dict[int, list[str]]:
    """Return, by rank, the best full names that denote no other landmark.

    A lone word is more often a subject or a district, which only the landmark's page offers.
    """
    texts_by_rank = (
        alternatives.filter("is_full_name", ~pl.col("is_taken"))
        .group_by("landmark_rank")
        .agg(pl.col("text").head(config.max_suggested_names))
    )
    return dict(texts_by_rank.iter_rows())
