"""Resumable crawlers. Each is a generator of steps, and its caller commits them one at a time."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl

from pipeline.core.photo_schema import PHOTO_SCHEMA

type CrawlState = dict[str, Any]
"""A JSON checkpoint, empty before the first step. It is stored, so its keys must not change."""

COMMONS_FILE_SCHEMA = pl.Schema(
    {
        "page": pl.Int64,  # the MediaWiki page id
        "lat": pl.Float64,
        "lon": pl.Float64,
        "opened": pl.Boolean,  # whether its metadata has been fetched
    }
)


@dataclass(frozen=True)
class CrawlStep:
    """The results of one or more requests, and the state from which to resume after them."""

    state: CrawlState
    photos: pl.DataFrame = field(default_factory=PHOTO_SCHEMA.to_frame)
    commons_files: pl.DataFrame = field(default_factory=COMMONS_FILE_SCHEMA.to_frame)
    licence_urls: dict[str, str] = field(default_factory=dict)
    """The URL of each licence in `photos`, by its short name."""
    is_truncated: bool = False
    """True if one location has more results than the service returns."""
