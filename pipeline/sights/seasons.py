"""When sights are visited, and the tags that explain a popular month: a festival, a blossom."""

import numpy as np
import polars as pl

from pipeline.core.arrays import (
    BoolArray,
    IntArray,
    count_distinct_per_group,
    mark_members,
    to_int_array,
    to_nullable_indices,
)
from pipeline.core.photo_schema import MIN_PHOTOGRAPHERS_PUBLIC
from pipeline.landmarks.config import LandmarkConfig
from pipeline.landmarks.visit_statistics import VisitStatistics, compute_visit_statistics
from pipeline.sights.config import SeasonConfig
from pipeline.sights.roles import NO_SIGHT
from pipeline.tags.vocabulary import MIN_PHOTOGRAPHERS_PER_TAG, Tags, is_public_tag
from pipeline.text.lexicon import LEXICON_WORDS

SEASON_CAUSE_SCHEMA = pl.Schema(
    {
        "landmark_rank": pl.UInt32(),  # a sight, or null for the destination as a whole
        "month": pl.Int8(),  # 1 is January
        "key": pl.String(),
        "label": pl.String(),
    }
)
SEASON_CAUSES_DTYPE = pl.List(
    pl.Struct({"key": pl.String(), "label": pl.String(), "months": pl.List(pl.Int8)})
)
_NO_CAUSES = SEASON_CAUSE_SCHEMA.to_frame()


def describe_visits(
    sight_ranks: IntArray,
    photos: pl.DataFrame,
    tags: Tags,
    landmark_config: LandmarkConfig,
    config: SeasonConfig,
) -> VisitStatistics:
    """Compute the visit statistics of the final landmarks. A sight's include its spots' photos.

    `sight_ranks` holds each landmark's sight or `NO_SIGHT`. Each row, and the destination, also
    gets `season_causes`: a list of `key, label, months`.
    """
    dates = photos["photographer_index", "taken", "has_time", "landmark_rank"]
    ranks = to_int_array(dates["landmark_rank"])
    photo_sights = np.append(sight_ranks, NO_SIGHT)[ranks]
    sight_dates = dates.with_columns(landmark_rank=to_nullable_indices(photo_sights))
    parent_dates = sight_dates[np.flatnonzero((photo_sights != ranks) & (photo_sights != NO_SIGHT))]
    visits = compute_visit_statistics(dates.vstack(parent_dates), landmark_config, len(sight_ranks))
    causes = _find_season_causes(sight_dates, tags, config)
    if causes.is_empty():
        return VisitStatistics(
            visits.landmarks.with_columns(season_causes=pl.lit(None, SEASON_CAUSES_DTYPE)),
            visits.destination | {"season_causes": []},
        )
    best_months = (
        pl.concat(
            [
                visits.landmarks.select("landmark_rank", month="best_months"),
                pl.DataFrame({"month": [visits.destination["best_months"]]}),
            ],
            how="diagonal_relaxed",
        )
        .explode("month")
        .cast({"month": pl.Int8})
    )
    causes = (
        causes.join(
            best_months,
            on=["landmark_rank", "month"],
            how="semi",
            nulls_equal=True,
            maintain_order="left",
        )
        .group_by("landmark_rank", "key", "label", maintain_order=True)
        .agg(months="month")
        .group_by("landmark_rank")
        .agg(season_causes=pl.struct("key", "label", "months"))
    )
    overall = causes.filter(pl.col("landmark_rank").is_null())["season_causes"].to_list()
    return VisitStatistics(
        visits.landmarks.join(causes, on="landmark_rank", how="left", maintain_order="left"),
        visits.destination | {"season_causes": overall[0] if overall else []},
    )


def _find_season_causes(photos: pl.DataFrame, tags: Tags, config: SeasonConfig) -> pl.DataFrame:
    """Return the most used seasonal tag of each sight and month that has one.

    `photos` is labelled by sight. The result has `SEASON_CAUSE_SCHEMA`.
    """
    is_eligible = _mark_eligible_tags(tags, config)
    if not is_eligible.any():
        return _NO_CAUSES
    taken = pl.from_epoch("taken")
    visits = photos.select(
        "photographer_index", "landmark_rank", month=taken.dt.month(), year=taken.dt.year()
    )
    uses = _select_seasonal_uses(visits, tags, is_eligible, config)
    if uses.is_empty():
        return _NO_CAUSES

    def count_photographers(rows: pl.DataFrame, *columns: str) -> pl.DataFrame:
        overall_rows = rows.with_columns(landmark_rank=pl.lit(None, pl.UInt32))
        rows = pl.concat([rows.drop_nulls("landmark_rank"), overall_rows])
        return rows.group_by("landmark_rank", *columns).agg(pl.n_unique("photographer_index"))

    count, month_count = pl.col("photographer_index"), pl.col("photographer_index_right")
    month_counts = count_photographers(
        visits.filter(pl.col("month").is_in(uses["month"].implode())), "month"
    )
    return (
        count_photographers(uses, "month", "tag")
        .join(month_counts, on=["landmark_rank", "month"], nulls_equal=True)
        .filter(count >= MIN_PHOTOGRAPHERS_PUBLIC, count >= config.min_support * month_count)
        .sort(count, "tag", descending=[True, False])
        .unique(["landmark_rank", "month"], keep="first")
        .join(tags.vocabulary, on="tag")
        .select(SEASON_CAUSE_SCHEMA.names())
        .sort("landmark_rank", "month")
    )


def _mark_eligible_tags(tags: Tags, config: SeasonConfig) -> BoolArray:
    min_count = config.min_years * MIN_PHOTOGRAPHERS_PER_TAG
    is_common_enough = is_public_tag() & (pl.col("photographer_count") >= min_count)
    is_candidate = tags.vocabulary.select(is_common_enough & ~pl.col("key").str.contains(r"\d"))
    # A common word ("night", "snow") accompanies a season and does not cause it.
    is_common_word = mark_members(tags.vocabulary["key"].to_list(), LEXICON_WORDS)
    return is_candidate.to_series().to_numpy() & ~is_common_word


def _select_seasonal_uses(
    visits: pl.DataFrame, tags: Tags, is_eligible: BoolArray, config: SeasonConfig
) -> pl.DataFrame:
    """Return `visits` with a `tag`, for each use of a recurring seasonal tag in its season."""
    months = to_int_array(visits["month"]) - 1  # Negative for an undated photo.
    photographers = visits["photographer_index"].to_numpy()
    is_dated = months >= 0
    overall_counts = count_distinct_per_group(months[is_dated], photographers[is_dated], 12)
    photo_indices, tag_indices = (tags.uses[name].to_numpy() for name in ("photo_index", "tag"))
    is_counted = is_eligible[tag_indices] & is_dated[photo_indices]
    photo_indices, tag_indices = photo_indices[is_counted], tag_indices[is_counted]
    counts = count_distinct_per_group(
        tag_indices * 12 + months[photo_indices],
        photographers[photo_indices],
        len(is_eligible) * 12,
    ).reshape(-1, 12)
    # The last row is the destination. A window is a month and the next.
    counts = np.vstack([counts, overall_counts])
    window_counts = counts + np.roll(counts, -1, axis=1)
    shares = window_counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    first_months, peak_shares = shares.argmax(axis=1), shares.max(axis=1)
    is_seasonal = 1 - peak_shares < config.max_off_season_ratio * (1 - shares[-1, first_months])
    rows = np.flatnonzero(is_seasonal[tag_indices])
    rows = rows[(months[photo_indices[rows]] - first_months[tag_indices[rows]]) % 12 < 2]
    uses: pl.DataFrame = visits[photo_indices[rows]].with_columns(tag=tag_indices[rows])
    is_shared = pl.n_unique("photographer_index").over("tag", "year") >= MIN_PHOTOGRAPHERS_PER_TAG
    return uses.filter(is_shared).filter(pl.n_unique("year").over("tag") >= config.min_years)
