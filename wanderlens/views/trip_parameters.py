"""The query parameters of a trip. Its canonical query is the permanent address of a plan."""

import datetime
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self, cast, get_args

from flask import request
from flask_babel import gettext

from pipeline.itinerary.multiday.config import Pace
from pipeline.itinerary.multiday.editing import TripEdit, TripEditAction
from pipeline.itinerary.multiday.models import (
    MAX_DAY_HOURS,
    MAX_DAYS,
    MAX_STOPS_PER_DAY,
    MIN_DAY_HOURS,
    Routes,
    TripRequest,
)
from pipeline.routing.travel_costs import TravelMode
from wanderlens.store.destination_queries import Destination
from wanderlens.store.landmark_queries import Landmark
from wanderlens.views import query_parameters
from wanderlens.views.errors import abort_translated
from wanderlens.views.visitor_selections import VisitorSelections, load_current_landmarks

DAY_SEPARATOR = "_"
"""Separates the days of the `plan` parameter. Unlike | or ; it survives in a text message."""
MIN_DATE, MAX_DATE = datetime.date(2000, 1, 1), datetime.date(2099, 12, 31)
PLAN_PATTERN = re.compile(r"(?:[0-9]{1,15}(?![0-9])|[,_])*")
EDIT_PATTERN = re.compile(
    rf"({'|'.join(get_args(TripEditAction.__value__))}),([0-9]{{1,15}})(?:,([0-9]{{1,2}}))?"
)


@dataclass(frozen=True)
class Point:
    """A base that is not a sight."""

    lat: float
    lon: float


@dataclass(frozen=True)
class TripParameters:
    """The parsed query string. None stands for a default that depends on the destination."""

    day_count: int | None
    first_date: datetime.date | None
    start_minute: int
    hours: float
    base: Landmark | Point | None
    mode: TravelMode | None
    pace: Pace
    selections: VisitorSelections
    routes: Routes | None
    """The stops of an existing plan, which override `day_count`."""
    edit: TripEdit | None

    @classmethod
    def from_request(cls, destination: Destination) -> Self:
        """Parse the current request, and abort with status 400 on an invalid value."""
        routes = _parse_routes(destination)
        day_count = query_parameters.parse_optional_int("days", 1, MAX_DAYS)
        hours = query_parameters.parse_optional_float("hours", MIN_DAY_HOURS, MAX_DAY_HOURS)
        mode = query_parameters.parse_choice("mode", get_args(TravelMode.__value__), "")
        pace = query_parameters.parse_choice("pace", get_args(Pace.__value__), TripRequest.pace)
        start_minute = _parse_value("start_time", _convert_time, gettext("a time such as 09:00"))
        return cls(
            day_count=len(routes) if routes else day_count,
            first_date=_parse_value(
                "date",
                _convert_date,
                gettext(
                    "a date from %(first)s to %(last)s, as YYYY-MM-DD",
                    first=MIN_DATE,
                    last=MAX_DATE,
                ),
            ),
            start_minute=TripRequest.start_minute if start_minute is None else start_minute,
            hours=hours or TripRequest.hours,
            base=_parse_base(destination),
            mode=cast(TravelMode, mode) or None,
            pace=cast(Pace, pace),
            selections=VisitorSelections.from_request(),
            routes=routes,
            edit=_parse_edit(destination, routes),
        )


def _parse_value[T](name: str, convert: Callable[[str], T], expected: str) -> T | None:
    text = request.args.get(name, "").strip()
    try:
        return convert(text) if text else None
    except ValueError:
        abort_translated(
            400,
            "“%(name)s” takes %(expected)s, not “%(text)s”.",
            name=name,
            expected=expected,
            text=text[:40],
        )


def _convert_date(text: str) -> datetime.date:
    date = datetime.date.fromisoformat(text)
    if not MIN_DATE <= date <= MAX_DATE:
        raise ValueError(text)
    return date


def _convert_time(text: str) -> int:
    time = datetime.time.strptime(text, "%H:%M")
    return time.hour * 60 + time.minute


def _convert_point(text: str) -> Point:
    lat, lon = map(float, text.split(","))
    if not (abs(lat) <= 90 and abs(lon) <= 180):
        raise ValueError(text)
    return Point(lat, lon)


def _parse_base(destination: Destination) -> Landmark | Point | None:
    if request.args.get("base", "").isdecimal():
        landmark_id = query_parameters.parse_int("base", 0, 0, query_parameters.MAX_LANDMARK_ID)
        return query_parameters.get_landmark_or_404(landmark_id, within=destination)
    return _parse_value("base", _convert_point, gettext("a landmark id or LAT,LON"))


def _parse_routes(destination: Destination) -> Routes | None:
    """Parse `plan`. Landmarks that a later build removed or merged are dropped."""
    text = request.args.get("plan")
    if not text:
        return None
    days = [day.split(",") for day in text.split(DAY_SEPARATOR)]
    if len(days) > MAX_DAYS or max(map(len, days)) > MAX_STOPS_PER_DAY:
        abort_translated(
            400,
            "“plan” takes at most %(max_days)s days of %(max_stops_per_day)s stops.",
            max_days=MAX_DAYS,
            max_stops_per_day=MAX_STOPS_PER_DAY,
        )
    if not PLAN_PATTERN.fullmatch(text):
        abort_translated(
            400,
            "“plan” takes landmark ids, with “%(day_separator)s” between days.",
            day_separator=DAY_SEPARATOR,
        )
    routes: list[tuple[int, ...]] = []
    for day in days:
        earlier_ranks = {rank for route in routes for rank in route}
        ranks = _load_ranks(destination, [int(value) for value in day if value])
        routes.append(tuple(rank for rank in ranks if rank not in earlier_ranks))
    return tuple(routes)


def _parse_edit(destination: Destination, routes: Routes | None) -> TripEdit | None:
    text = ",".join(request.args.getlist("edit"))
    if not text:
        return None
    match = EDIT_PATTERN.fullmatch(text)
    if not match or not routes or not 1 <= (day := int(match[3] or 1)) <= len(routes):
        abort_translated(400, "“edit” requires “plan”, and takes ACTION,ID or insert,ID,DAY.")
    ranks = _load_ranks(destination, [int(match[2])])
    if not ranks:
        abort_translated(
            400,
            "There is no sight %(id)s in %(destination)s.",
            id=match[2],
            destination=destination.name,
        )
    return TripEdit(cast(TripEditAction, match[1]), ranks[0], day - 1)


def _load_ranks(destination: Destination, landmark_ids: list[int]) -> list[int]:
    sights_by_id = load_current_landmarks(landmark_ids)
    sights = filter(None, map(sights_by_id.get, landmark_ids))
    return [*dict.fromkeys(sight.rank for sight in sights if sight.destination == destination.slug)]
