"""Queries on the guide's landmarks and their permanent ids."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from pipeline.core.geo import compute_cell_ids, compute_distance_m
from pipeline.core.landmark_ids import (
    FIRST_KEYED_ID,
    decode_position_id,
    derive_keyed_id,
    is_keyed_id,
)
from pipeline.sights.models import CLOSED_EXPRESSIONS, Role
from wanderlens.store.database import IN_LIST, Connection, encode_list_parameter
from wanderlens.store.nearest_rows import find_nearest_rows

INITIAL_LANDMARK_RADIUS_M = 300
MAX_NEARBY_SIGHTS = 100
MAX_ID_OFFSET_M = 25
LANDMARK_COLUMNS = """id, destination, rank, name, local_name, name_source, name_support,
    name_position, is_named, lat, lon, photos, photographers, top_share, is_event, district, photo,
    patch, role, parent_id, place_type, type_source, is_suggested, place_key, description, website,
    opening_hours, themes, tags, coalesce(names, '{}')"""  # In the order of the `Landmark` fields.


@dataclass(frozen=True)
class Landmark:
    """A row of the `landmarks` table."""

    id: int
    destination: str
    rank: int
    name: str
    local_name: str | None
    name_source: str
    name_support: float
    name_position: str | None
    """A `RelativePosition` as a JSON object, if the name is positional."""
    is_named: bool
    lat: float
    lon: float
    photo_count: int
    photographer_count: int
    top_share: float
    is_event: bool
    district: int | None
    cover_photo_key: str | None
    density_thumbnail: str
    role: str
    """A `Role`."""
    parent_id: int | None
    place_type: str | None
    """A key of `PLACE_TYPES_BY_NAME`, or None for a spot."""
    type_source: str | None
    is_suggested: bool
    place_key: str | None
    description: str | None
    website: str | None
    opening_hours: str | None
    themes: list[str]
    tags: list[str]
    names: dict[str, str]
    """The catalog's names by language code."""

    @property
    def is_sight(self) -> bool:
        """Whether the landmark is listed as somewhere to go."""
        return self.role == Role.SIGHT

    @property
    def is_closed(self) -> bool:
        """Whether the sight cannot be visited on any day."""
        return self.opening_hours in CLOSED_EXPRESSIONS

    @property
    def has_cluster(self) -> bool:
        """Whether the landmark was detected in photos, and not only listed or added."""
        return not is_keyed_id(self.id)

    @property
    def is_catalog_only(self) -> bool:
        """Whether the landmark is a catalog place and nothing else."""
        return self.place_key is not None and self.id == derive_keyed_id(self.place_key)

    @property
    def sight_id(self) -> int | None:
        """The landmark's own id if it is a sight, or else its parent's."""
        return self.id if self.is_sight else self.parent_id


def list_ranked_landmarks(db: Connection, slug: str, limit: int) -> list[Landmark]:
    """List the first `limit` landmarks of `slug` in rank order: sights, then spots."""
    return _select_landmarks(db, "destination = ? ORDER BY rank LIMIT ?", slug, limit)


def list_spots(db: Connection, sight_id: int, limit: int) -> list[Landmark]:
    """List the first `limit` spots of the sight `sight_id` in rank order."""
    return _select_landmarks(db, "parent_id = ? ORDER BY rank LIMIT ?", sight_id, limit)


def list_ranked_sights(
    db: Connection, slug: str, limit: int, offset: int = 0, theme: str = ""
) -> list[Landmark]:
    """List the sights of `slug` in rank order, restricted to `theme` unless it is empty."""
    clauses = """destination = ?1 AND rank < (SELECT sights FROM destinations WHERE slug = ?1)
        AND instr(themes, ?2) ORDER BY rank LIMIT ?3 OFFSET ?4"""
    json_fragment = json.dumps(theme) if theme else "["  # Every JSON list contains "[".
    return _select_landmarks(db, clauses, slug, json_fragment, limit, offset)


def count_photographed_sights(
    db: Connection, slug: str, min_photographer_count: int, place_types: Iterable[str] = ()
) -> tuple[int, int]:
    """Count the sights of `slug` with any photographer, and those with `min_photographer_count`.

    Only sights of `place_types` are counted, unless it is empty.
    """
    sql = """SELECT count(*), count(*) FILTER (WHERE photographers >= ?2) FROM landmarks
        WHERE destination = ?1 AND rank < (SELECT sights FROM destinations WHERE slug = ?1)
        AND photographers > 0 AND (?3 = '[]' OR place_type IN (SELECT value FROM json_each(?3)))"""
    parameters = [slug, min_photographer_count, encode_list_parameter(place_types)]
    total, matching = db.execute(sql, parameters).fetchone()
    return total, matching


def read_landmark_ids(db: Connection, slugs: Iterable[str]) -> list[int]:
    """Return the ids of the landmarks of the destinations `slugs`, by slug and rank."""
    sql = f"SELECT id FROM landmarks WHERE destination {IN_LIST} ORDER BY destination, rank"
    return [landmark_id for (landmark_id,) in db.execute(sql, [encode_list_parameter(slugs)])]


def get_landmarks_by_rank(db: Connection, slug: str, ranks: Iterable[int]) -> dict[int, Landmark]:
    """Map each of `ranks` that exists in the destination `slug` to its landmark."""
    clauses = f"destination = ? AND rank {IN_LIST}"
    landmarks = _select_landmarks(db, clauses, slug, encode_list_parameter(ranks))
    return {landmark.rank: landmark for landmark in landmarks}


def get_landmarks_by_id(db: Connection, landmark_ids: Iterable[int]) -> dict[int, Landmark]:
    """Map each of `landmark_ids` that is current to its landmark."""
    landmarks = _select_landmarks(db, f"id {IN_LIST}", encode_list_parameter(landmark_ids))
    return {landmark.id: landmark for landmark in landmarks}


def find_landmark_by_name(db: Connection, slug: str, name: str) -> Landmark | None:
    """Return the top-ranked landmark of `slug` whose stored name is `name`."""
    clauses = "destination = ? AND name = ? ORDER BY rank LIMIT 1"
    return next(iter(_select_landmarks(db, clauses, slug, name)), None)


def resolve_landmark_ids(db: Connection, landmark_ids: Iterable[int]) -> dict[int, int]:
    """Map each of `landmark_ids` that is known to its successor's id, or else to itself.

    An id that was issued after the backup from which this guide descends is known by the position
    that it encodes, if a cluster has its peak there.
    """
    requested_ids = set(landmark_ids)
    sql = f"SELECT id, coalesce(successor, id) FROM landmark_ids WHERE id {IN_LIST}"
    current_ids = dict(map(tuple, db.execute(sql, [encode_list_parameter(requested_ids)])))
    for unknown_id in requested_ids - current_ids.keys():
        position = decode_position_id(unknown_id)
        if position and (current_id := _find_cluster_id_at(db, *position)):
            current_ids[unknown_id] = current_id
    return current_ids


def _find_cluster_id_at(db: Connection, lat: float, lon: float) -> int | None:
    """Return the current id of the nearest peak within `MAX_ID_OFFSET_M`, in the same grid cell."""
    sql = """SELECT coalesce(successor, id), lat, lon FROM landmark_ids
        WHERE cell = ? AND found AND id < ?"""
    rows = db.execute(sql, [int(compute_cell_ids(lat, lon)), FIRST_KEYED_ID]).fetchall()
    if not rows:
        return None
    ids, peak_lats, peak_lons = zip(*rows, strict=True)
    distances_m = compute_distance_m(lat, lon, peak_lats, peak_lons)
    return int(ids[distances_m.argmin()]) if distances_m.min() <= MAX_ID_OFFSET_M else None


def get_landmark_details(db: Connection, landmark_id: int) -> dict[str, Any]:
    """Return the decoded `details` JSON of the current landmark `landmark_id`."""
    sql = "SELECT details FROM landmark_details WHERE landmark = ?"
    return dict(json.loads(db.execute(sql, [landmark_id]).fetchone()[0]))


def find_nearest_sights(
    db: Connection, origin: Landmark, limit: int
) -> list[tuple[Landmark, float]]:
    """Return the `limit` sights nearest to `origin`, and their distances in metres."""
    sql = """SELECT id, lat, lon FROM landmarks
        WHERE destination = ? AND id != ? AND role = 'sight'"""
    parameters = [origin.destination, origin.id]
    distances_m = find_nearest_rows(
        db, sql, parameters, origin.lat, origin.lon, limit, INITIAL_LANDMARK_RADIUS_M
    )
    landmarks = get_landmarks_by_id(db, distances_m)
    return [(landmarks[landmark_id], distance_m) for landmark_id, distance_m in distances_m.items()]


def list_sights_near(
    db: Connection, slug: str, lat: float, lon: float, radius_m: float, limit: int
) -> list[Landmark]:
    """List the `limit` top-ranked sights of `slug` within `radius_m` of (`lat`, `lon`)."""
    sql = "SELECT id, lat, lon FROM landmarks WHERE destination = ? AND role = 'sight'"
    distances_m = find_nearest_rows(db, sql, [slug], lat, lon, MAX_NEARBY_SIGHTS, radius_m)
    nearby_ids = [key for key, distance_m in distances_m.items() if distance_m <= radius_m]
    clauses = f"id {IN_LIST} ORDER BY rank LIMIT ?"
    return _select_landmarks(db, clauses, encode_list_parameter(nearby_ids), limit)


def _select_landmarks(db: Connection, clauses: str, *parameters: object) -> list[Landmark]:
    rows = db.execute(f"SELECT {LANDMARK_COLUMNS} FROM landmarks WHERE {clauses}", parameters)
    return [
        Landmark(*columns, *map(json.loads, (themes, tags, names)))
        for *columns, themes, tags, names in rows
    ]
