"""Photographer counts by month and hour, and the share of locals, from camera timestamps."""

from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import polars as pl

from pipeline.core.arrays import (
    BoolArray,
    IntArray,
    count_distinct_per_group,
    count_pairs,
    to_int_array,
)
from pipeline.core.photo_schema import MIN_PHOTOGRAPHERS_PUBLIC
from pipeline.core.time_units import SECONDS_PER_DAY, SECONDS_PER_HOUR
from pipeline.landmarks.config import LandmarkConfig, VisitConfig
from pipeline.landmarks.events import detect_events

YEAR_START_TIMESTAMPS = (
    np.arange("1990", "2038", dtype="datetime64[Y]").astype("datetime64[s]").astype(np.int64)
)
"""Timestamps outside this range come from scans and from wrong camera clocks."""
EPOCH_YEAR = 1970

VISIT_SCHEMA = pl.Schema(
    {
        "months": pl.List(pl.UInt32),  # 12 photographer counts
        "hours": pl.List(pl.UInt32),  # 24 photographer counts
        "best_months": pl.List(pl.UInt32),  # 1 is January; in calendar order
        "local_share": pl.Float64(),  # null below MIN_PHOTOGRAPHERS_PUBLIC
    }
)


@dataclass(frozen=True)
class VisitStatistics:
    """When photographers visit each landmark, and the destination as a whole."""

    landmarks: pl.DataFrame
    """`landmark_rank`, then the columns of `VISIT_SCHEMA` and `EVENT_SCHEMA`."""
    destination: dict[str, Any]
    """One `VISIT_SCHEMA` row for all photos, and `years` from `_compute_year_range`."""


def compute_visit_statistics(
    photos: pl.DataFrame, config: LandmarkConfig = LandmarkConfig(), min_landmark_count: int = 0
) -> VisitStatistics:
    """Compute seasonality, the share of locals and events from `photos` with a `landmark_rank`.

    A photo may be repeated with another rank. The result has at least `min_landmark_count` rows.
    """
    ranks = to_int_array(photos["landmark_rank"])
    landmark_count = max(int(ranks.max(initial=-1)) + 1, min_landmark_count)
    timestamps = photos["taken"].fill_null(0).to_numpy()
    is_dated = _mark_plausible_timestamps(timestamps)
    ranks, timestamps = ranks[is_dated], timestamps[is_dated]
    photographers = to_int_array(photos["photographer_index"])[is_dated]
    has_time = photos["has_time"].fill_null(False).to_numpy()[is_dated]
    has_time &= timestamps % SECONDS_PER_DAY != 0
    days = timestamps // SECONDS_PER_DAY
    months = days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) % 12
    is_local = _mark_locals(photographers, days, config.visits)
    years = _compute_year_range(photographers, days, config.visits.year_outlier_share)

    # The destination is an additional last group, which contains every photo.
    group_count = landmark_count + 1
    assigned = np.flatnonzero(ranks >= 0)
    rows = np.append(assigned, np.arange(len(days)))
    groups = np.append(ranks[assigned], np.full(len(days), landmark_count))
    photographers, has_time = photographers[rows], has_time[rows]

    visit_groups, visit_photographers, _ = count_pairs(groups, photographers)
    photographer_counts = np.bincount(visit_groups, minlength=group_count)
    local_counts = np.bincount(visit_groups, is_local[visit_photographers], group_count)
    is_public = photographer_counts >= MIN_PHOTOGRAPHERS_PUBLIC
    month_counts = _count_by_period(groups, photographers, months[rows], (group_count, 12))
    hours = timestamps[rows[has_time]] % SECONDS_PER_DAY // SECONDS_PER_HOUR
    hour_counts = _count_by_period(
        groups[has_time], photographers[has_time], hours, (group_count, 24)
    )
    table = pl.DataFrame(
        {
            "months": month_counts,
            "hours": hour_counts,
            "best_months": _select_best_months(month_counts, photographer_counts, config.visits),
            "local_share": local_counts / np.where(is_public, photographer_counts, np.nan),
        },
        nan_to_null=True,
    ).cast(VISIT_SCHEMA)
    events = detect_events(groups, photographers, days[rows], landmark_count, config.events)
    return VisitStatistics(
        landmarks=table.head(landmark_count).hstack(events).with_row_index("landmark_rank"),
        destination=table.row(landmark_count, named=True) | {"years": years},
    )


def _compute_year_range(photographers: IntArray, days: IntArray, outlier_share: float) -> list[int]:
    """Return the first and last year of `days`, or an empty list if too few are dated.

    Each photographer counts once per year, and `outlier_share` is trimmed at each end.
    """
    year_offsets = days.astype("datetime64[D]").astype("datetime64[Y]").astype(np.int64)
    visit_offsets, visit_photographers, _ = count_pairs(year_offsets, photographers)
    if len(np.unique(visit_photographers)) < MIN_PHOTOGRAPHERS_PUBLIC:
        return []
    quantiles = outlier_share, 1 - outlier_share
    offsets = np.quantile(visit_offsets, quantiles, method="nearest")
    return [EPOCH_YEAR + int(offset) for offset in offsets]


def _mark_plausible_timestamps(timestamps: IntArray) -> BoolArray:
    """Exclude implausible years, and a year's first second, the placeholder for unknown dates."""
    is_in_range = (timestamps > YEAR_START_TIMESTAMPS[0]) & (timestamps < YEAR_START_TIMESTAMPS[-1])
    return np.asarray(is_in_range & ~np.isin(timestamps, YEAR_START_TIMESTAMPS))


def _mark_locals(photographers: IntArray, days: IntArray, config: VisitConfig) -> BoolArray:
    """Return, by photographer index, whether the photos span `min_local_span_days`."""
    last_days = np.zeros(photographers.max(initial=0) + 1, dtype=np.int64)
    np.maximum.at(last_days, photographers, days)
    first_days = last_days.copy()
    np.minimum.at(first_days, photographers, days)
    return last_days - first_days >= config.min_local_span_days


def _count_by_period(
    groups: IntArray, photographers: IntArray, periods: IntArray, shape: tuple[int, int]
) -> IntArray:
    """Count photographers by group and period. Groups below the privacy threshold get zeros."""
    group_count, period_count = shape
    counts = count_distinct_per_group(
        groups * period_count + periods, photographers, group_count * period_count
    )
    group_sizes = count_distinct_per_group(groups, photographers, group_count)
    return counts.reshape(shape) * (group_sizes >= MIN_PHOTOGRAPHERS_PUBLIC)[:, None]


def _select_best_months(
    month_counts: IntArray, photographer_counts: IntArray, config: VisitConfig
) -> pl.Series:
    """List each group's top months that clearly exceed its mean month."""
    month_ranks = np.argsort(np.argsort(-month_counts, axis=1, kind="stable"), axis=1)
    mean_counts = month_counts.mean(axis=1, keepdims=True)
    min_counts = np.maximum(config.min_best_month_ratio * mean_counts, MIN_PHOTOGRAPHERS_PUBLIC)
    is_best = (
        (month_ranks < config.max_best_months)
        & (month_counts >= min_counts)
        & (photographer_counts >= config.min_best_month_photographers)[:, None]
    )
    best_months = [list(compress(range(1, 13), row)) for row in is_best.tolist()]
    return pl.Series(best_months, dtype=VISIT_SCHEMA["best_months"])
