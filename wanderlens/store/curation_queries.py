"""Queries on the guide for the curation pages."""

import json

import polars as pl

from pipeline.curation.config import LandmarkCheckConfig
from pipeline.curation.destination_priority import ReviewSummary
from wanderlens.store.artifacts import read_artifact
from wanderlens.store.database import Connection
from wanderlens.store.dataframe_io import select_frame

LANDMARK_NAME_SCHEMA = pl.Schema({"id": pl.Int64, "name": pl.String})
LANDMARK_POSITION_SCHEMA = pl.Schema({"name": pl.String, "lat": pl.Float64, "lon": pl.Float64})
MAX_TAG_LABELS = 1000


def list_review_summaries(
    db: Connection, term: str, config: LandmarkCheckConfig
) -> list[ReviewSummary]:
    """Summarize each destination that matches the normalized prefix `term`, in no fixed order."""
    rows = db.execute(
        """SELECT slug, destinations.name, country, destinations.photographers,
            count(*) FILTER (WHERE name_support < :support),
            coalesce(sum(landmarks.photographers) FILTER (WHERE name_support < :support), 0),
            count(*) FILTER (WHERE top_share >= max(:share, 1.0 * :photos / landmarks.photos))
        FROM destinations LEFT JOIN landmarks ON destination = slug AND rank < :max_rank
        WHERE slug IN (
            SELECT destination FROM search_terms WHERE kind = 'destination' AND term GLOB :pattern
        )
        GROUP BY slug""",
        {
            "support": config.min_name_support,
            "share": config.min_dominant_share,
            "photos": config.min_dominant_photos,
            "max_rank": config.max_summarized_landmarks,
            "pattern": f"{term}*",
        },
    )
    return [ReviewSummary(*row) for row in rows]


def read_landmark_names(db: Connection, slug: str) -> pl.DataFrame:
    """Return the `id` and `name` of each landmark of `slug`, in rank order."""
    sql = "SELECT id, name FROM landmarks WHERE destination = ? ORDER BY rank"
    return select_frame(db, LANDMARK_NAME_SCHEMA, sql, [slug])


def read_landmark_positions(db: Connection, slug: str) -> pl.DataFrame:
    """Return the `name`, `lat` and `lon` of each landmark of `slug`."""
    sql = "SELECT name, lat, lon FROM landmarks WHERE destination = ?"
    return select_frame(db, LANDMARK_POSITION_SCHEMA, sql, [slug])


def read_displayed_tags(db: Connection, slug: str) -> pl.Series:
    """Return the tag keys in the cloud of `slug` and among the top tags of its landmarks."""
    rows = db.execute(
        """SELECT DISTINCT tag FROM landmark_tags JOIN landmarks ON landmark = id
        WHERE destination = ?""",
        [slug],
    )
    cloud = json.loads(read_artifact(db, slug, "page"))["cloud"]
    return pl.Series([key for (key,) in rows] + [tag["key"] for tag in cloud], dtype=pl.String)


def list_common_tag_labels(db: Connection, slug: str) -> list[str]:
    """List the labels of the public tags of `slug`, by descending photographer count."""
    sql = """SELECT label FROM destination_tags WHERE destination = ?
        ORDER BY photographers DESC, tag LIMIT ?"""
    return [label for (label,) in db.execute(sql, [slug, MAX_TAG_LABELS])]


def read_slug_statuses(db: Connection) -> dict[str | None, bool]:
    """Map each slug that leads to a destination to True if current, or False if it redirects."""
    rows = db.execute(
        """SELECT slugs.slug, successor IS NULL FROM slugs
        JOIN destinations ON destinations.slug = coalesce(successor, slugs.slug)"""
    )
    return {slug: bool(is_current) for slug, is_current in rows}
