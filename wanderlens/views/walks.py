"""The walk planner's page, and its GPX and KML downloads."""

from dataclasses import dataclass, replace
from typing import Self

from flask import Blueprint, Response, render_template, request
from flask_babel import gettext

from pipeline.core.errors import UserError
from pipeline.itinerary import MAX_HOURS, MAX_STOPS, Stop, Walk, WalkPlanner
from pipeline.itinerary.multiday.sight_table import SightTable
from wanderlens.services import export_formats
from wanderlens.store import landmark_queries
from wanderlens.store.destination_queries import Destination
from wanderlens.store.landmark_queries import Landmark
from wanderlens.views import map_config, query_parameters
from wanderlens.views.context import get_collection, get_guide_connection, needs_osm_credit
from wanderlens.views.downloads import send_attachment
from wanderlens.views.errors import translate_error
from wanderlens.views.localized_names import format_landmark_name
from wanderlens.views.model_cache import load_model
from wanderlens.views.travel import DestinationTravel
from wanderlens.views.visitor_selections import VisitorSelections

blueprint = Blueprint("walks", __name__, url_prefix="/destinations/<slug>")

MAX_ENDPOINT_OPTIONS = 150
MIN_HOURS = 0.25
DEFAULT_HOURS = 3
ROUND_TRIP_END = "start"
"""The value of the `end` parameter that requests a round trip."""


@dataclass(frozen=True)
class ResolvedWalk:
    """A `Walk` with its landmark ranks resolved to records."""

    walk: Walk
    stops: list[tuple[Stop, Landmark]]
    omitted_landmarks: list[Landmark]
    travel: DestinationTravel

    @property
    def paths(self) -> list[export_formats.LegPath]:
        return self.travel.list_paths(stop.leg for stop in self.walk.stops)


@dataclass(frozen=True)
class ItineraryDay:
    """The day of a "Plan day 2" link from before the trip planner. Such links remain valid."""

    number: int
    earlier_stops: list[Landmark]

    @classmethod
    def from_request(cls) -> Self:
        """Parse the `day` and `done` query parameters."""
        landmark_ids = query_parameters.parse_landmark_ids("done")
        landmarks = landmark_queries.get_landmarks_by_id(get_guide_connection(), landmark_ids)
        number = query_parameters.parse_int("day", 1, 1, query_parameters.MAX_ID_COUNT)
        return cls(number, list(landmarks.values()))

    @property
    def query(self) -> dict[str, str]:
        """The query parameters that encode this day; empty for the first."""
        landmark_ids = sorted({landmark.id for landmark in self.earlier_stops})
        if not landmark_ids:
            return {}
        return {"day": str(self.number), "done": ",".join(map(str, landmark_ids))}


@blueprint.get("/walk")
def show_walk(slug: str) -> tuple[str, int]:
    destination = query_parameters.get_destination_or_404(slug)
    selections, day = VisitorSelections.from_request(), ItineraryDay.from_request()
    day_selections = selections.mark_as_seen(day.earlier_stops)
    start, end = resolve_endpoints(destination, day_selections)
    plan, error_message = None, None
    try:
        plan = plan_requested_walk(destination, day_selections)
    except UserError as error:
        error_message = translate_error(error)
    stop_count, hours = parse_walk_length()
    page = render_template(
        "walk.html",
        destination=destination,
        selections=selections,
        endpoint_options=_list_endpoint_options(slug, [start, end, *selections.liked]),
        start=start,
        end=end,
        stop_count=stop_count,
        hours=hours,
        plan=plan,
        error_message=error_message,
        day=day,
        sights=load_model(SightTable, slug, "sight_table"),
        map_config=_create_walk_map(destination, start, plan),
    )
    # Without query parameters, an infeasible walk is not a client error.
    return page, 400 if error_message and request.args else 200


@blueprint.get("/walk.<any(gpx, kml):file_format>")
def download_walk(slug: str, file_format: str) -> Response:
    destination, day = query_parameters.get_destination_or_404(slug), ItineraryDay.from_request()
    selections = VisitorSelections.from_request().mark_as_seen(day.earlier_stops)
    plan = plan_requested_walk(destination, selections)
    waypoints = [
        export_formats.Waypoint(
            f"{number}. {format_landmark_name(landmark)}",
            landmark.lat,
            landmark.lon,
            gettext("Typical stay: %(minutes)s min", minutes=stop.stay_minutes),
        )
        for number, (stop, landmark) in enumerate(plan.stops, start=1)
    ]
    title, file_stem = (
        gettext("A walk in %(destination)s", destination=destination.name),
        f"{slug}-walk",
    )
    if day.query:  # Give each day's file a distinct name.
        title += ", " + gettext("day %(number)s", number=day.number)
        file_stem += f"-day-{day.number}"
    title = export_formats.format_export_title(title, get_collection().simulated)
    routes = [export_formats.Route(title, waypoints, plan.paths)]
    chunks = export_formats.generate_route_file(file_format, title, routes, needs_osm_credit())
    return send_attachment(chunks, f"{file_stem}.{file_format}")


def plan_requested_walk(destination: Destination, selections: VisitorSelections) -> ResolvedWalk:
    """Plan the walk in `destination` that the query parameters and `selections` describe."""
    start, end = resolve_endpoints(destination, selections)
    stop_count, hours = parse_walk_length()
    liked_ranks, seen_ranks = _get_open_ranks(selections, destination)
    travel = DestinationTravel.load(destination)
    walk = load_model(WalkPlanner, destination.slug, "walk_planner").plan_walk(
        start.rank,
        end.rank if end else None,
        stop_count,
        hours,
        liked_ranks,
        seen_ranks,
        travel.costs,
    )
    landmarks = landmark_queries.get_landmarks_by_rank(
        get_guide_connection(), destination.slug, [*walk.landmark_ranks, *walk.omitted_ranks]
    )
    return ResolvedWalk(
        walk,
        stops=[(stop, landmarks[stop.landmark_rank]) for stop in walk.stops],
        omitted_landmarks=[landmarks[rank] for rank in walk.omitted_ranks],
        travel=travel,
    )


def resolve_endpoints(
    destination: Destination, selections: VisitorSelections
) -> tuple[Landmark, Landmark | None]:
    """Return the landmarks of the `start` and `end` query parameters, with a default start."""
    if destination.sight_count == 0:
        raise UserError(
            gettext(
                "%(destination)s has no landmarks to walk between yet.",
                destination=destination.name,
            )
        )
    start = _parse_endpoint("start", destination) or _choose_default_start(destination, selections)
    if request.args.get("end") == ROUND_TRIP_END:
        return start, start
    return start, _parse_endpoint("end", destination)


def parse_walk_length() -> tuple[int | None, float | None]:
    """Return the `stops` and `hours` query parameters, or `DEFAULT_HOURS` if both are absent."""
    stop_count = query_parameters.parse_optional_int("stops", 2, MAX_STOPS)
    hours = query_parameters.parse_optional_float("hours", MIN_HOURS, MAX_HOURS)
    return stop_count, hours or (None if stop_count else DEFAULT_HOURS)


def _parse_endpoint(name: str, destination: Destination) -> Landmark | None:
    landmark_id = query_parameters.parse_optional_int(name, 0, query_parameters.MAX_LANDMARK_ID)
    if landmark_id is None:
        return None
    landmark = query_parameters.get_landmark_or_404(landmark_id, within=destination)
    if landmark.is_sight:
        return landmark
    db = get_guide_connection()
    if landmark.parent_id:
        return landmark_queries.get_landmarks_by_id(db, [landmark.parent_id])[landmark.parent_id]
    [(nearest_sight, _)] = landmark_queries.find_nearest_sights(db, landmark, limit=1)
    return nearest_sight


def _get_open_ranks(
    selections: VisitorSelections, destination: Destination
) -> tuple[list[int], list[int]]:
    """Return the liked and the seen ranks in `destination`, without the likes that are closed."""
    liked = [landmark for landmark in selections.liked if not landmark.is_closed]
    return replace(selections, liked=liked).get_ranks(destination.slug)


def _choose_default_start(destination: Destination, selections: VisitorSelections) -> Landmark:
    """Return the top-ranked liked landmark, preferably unseen, or else the top unseen one."""
    liked_ranks, seen_ranks = map(set, _get_open_ranks(selections, destination))
    unseen_ranks = (rank for rank in range(destination.sight_count) if rank not in seen_ranks)
    rank = min(liked_ranks - seen_ranks or liked_ranks, default=next(unseen_ranks, 0))
    db = get_guide_connection()
    return landmark_queries.get_landmarks_by_rank(db, destination.slug, [rank])[rank]


def _list_endpoint_options(slug: str, extra_landmarks: list[Landmark | None]) -> list[Landmark]:
    """Return the top landmarks of `slug` and its `extra_landmarks`, sorted by rank."""
    options = landmark_queries.list_ranked_sights(
        get_guide_connection(), slug, MAX_ENDPOINT_OPTIONS
    )
    options += [
        landmark for landmark in extra_landmarks if landmark and landmark.destination == slug
    ]
    options_by_id = {landmark.id: landmark for landmark in options}
    return sorted(options_by_id.values(), key=lambda landmark: landmark.rank)


def _create_walk_map(
    destination: Destination, start: Landmark, plan: ResolvedWalk | None
) -> map_config.MapConfig:
    stops = [landmark for _, landmark in plan.stops] if plan else [start]
    return map_config.create_destination_map(
        destination,
        map_config.compute_bounds(stops, margin_m=100),
        marker_layer_url=None,
        markers=map_config.create_numbered_markers(stops),
        paths=plan.paths if plan else [],
    )
