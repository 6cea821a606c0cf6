"""Parsing of path and query parameters. An invalid value aborts with status 400 or 404."""

import math
from collections.abc import Collection
from typing import Any, NoReturn, cast

from flask import abort, redirect, request, url_for

from pipeline import gazetteer
from pipeline.core.destination_info import DestinationInfo
from wanderlens.store import destination_queries, landmark_queries, similarity
from wanderlens.store.destination_queries import Destination
from wanderlens.store.landmark_queries import Landmark
from wanderlens.views.context import get_guide_connection
from wanderlens.views.errors import abort_translated

MAX_ID_COUNT = 1000
MAX_LANDMARK_ID = 2**53
"""The limit of exact integers in JavaScript."""
MAX_INTEGER_DIGITS = 19
MAX_PAGE_NUMBER = 100_000
MAX_GEONAMEID = 2**31 - 1
MAX_SEARCH_QUERY_LENGTH = 200
DEFAULT_SIMILARITY_SYSTEM = "E"


def parse_int(name: str, default: int, minimum: int, maximum: int) -> int:
    """Parse parameter `name` as an integer in [`minimum`, `maximum`], or return `default`."""
    value = parse_optional_int(name, minimum, maximum)
    return default if value is None else value


def parse_optional_int(name: str, minimum: int, maximum: int) -> int | None:
    """Parse parameter `name` as an integer in [`minimum`, `maximum`]; return None if blank."""
    text = request.args.get(name, "").strip()
    return _convert_to_int(name, text, minimum, maximum) if text else None


def parse_optional_float(name: str, minimum: float, maximum: float) -> float | None:
    """Parse parameter `name` as a number in [`minimum`, `maximum`]; return None if blank."""
    text = request.args.get(name, "").strip()
    if not text:
        return None
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not minimum <= value <= maximum:
        abort_translated(
            400,
            "“%(name)s” must be a number from %(minimum)s to %(maximum)s.",
            name=name,
            minimum=format(minimum, "g"),
            maximum=format(maximum, "g"),
        )
    return value


def parse_flag(name: str) -> bool:
    """Parse parameter `name` as 0 (the default) or 1."""
    return bool(parse_optional_int(name, 0, 1))


def parse_choice[T: str](name: str, choices: Collection[T], default: T) -> T:
    """Parse parameter `name` as one of `choices`, or return `default`."""
    value = request.args.get(name) or default
    return default if value == default else _validate_choice(name, value, choices)


def parse_choices(name: str, choices: Collection[str]) -> list[str]:
    """Parse parameter `name` as a list of distinct values from `choices`."""
    return [_validate_choice(name, value, choices) for value in _split_values(name)]


def parse_landmark_ids(name: str) -> list[int]:
    """Parse parameter `name` as a list of landmark ids, without checking that they exist."""
    values = _split_values(name)
    if len(values) > MAX_ID_COUNT:
        abort_translated(
            400,
            "“%(name)s” takes at most %(maximum)s landmarks; shorten the list.",
            name=name,
            maximum=MAX_ID_COUNT,
        )
    return [_convert_to_int(name, value, 0, MAX_LANDMARK_ID) for value in values]


def parse_page_number() -> int:
    """Parse the one-based `page` parameter."""
    return parse_int("page", default=1, minimum=1, maximum=MAX_PAGE_NUMBER)


def parse_search_query() -> str:
    """Return the `q` parameter without surrounding whitespace."""
    query = request.args.get("q", "").strip()
    if len(query) > MAX_SEARCH_QUERY_LENGTH:
        abort_translated(
            400, "A search takes at most %(maximum)s characters.", maximum=MAX_SEARCH_QUERY_LENGTH
        )
    return query


def parse_similarity_system() -> str:
    """Parse the `system` parameter as the letter of a similarity system."""
    return parse_choice("system", similarity.SYSTEMS, DEFAULT_SIMILARITY_SYSTEM)


def get_destination_or_404(slug: str) -> Destination:
    """Return destination `slug`, or abort with a redirect if another destination absorbed it."""
    destination = destination_queries.find_destination(get_guide_connection(), slug)
    if destination is None:
        abort_translated(404, "There is no guide to that destination.")
    if destination.slug != slug:
        _redirect_to_current_slug(slug, destination.slug)
    return destination


def get_town_or_404(geonameid: int) -> DestinationInfo:
    """Return the gazetteer's town `geonameid`."""
    town = gazetteer.get_town_by_geonameid(geonameid) if 0 < geonameid <= MAX_GEONAMEID else None
    if town is None:
        abort_translated(404, "The gazetteer has no such place.")
    return town


def get_landmark_or_404(id: int, within: Destination | None = None) -> Landmark:
    """Return landmark `id`, or the landmark that absorbed it in a later build.

    If `within` is given, the landmark must belong to that destination.
    """
    connection = get_guide_connection()
    current_ids = landmark_queries.resolve_landmark_ids(connection, [min(id, MAX_LANDMARK_ID)])
    landmarks = landmark_queries.get_landmarks_by_id(connection, current_ids.values())
    landmark = next(iter(landmarks.values()), None)
    if landmark is None or (within and landmark.destination != within.slug):
        if within:
            abort_translated(
                404, "There is no landmark %(id)s in %(within)s.", id=id, within=within.name
            )
        abort_translated(404, "There is no landmark %(id)s.", id=id)
    return landmark


def _split_values(name: str) -> list[str]:
    """Return the distinct values of parameter `name`, given as `a=1,2` or as `a=1&a=2`."""
    values = ",".join(request.args.getlist(name)).split(",")
    return list(dict.fromkeys(filter(None, map(str.strip, values))))


def _convert_to_int(name: str, text: str, minimum: int, maximum: int) -> int:
    is_integer = text.isascii() and text.isdigit() and len(text) <= MAX_INTEGER_DIGITS
    if not (is_integer and minimum <= int(text) <= maximum):
        if maximum == MAX_LANDMARK_ID:
            abort_translated(
                400, "“%(name)s” takes landmark ids, not “%(text)s”.", name=name, text=text[:40]
            )
        abort_translated(
            400,
            "“%(name)s” takes an integer from %(minimum)s to %(maximum)s, not “%(text)s”.",
            name=name,
            minimum=minimum,
            maximum=maximum,
            text=text[:40],
        )
    return int(text)


def _validate_choice[T: str](name: str, value: str, choices: Collection[T]) -> T:
    if value not in choices:
        abort_translated(
            400, "“%(name)s” must be one of %(choices)s.", name=name, choices=", ".join(choices)
        )
    return cast(T, value)


def _redirect_to_current_slug(old_slug: str, current_slug: str) -> NoReturn:
    path_arguments: dict[str, Any] = {
        name: current_slug if value == old_slug else value
        for name, value in (request.view_args or {}).items()
    }
    path = url_for(request.endpoint or "", **path_arguments)
    query = request.query_string.decode(errors="replace")
    abort(redirect(f"{path}?{query}" if query else path))
