"""Detection of events: landmarks whose photographers, unlike the destination's, share one week."""

import numpy as np
import polars as pl

from pipeline.core.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    compute_photographer_weights,
    count_pairs,
)
from pipeline.core.photo_schema import MIN_PHOTOGRAPHERS_PUBLIC
from pipeline.landmarks.config import EventConfig

DAYS_PER_WEEK = 7
MAX_DAYS_PER_YEAR = 366

EVENT_SCHEMA = pl.Schema(
    {
        "is_event": pl.Boolean,
        "is_yearly": pl.Boolean,  # the same week also has visits in earlier years
        "event_start": pl.String,  # ISO dates of the latest occurrence; null unless `is_event`
        "event_end": pl.String,
    }
)


def detect_events(
    groups: IntArray,
    photographers: IntArray,
    days: IntArray,
    landmark_count: int,
    config: EventConfig,
) -> pl.DataFrame:
    """Return one `EVENT_SCHEMA` row per landmark.

    The arrays are parallel, and `days` counts from 1970. A value in `groups` is a landmark rank,
    or `landmark_count` for the group that holds all photos of the destination.
    """
    group_count = landmark_count + 1
    photographer_count = int(photographers.max(initial=0)) + 1
    visit_keys, days, _ = count_pairs(groups * photographer_count + photographers, days)
    groups, photographers = np.divmod(visit_keys, photographer_count)
    dates = days.astype("datetime64[D]")
    days_of_year = (dates - dates.astype("datetime64[Y]")).astype(np.int64)
    daily_counts = np.bincount(
        groups * MAX_DAYS_PER_YEAR + days_of_year,
        compute_photographer_weights(groups, photographers),
        group_count * MAX_DAYS_PER_YEAR,
    ).reshape(group_count, MAX_DAYS_PER_YEAR)
    is_event, week_starts = _find_peak_weeks(daily_counts, config)

    day_offsets = (days_of_year - week_starts[groups]) % MAX_DAYS_PER_YEAR
    is_during_event = is_event[groups] & (day_offsets < DAYS_PER_WEEK)
    groups, days = groups[is_during_event], days[is_during_event]
    end_days = np.zeros(group_count, dtype=np.int64)
    np.maximum.at(end_days, groups, days)
    is_latest = days >= end_days[groups] - DAYS_PER_WEEK
    start_days = end_days.copy()
    np.minimum.at(start_days, groups[is_latest], days[is_latest])
    return pl.DataFrame(
        {
            "is_event": is_event,
            "is_yearly": np.bincount(groups[~is_latest], minlength=group_count) > 1,
            "event_start": _format_dates(start_days, is_event),
            "event_end": _format_dates(end_days, is_event),
        },
        schema=EVENT_SCHEMA,
    ).head(landmark_count)


def _find_peak_weeks(daily_counts: FloatArray, config: EventConfig) -> tuple[BoolArray, IntArray]:
    """Return whether each group's peak week is an event, and the day of the year it starts on.

    `daily_counts` holds photographers by group and day of the year. Its last row is the
    destination.
    """
    wrapped = np.hstack([daily_counts[:, -1:], daily_counts, daily_counts[:, : DAYS_PER_WEEK - 1]])
    cumulative = wrapped.cumsum(axis=1)
    weekly_counts = cumulative[:, DAYS_PER_WEEK:] - cumulative[:, :-DAYS_PER_WEEK]
    week_starts = weekly_counts.argmax(axis=1)
    peak_counts, total_counts = weekly_counts.max(axis=1), daily_counts.sum(axis=1).round()

    # `argmax` returns the earliest of tied weeks, so the background is the maximum over the weeks
    # that start within the peak week.
    weeks = (week_starts[:, None] + np.arange(DAYS_PER_WEEK)) % MAX_DAYS_PER_YEAR
    background_counts = weekly_counts[-1, weeks] - np.take_along_axis(weekly_counts, weeks, axis=1)
    background_totals = total_counts[-1] - total_counts
    background_shares = background_counts.max(axis=1, initial=0) / np.maximum(background_totals, 1)

    min_shares = np.maximum(config.min_week_share, config.min_background_ratio * background_shares)
    p_values = np.maximum(background_shares, DAYS_PER_WEEK / MAX_DAYS_PER_YEAR) ** (peak_counts - 1)
    is_event = (
        # Without a background, the whole collection may simply cover one week.
        (background_totals >= MIN_PHOTOGRAPHERS_PUBLIC)
        & (peak_counts >= total_counts * min_shares - 1e-9)
        & (p_values <= config.max_p_value)
    )
    return is_event, week_starts


def _format_dates(days: IntArray, is_valid: BoolArray) -> pl.Series:
    """Format `days` since 1970 as ISO dates, with null where `is_valid` is false."""
    return pl.Series(days).cast(pl.Date).cast(pl.String).set(pl.Series(~is_valid), None)
