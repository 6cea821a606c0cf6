"""Factories for small photo tables."""

from datetime import UTC, datetime

import polars as pl

from pipeline.core.photo_schema import PHOTO_SCHEMA

DEFAULTS = {"source": "file", "lat": 45.0, "lon": 5.0, "has_time": False, "title": "", "tags": ""}


def make_photo_table(rows):
    """Build a photo table from partial `rows`. By default each row has its own photographer."""
    complete_rows = [
        {"key": f"test:{index:06}", "photographer": f"person{index}"} | DEFAULTS | row
        for index, row in enumerate(rows)
    ]
    return pl.DataFrame(complete_rows, schema=PHOTO_SCHEMA)


def to_epoch_seconds(iso_timestamp):
    """Convert a naive `iso_timestamp` to a value of the `taken` column."""
    return int(datetime.fromisoformat(iso_timestamp).replace(tzinfo=UTC).timestamp())
