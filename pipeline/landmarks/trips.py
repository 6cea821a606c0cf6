"""Trips: each photographer's stops in order, split at long gaps (Chen, Definitions 3 and 4)."""

import polars as pl

from pipeline.core.time_units import SECONDS_PER_HOUR

STOP_SCHEMA = pl.Schema(
    {
        "trip": pl.UInt32,  # consecutive from 0, across all photographers
        "arrived": pl.Int64,  # `taken` of the stop's first photo
        "left": pl.Int64,  # `taken` of its last photo
        "photo_count": pl.UInt32,
    }
)
"""The computed columns of a stop. The photographer and location columns keep their input types."""


def extract_trip_stops(
    photos: pl.DataFrame, gap_hours: float, location_column: str = "landmark_rank"
) -> pl.DataFrame:
    """Return one row per run of a trip's photos with the same `location_column`, in trip order.

    A gap of at least `gap_hours` starts a new trip. Photos without a location or a time of day are
    ignored. The columns are `photographer_index`, `location_column` and those of `STOP_SCHEMA`.
    """
    photographer = pl.col("photographer_index")
    starts_trip = (photographer != photographer.shift()) | (
        pl.col("taken").diff() >= gap_hours * SECONDS_PER_HOUR
    )
    sort_columns = ("photographer_index", "taken", location_column)
    return (
        photos.filter("has_time", pl.col(location_column).is_not_null())
        .select(sort_columns)
        .sort(sort_columns)
        .with_columns(trip=starts_trip.fill_null(False).cum_sum())
        .group_by(stop=pl.struct("trip", location_column).rle_id(), maintain_order=True)
        .agg(
            pl.first("trip", "photographer_index", location_column),
            arrived=pl.first("taken"),
            left=pl.last("taken"),
            photo_count=pl.len(),
        )
        .drop("stop")
        .cast(STOP_SCHEMA)
    )
