"""The landmark tables that a guide stores whole, for curation, evaluation and research."""

import polars as pl

from pipeline.itinerary.visit_durations import DURATION_SCHEMA
from pipeline.landmarks.detection import LANDMARK_SCHEMA
from pipeline.landmarks.events import EVENT_SCHEMA
from pipeline.landmarks.visit_statistics import VISIT_SCHEMA
from pipeline.naming.alternatives import ALTERNATIVE_SCHEMA
from pipeline.naming.stage import NAME_SCHEMA
from pipeline.sights.place_links import PLACE_FACT_SCHEMA
from pipeline.sights.stage import ROLE_SCHEMA
from pipeline.sights.type_inference import TYPE_SCHEMA
from pipeline.tags.scoring import TAG_SCORE_SCHEMA
from pipeline.tags.summary import TAG_SUMMARY_SCHEMA

_STAGE_COLUMNS = {
    "id": pl.Int64(),
    "lat": pl.Float64(),
    "lon": pl.Float64(),
    **LANDMARK_SCHEMA,
    **NAME_SCHEMA,
    **TAG_SUMMARY_SCHEMA,
    **PLACE_FACT_SCHEMA,
    **TYPE_SCHEMA,
    **ROLE_SCHEMA,
    **VISIT_SCHEMA,
    **EVENT_SCHEMA,
    **DURATION_SCHEMA,
}
_UNREAD_COLUMNS = {"outline", "months", "hours", "gallery", "member_ranks", "importance"}

LANDMARK_TABLE_SCHEMA = pl.Schema(
    {name: dtype for name, dtype in _STAGE_COLUMNS.items() if name not in _UNREAD_COLUMNS}
)
EMPTY_LANDMARK_TABLES = {
    "landmarks": LANDMARK_TABLE_SCHEMA.to_frame(),
    "scores": TAG_SCORE_SCHEMA.to_frame(),
    "name_alternatives": ALTERNATIVE_SCHEMA.to_frame(),
}
"""Those of a destination with no landmarks, by artifact name."""
