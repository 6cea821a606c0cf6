"""The facts from which a landmark's page composes its opening sentence and its list of spots."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

from pipeline.core.geo import LocalProjection
from pipeline.core.photo_schema import MIN_PHOTOGRAPHERS_PUBLIC
from pipeline.naming.models import get_compass_point
from pipeline.text.phrase_parser import parse_phrase
from pipeline.text.place_types import DEFAULT_PLACE_TYPE, PLACE_TYPES_BY_NAME
from wanderlens.store import landmark_queries
from wanderlens.store.database import Connection
from wanderlens.store.destination_queries import Destination
from wanderlens.store.landmark_queries import Landmark

MAX_LISTED_SPOTS = 8
MAX_SUBJECTS = 2
MAX_SETTING_DISTANCE_M = 3000
MAX_SETTING_RANK = 10
MAX_CENTRAL_DISTANCE_M = 1000
MIN_DISTINCTION_PHOTOGRAPHERS = 10
MIN_COMPARED_SIGHTS = 3
TOP_SIGHT_COUNT = 10

type Distinction = Literal["first", "first_of_theme", "top_ten"]


@dataclass(frozen=True)
class Offset:
    """The position of one landmark as seen from `origin`."""

    origin: Landmark | Destination
    distance_m: float
    direction: str
    """One of `COMPASS_POINTS`."""

    @property
    def is_from_centre(self) -> bool:
        """Whether `origin` is the centre of a destination."""
        return isinstance(self.origin, Destination)

    @property
    def is_central(self) -> bool:
        """Whether the landmark lies at the centre of a destination."""
        return self.is_from_centre and self.distance_m <= MAX_CENTRAL_DISTANCE_M


@dataclass(frozen=True)
class PhotoSpot:
    """A spot as its parent's page lists it."""

    landmark: Landmark
    offset: Offset
    peak_hour: int | None
    """The hour with most photographers, or None if too few of them share one."""

    @property
    def is_name_redundant(self) -> bool:
        """Whether the name only locates the spot from its parent, as `offset` does."""
        position = json.loads(self.landmark.name_position or "{}")
        return bool(position.get("reference")) and position["reference"] in self.offset.origin.name


def compute_offset(origin: Landmark | Destination, target: Landmark) -> Offset:
    """Return the distance and direction from `origin` to `target`."""
    projection = LocalProjection(origin.lat, origin.lon)
    [[east_m, north_m]] = projection.to_metres(np.array([target.lat]), np.array([target.lon]))
    direction = get_compass_point(math.degrees(math.atan2(east_m, north_m)))
    return Offset(origin, math.hypot(east_m, north_m), direction)


def list_photo_spots(db: Connection, sight: Landmark) -> list[PhotoSpot]:
    """List the `MAX_LISTED_SPOTS` best spots of `sight`."""
    spots = []
    for spot in landmark_queries.list_spots(db, sight.id, MAX_LISTED_SPOTS):
        hours = landmark_queries.get_landmark_details(db, spot.id)["hours"]
        peak_hour = hours.index(max(hours)) if max(hours) >= MIN_PHOTOGRAPHERS_PUBLIC else None
        spots.append(PhotoSpot(spot, compute_offset(sight, spot), peak_hour))
    return spots


def find_setting(
    db: Connection,
    landmark: Landmark,
    nearby: Sequence[tuple[Landmark, float]],
    destination: Destination,
) -> Offset | None:
    """Locate `landmark` from a better known sight, or else from the centre of a town.

    `nearby` has sights and their distances in metres. Return None if `destination` is no town.
    """
    sights = [
        sight
        for sight, distance_m in nearby
        if sight.is_named and sight.rank < landmark.rank and distance_m <= MAX_SETTING_DISTANCE_M
    ]
    if sights:
        return compute_offset(min(sights, key=lambda sight: sight.rank), landmark)
    # In a dense catalog, all of `nearby` can be minor sights.
    top_sights = landmark_queries.list_ranked_sights(
        db, destination.slug, min(landmark.rank, MAX_SETTING_RANK)
    )
    offsets = [compute_offset(sight, landmark) for sight in top_sights if sight.is_named]
    offset = min(offsets, key=lambda offset: offset.distance_m, default=None)
    if offset and offset.distance_m <= MAX_SETTING_DISTANCE_M:
        return offset
    return compute_offset(destination, landmark) if destination.geonameid else None


def find_distinction(db: Connection, sight: Landmark) -> Distinction | None:
    """Return how `sight` stands out in its destination by photographer count, if it does."""
    if not sight.is_sight or sight.photographer_count < MIN_DISTINCTION_PHOTOGRAPHERS:
        return None
    count_sights = partial(
        landmark_queries.count_photographed_sights, db, sight.destination, sight.photographer_count
    )
    sight_count, position = count_sights()
    if position == 1 and sight_count >= MIN_COMPARED_SIGHTS:
        return "first"
    # Types are too narrow for a comparison: to a visitor, a market square is a square.
    if theme := PLACE_TYPES_BY_NAME[sight.place_type or DEFAULT_PLACE_TYPE].theme:
        place_types = [each.name for each in PLACE_TYPES_BY_NAME.values() if each.theme == theme]
        theme_count, theme_position = count_sights(place_types)
        if theme_position == 1 and theme_count >= MIN_COMPARED_SIGHTS:
            return "first_of_theme"
    return "top_ten" if position <= TOP_SIGHT_COUNT <= sight_count / 2 else None


def list_subjects(landmark: Landmark, topics: Sequence[Mapping[str, Any]]) -> list[str]:
    """List the labels of the first `topics` that have a proper word which the name lacks."""
    own_words = parse_phrase(f"{landmark.name} {landmark.local_name or ''}").proper_words
    labels = [
        topic["label"] for topic in topics if parse_phrase(topic["label"]).proper_words - own_words
    ]
    return labels[:MAX_SUBJECTS]
