"""Queries on the guide's destinations."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from wanderlens.store.database import IN_LIST, Connection, encode_list_parameter
from wanderlens.store.nearest_rows import find_nearest_rows

MIN_SIGHTS_COMPLETE_GUIDE = 5
INITIAL_DESTINATION_RADIUS_M = 200_000


@dataclass(frozen=True)
class Destination:
    """A row of the `destinations` table, with its `card` JSON expanded into the last fields."""

    slug: str
    name: str
    country_code: str | None
    country: str | None
    region: str | None
    population: int | None
    timezone: str | None
    geonameid: int | None
    lat: float
    lon: float
    photo_count: int
    photographer_count: int
    landmark_count: int
    fingerprint: str
    sight_count: int
    """The sights have the ranks from 0 to `sight_count` - 1, and the spots follow."""
    highlights: list[str]
    tags: list[str]
    density_thumbnail: str | None
    cover_photo_key: str | None

    @property
    def has_multiple_sights(self) -> bool:
        """Whether there are enough sights for recommendations and walks."""
        return self.sight_count > 1

    @property
    def is_partial(self) -> bool:
        """Whether the guide has too few sights to characterize the destination."""
        return self.sight_count < MIN_SIGHTS_COMPLETE_GUIDE


def find_destination(db: Connection, slug: str) -> Destination | None:
    """Return the destination that `slug` identifies, following a retired slug to its successor."""
    clauses = "slug = (SELECT coalesce(successor, slug) FROM slugs WHERE slug = ?)"
    return next(iter(_select_destinations(db, clauses, slug)), None)


def get_destinations_by_slug(db: Connection, slugs: Iterable[str]) -> dict[str, Destination]:
    """Map each of `slugs` that is current to its destination."""
    destinations = _select_destinations(db, f"slug {IN_LIST}", encode_list_parameter(slugs))
    return {destination.slug: destination for destination in destinations}


def get_destinations_by_geonameid(
    db: Connection, geonameids: Iterable[int]
) -> dict[int | None, Destination]:
    """Map each of `geonameids` that has a guide to its destination."""
    parameter = encode_list_parameter(geonameids)
    destinations = _select_destinations(db, f"geonameid {IN_LIST}", parameter)
    return {destination.geonameid: destination for destination in destinations}


def list_largest_destinations(
    db: Connection, limit: int = -1, offset: int = 0
) -> list[Destination]:
    """List destinations by descending photographer count. A negative `limit` lists all."""
    clauses = "true ORDER BY photographers DESC, slug LIMIT ? OFFSET ?"
    return _select_destinations(db, clauses, limit, offset)


def list_featured_destinations(db: Connection, limit: int) -> list[Destination]:
    """List the `limit` destinations with most photographers whose guide is not partial."""
    clauses = "sights >= ? ORDER BY photographers DESC, slug LIMIT ?"
    return _select_destinations(db, clauses, MIN_SIGHTS_COMPLETE_GUIDE, limit)


def find_nearest_destinations(
    db: Connection, lat: float, lon: float, limit: int
) -> list[tuple[Destination, float]]:
    """Return the `limit` nearest destinations with sights, and their distances in metres."""
    sql = "SELECT slug, lat, lon FROM destinations WHERE sights > 0"
    distances_m = find_nearest_rows(db, sql, [], lat, lon, limit, INITIAL_DESTINATION_RADIUS_M)
    destinations = get_destinations_by_slug(db, distances_m)
    return [(destinations[slug], distance_m) for slug, distance_m in distances_m.items()]


def _select_destinations(db: Connection, clauses: str, *parameters: object) -> list[Destination]:
    rows = db.execute(f"SELECT * FROM destinations WHERE {clauses}", parameters)
    return [
        Destination(*[*columns, sight_count], **json.loads(card))
        for *columns, card, sight_count in rows
    ]
