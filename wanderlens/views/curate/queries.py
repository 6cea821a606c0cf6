"""Store queries that several curation pages share."""

from dataclasses import replace
from functools import lru_cache

import polars as pl

from pipeline.core.overrides import DestinationOverrides
from pipeline.curation.edits import Edit, compile_overrides, retarget_edits
from pipeline.tags.config import TagConfig
from wanderlens.store import edits
from wanderlens.store.artifacts import read_artifact_table, read_destination_snapshot
from wanderlens.store.build_settings import read_build_settings
from wanderlens.store.build_status import get_build_timestamp
from wanderlens.store.edit_placements import read_placements
from wanderlens.store.edits import EditLogEntry
from wanderlens.store.landmark_queries import Landmark, find_nearest_sights, list_spots
from wanderlens.views.context import (
    get_guide_connection,
    get_photos_connection,
)
from wanderlens.views.sessions import get_people_connection
lazy from pipeline.curation.tag_inspection import TagInspection, create_tag_inspection

INSPECTION_CACHE_SIZE = 2
MAX_MERGE_TARGETS = 8
PICTURE_RADIUS_M = 150


def list_active_entries(slug: str) -> list[EditLogEntry]:
    """List the active log entries that may apply to the destination `slug`, newest first.

    All landmark edits are included, because a build can move a landmark to another destination.
    They have their landmarks' current ids, and those that the last build withheld are omitted.
    """
    entries = edits.list_active_entries(get_people_connection())
    placements = read_placements(get_guide_connection())
    placed_edits = retarget_edits((entry.edit for entry in entries), placements)
    return [
        replace(entry, edit=edit)
        for entry, edit in zip(entries, placed_edits, strict=True)
        if edit and (edit.landmark or edit.destination in (slug, None))
    ]


def list_active_edits(slug: str) -> list[Edit]:
    """List the edits of `list_active_entries(slug)`, oldest first."""
    return [entry.edit for entry in reversed(list_active_entries(slug))]


def load_overrides(slug: str) -> DestinationOverrides:
    """Compile the active edits of `slug`, including those that are not built yet."""
    return compile_overrides(list_active_edits(slug))


def list_merge_targets(landmark: Landmark) -> list[tuple[Landmark, float]]:
    """List the nearest sights with photos, each with its distance from `landmark` in metres."""
    if not landmark.has_cluster:
        return []
    nearest = find_nearest_sights(get_guide_connection(), landmark, 3 * MAX_MERGE_TARGETS)
    return [neighbor for neighbor in nearest if neighbor[0].has_cluster][:MAX_MERGE_TARGETS]


def list_picture_candidates(landmark: Landmark) -> pl.DataFrame:
    """List the `key` of each openly licensed photo of `landmark`, its spots or its surroundings."""
    spots = list_spots(get_guide_connection(), landmark.id, limit=-1)
    ranks = [landmark.rank, *(spot.rank for spot in spots)]
    inspection = load_tag_inspection(landmark.destination)
    return inspection.list_showable_photos(ranks, landmark.lat, landmark.lon, PICTURE_RADIUS_M)


def load_tag_inspection(slug: str) -> TagInspection:
    """Load the photos and tags of the destination `slug`, cached until the next build."""
    config = read_build_settings(get_people_connection()).to_config().tags
    return _load_tag_inspection(slug, get_build_timestamp(get_guide_connection()), config)


@lru_cache(INSPECTION_CACHE_SIZE)
def _load_tag_inspection(
    slug: str, build_timestamp: int | None, config: TagConfig
) -> TagInspection:
    """Read from the store. `build_timestamp` only serves as part of the cache key."""
    db = get_guide_connection()
    snapshot = read_destination_snapshot(db, get_photos_connection(), slug)
    return create_tag_inspection(
        snapshot.destination,
        snapshot.photos,
        load_overrides(slug).tags,
        vocabulary=read_artifact_table(db, slug, "vocabulary"),
        scores=read_artifact_table(db, slug, "scores"),
        config=config,
    )
