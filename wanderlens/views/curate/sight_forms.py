"""Validation of the forms that add a sight or set its facts."""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from flask import request

from pipeline.core.errors import UserError
from pipeline.core.geo import compute_distance_m
from pipeline.core.landmark_ids import derive_keyed_id
from pipeline.curation.edits import Edit, EditAction
from pipeline.sights.models import Role
from pipeline.text.normalization import normalize_text
from pipeline.text.place_types import PLACE_TYPES_BY_NAME
from wanderlens.store.curation_queries import read_landmark_positions
from wanderlens.store.destination_queries import Destination
from wanderlens.store.landmark_queries import Landmark
from wanderlens.views.context import get_guide_connection
from wanderlens.views.curate.form_fields import parse_landmark, parse_name, parse_photo, parse_text
from wanderlens.views.curate.places import find_nearby_place
from wanderlens.views.curate.queries import list_picture_candidates
from wanderlens.views.template_filters import format_distance

MAX_DESCRIPTION_LENGTH = 400
MIN_STAY_MINUTES, MAX_STAY_MINUTES = 5, 480
MAX_PIN_SHIFT_M = 3000
MAX_ADDED_DISTANCE_M = 30_000
"""From the nearest landmark. It admits a day trip, and rejects swapped or mistyped coordinates."""
DUPLICATE_DISTANCE_M = 500
COORDINATES_PATTERN = re.compile(r"([+-]?\d+(?:\.\d+)?)\s*[,;\s]\s*([+-]?\d+(?:\.\d+)?)")


class ParsedFact(NamedTuple):
    """The log summary of an edit, and its `subject` and `value`."""

    summary: str
    subject: str = ""
    value: str = ""


def parse_added_sight(destination: Destination) -> tuple[Edit, str]:
    """Parse the fields `name` and `coordinates` as a new sight of `destination`."""
    name, (lat, lon) = parse_name(), _parse_coordinates()
    landmarks = read_landmark_positions(get_guide_connection(), destination.slug)
    distances_m = compute_distance_m(lat, lon, landmarks["lat"], landmarks["lon"])
    centre_distance_m = float(compute_distance_m(lat, lon, destination.lat, destination.lon))
    if (distance_m := distances_m.min(initial=centre_distance_m)) > MAX_ADDED_DISTANCE_M:
        raise UserError(
            f"That position is {format_distance(distance_m)} from {destination.name}; "
            "give the latitude first, then the longitude."
        )
    nearby_names = landmarks["name"].filter(distances_m <= DUPLICATE_DISTANCE_M)
    if normalize_text(name) in map(normalize_text, nearby_names):
        raise UserError(f"“{name}” is in the guide already; open it and move its pin.")
    position = _format_coordinates(lat, lon)
    landmark_id = derive_keyed_id(f"curator:{position}:{name}")
    edit = Edit(EditAction.ADD_SIGHT, destination.slug, landmark_id, name, position)
    return edit, f"Added the sight “{name}” at {position}"


def parse_fact_edit(action: EditAction, destination: Destination) -> tuple[Edit, str]:
    """Parse the form of `action`, a key of `FACT_PARSERS`, for a landmark of `destination`."""
    landmark = parse_landmark("landmark", destination)
    summary, subject, value = FACT_PARSERS[action](landmark)
    return Edit(action, destination.slug, landmark.id, subject, value), summary


def _parse_pin(landmark: Landmark) -> ParsedFact:
    lat, lon = _parse_coordinates()
    distance_m = float(compute_distance_m(lat, lon, landmark.lat, landmark.lon))
    distance = format_distance(distance_m)
    if distance_m > MAX_PIN_SHIFT_M:
        raise UserError(
            f"That position is {distance} away, and a pin moves at most "
            f"{format_distance(MAX_PIN_SHIFT_M)}; give the latitude first, then the longitude."
        )
    summary = f"Moved the pin of “{landmark.name}” by {distance}"
    return ParsedFact(summary, value=_format_coordinates(lat, lon))


def _parse_description(landmark: Landmark) -> ParsedFact:
    text = parse_text("description")
    if len(text) > MAX_DESCRIPTION_LENGTH:
        raise UserError(
            f"A description takes at most {MAX_DESCRIPTION_LENGTH} characters, not {len(text)}."
        )
    if not text:
        return ParsedFact(f"Removed the description of “{landmark.name}”")
    return ParsedFact(f"Described “{landmark.name}” as “{text}”", value=text)


def _parse_place_type(landmark: Landmark) -> ParsedFact:
    _require_sight(landmark)
    place_type = _parse_choice("place_type", PLACE_TYPES_BY_NAME)
    return ParsedFact(f"Set the type of “{landmark.name}” to {place_type}", value=place_type)


def _parse_role(landmark: Landmark) -> ParsedFact:
    role = _parse_choice("role", list(Role))
    return ParsedFact(f"Made “{landmark.name}” a {role}", value=role)


def _parse_stay(landmark: Landmark) -> ParsedFact:
    _require_sight(landmark)
    minutes = request.form.get("minutes", 0, type=int)
    if not MIN_STAY_MINUTES <= minutes <= MAX_STAY_MINUTES:
        raise UserError(
            f"A visit takes a whole number of minutes, {MIN_STAY_MINUTES} to {MAX_STAY_MINUTES}."
        )
    summary = f"Set a visit to “{landmark.name}” to {minutes} minutes"
    return ParsedFact(summary, value=str(minutes))


def _parse_picture(landmark: Landmark) -> ParsedFact:
    photo = parse_photo()
    if not photo["showable"]:
        raise UserError("That photo has no open licence or no source page; choose another.")
    if photo["key"] not in list_picture_candidates(landmark)["key"]:
        raise UserError(f"That photo is hidden, or not from {landmark.name}; choose another.")
    return ParsedFact(f"Chose the picture of “{landmark.name}”", subject=photo["key"])


def _parse_link(landmark: Landmark) -> ParsedFact:
    _reject_catalog_sight(landmark)
    place = find_nearby_place(landmark, request.form.get("place", ""))
    if place is None:
        raise UserError(f"The catalog has no such place near {landmark.name}; reload the page.")
    return ParsedFact(f"Linked “{landmark.name}” to the place “{place.name}”", subject=place.key)


def _parse_unlink(landmark: Landmark) -> ParsedFact:
    _reject_catalog_sight(landmark)
    return ParsedFact(f"Unlinked “{landmark.name}” from its place")


def _parse_closure(landmark: Landmark) -> ParsedFact:
    _require_sight(landmark)
    return ParsedFact(f"Marked “{landmark.name}” as closed")


def _parse_reopening(landmark: Landmark) -> ParsedFact:
    return ParsedFact(f"Marked “{landmark.name}” as open again")


FACT_PARSERS: dict[EditAction, Callable[[Landmark], ParsedFact]] = {
    EditAction.MOVE_PIN: _parse_pin,
    EditAction.SET_DESCRIPTION: _parse_description,
    EditAction.SET_PLACE_TYPE: _parse_place_type,
    EditAction.SET_ROLE: _parse_role,
    EditAction.SET_STAY: _parse_stay,
    EditAction.CHOOSE_PHOTO: _parse_picture,
    EditAction.LINK_PLACE: _parse_link,
    EditAction.UNLINK_PLACE: _parse_unlink,
    EditAction.CLOSE_SIGHT: _parse_closure,
    EditAction.REOPEN_SIGHT: _parse_reopening,
}


def _require_sight(landmark: Landmark) -> None:
    if not landmark.is_sight:
        raise UserError(f"“{landmark.name}” is a spot; make it a sight first.")


def _reject_catalog_sight(landmark: Landmark) -> None:
    if landmark.is_catalog_only:
        raise UserError(f"“{landmark.name}” is a catalog place with no photos; hide it instead.")


def _parse_choice(field_name: str, choices: Collection[str]) -> str:
    value = request.form.get(field_name, "")
    if value not in choices:
        raise UserError("That is not one of the choices; reload the page and choose again.")
    return value


def _parse_coordinates() -> tuple[float, float]:
    if match := COORDINATES_PATTERN.fullmatch(parse_text("coordinates")):
        lat, lon = map(float, match.groups())
        if abs(lat) <= 90 and abs(lon) <= 180:
            return lat, lon
    raise UserError("Give the position as latitude and longitude, like 45.7623, 4.8225.")


def _format_coordinates(lat: float, lon: float) -> str:
    return f"{lat:.5f},{lon:.5f}"
