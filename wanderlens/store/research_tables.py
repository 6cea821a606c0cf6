"""One destination's unmasked results as data frames. They identify photographers: never publish."""

import polars as pl

from pipeline.landmarks.trips import extract_trip_stops
from wanderlens.store.artifacts import read_artifact_table, read_destination_snapshot
from wanderlens.store.database import Connection
from wanderlens.store.landmark_queries import read_landmark_ids

ASSIGNMENT_SCHEMA = pl.Schema(
    {
        "photo": pl.String(),  # the photo's key
        "photographer": pl.String(),
        "lat": pl.Float64(),
        "lon": pl.Float64(),
        "taken": pl.Datetime("ms"),  # local time; midnight if only the day is known
        "landmark": pl.Int64(),  # the id; null for noise
    }
)
TAG_SCORE_SCHEMA = pl.Schema(
    {
        "landmark": pl.Int64(),
        "tag": pl.String(),
        "label": pl.String(),
        "photos": pl.Int64(),
        "photographers": pl.Int64(),
        "tf": pl.Float64(),
        "idf": pl.Float64(),
        "mtf": pl.Float64(),
        "score": pl.Float64(),
        "dropped": pl.String(),  # why the guide does not show the tag; null if it may
    }
)
TOPIC_SCHEMA = pl.Schema(
    {
        "landmark": pl.Int64(),
        "rank": pl.Int64(),  # within the landmark, from 1
        "topic": pl.String(),
        "subtopics": pl.List(pl.String()),
    }
)
TRAJECTORY_SCHEMA = pl.Schema(
    {
        "photographer": pl.String(),
        "trip": pl.Int64(),  # within the destination, from 1
        "stop": pl.Int64(),  # within the trip, from 1
        "landmark": pl.Int64(),
        "arrived": pl.Datetime("ms"),
        "left": pl.Datetime("ms"),
        "photos": pl.Int64(),
    }
)


def read_photo_assignments(guide_db: Connection, photos_db: Connection, slug: str) -> pl.DataFrame:
    """Return each photo of the destination `slug` with its landmark, in `ASSIGNMENT_SCHEMA`."""
    snapshot = read_destination_snapshot(guide_db, photos_db, slug)
    assignments = snapshot.photos.with_columns(pl.from_epoch("taken"), photo="key")
    return _replace_ranks_with_ids(guide_db, slug, assignments, ASSIGNMENT_SCHEMA)


def read_tag_scores(guide_db: Connection, slug: str) -> pl.DataFrame:
    """Return the score of every tag at every landmark of `slug`, in `TAG_SCORE_SCHEMA`."""
    vocabulary = read_artifact_table(guide_db, slug, "vocabulary").select("tag", "key", "label")
    scores = (
        read_artifact_table(guide_db, slug, "scores")
        .join(vocabulary, on="tag")
        .sort("landmark_rank", -pl.col("score"), "key")
        .with_columns(tag="key", photos="photo_count", photographers="photographer_count")
    )
    return _replace_ranks_with_ids(guide_db, slug, scores, TAG_SCORE_SCHEMA)


def read_topics(guide_db: Connection, slug: str) -> pl.DataFrame:
    """Return the topics of each landmark of `slug`, in `TOPIC_SCHEMA`."""
    topics = (
        read_artifact_table(guide_db, slug, "landmarks")
        .select("landmark_rank", "topics")
        .explode("topics")
        .drop_nulls("topics")
        .unnest("topics")
        .with_columns(
            pl.col("subtopics").list.eval(pl.element().struct["label"]),
            rank=pl.int_range(pl.len()).over("landmark_rank") + 1,
            topic="label",
        )
    )
    return _replace_ranks_with_ids(guide_db, slug, topics, TOPIC_SCHEMA)


def read_trajectories(
    guide_db: Connection, photos_db: Connection, slug: str, gap_hours: float
) -> pl.DataFrame:
    """Return the stops of each trip in `slug`, in `TRAJECTORY_SCHEMA`.

    A pause of `gap_hours` ends a trip. Photos with no time of day are on no trip.
    """
    photos = read_destination_snapshot(guide_db, photos_db, slug).photos
    names = photos.select("photographer_index", "photographer").unique("photographer_index")
    stops = (
        extract_trip_stops(photos, gap_hours)
        .join(names, on="photographer_index", maintain_order="left")
        .with_columns(
            pl.from_epoch("arrived"),
            pl.from_epoch("left"),
            pl.col("trip") + 1,
            stop=pl.int_range(pl.len()).over("trip") + 1,
            photos="photo_count",
        )
    )
    return _replace_ranks_with_ids(guide_db, slug, stops, TRAJECTORY_SCHEMA)


def _replace_ranks_with_ids(
    guide_db: Connection, slug: str, table: pl.DataFrame, schema: pl.Schema
) -> pl.DataFrame:
    ids = pl.Series(read_landmark_ids(guide_db, [slug]), dtype=pl.Int64).gather(
        table["landmark_rank"]
    )
    return table.with_columns(landmark=ids).select(schema.names()).cast(schema)
