"""The trip planner's page, and its GPX, KML and iCalendar downloads."""

import datetime
from collections.abc import Callable, Iterator
from functools import partial

from flask import Blueprint, Response, get_template_attribute, render_template, url_for

from pipeline.itinerary.multiday import models
from pipeline.itinerary.multiday.models import TripDay
from wanderlens.services import export_formats
from wanderlens.services.calendar_export import CalendarEvent, generate_calendar
from wanderlens.store import landmark_queries
from wanderlens.store.destination_queries import Destination
from wanderlens.store.landmark_queries import Landmark
from wanderlens.views import map_config, query_parameters, trip_parameters
from wanderlens.views.context import get_collection, get_guide_connection, needs_osm_credit
from wanderlens.views.downloads import send_attachment
from wanderlens.views.errors import abort_translated
from wanderlens.views.localized_names import format_landmark_name
from wanderlens.views.trip_planning import ResolvedTrip, plan_requested_trip
from wanderlens.views.trip_sketch import create_sketch

blueprint = Blueprint("trips", __name__, url_prefix="/destinations/<slug>")

MAX_SIGHT_OPTIONS = 200
MAP_MARGIN_M = 100
BASE_SYMBOL = "⌂"


@blueprint.get("/trip")
def show_trip(slug: str) -> str:
    """Show a trip in destination `slug`; `day` limits the screen to one of its days."""
    destination = query_parameters.get_destination_or_404(slug)
    trip = plan_requested_trip(destination)
    days = trip.plan.days
    shown_day = query_parameters.parse_int("day", 0, 0, len(days))
    options = landmark_queries.list_ranked_sights(get_guide_connection(), slug, MAX_SIGHT_OPTIONS)
    options += trip.landmarks.values()
    if isinstance(trip.base, Landmark):
        options.append(trip.base)
    return render_template(
        "trip.html",
        destination=destination,
        trip=trip,
        shown_day=shown_day,
        sight_options=list({option.id: option for option in options}.values()),
        limits={
            "days": models.MAX_DAYS,
            "hours": (models.MIN_DAY_HOURS, models.MAX_DAY_HOURS),
            "date": (trip_parameters.MIN_DATE, trip_parameters.MAX_DATE),
        },
        create_sketch=partial(create_sketch, trip),
        map_config=_create_trip_map(
            destination, trip, (days[shown_day - 1],) if shown_day else days
        ),
    )


@blueprint.get("/trip.<any(gpx, kml, ics):file_format>")
def download_trip(slug: str, file_format: str) -> Response:
    """Send a trip in destination `slug` as a file in `file_format`."""
    destination = query_parameters.get_destination_or_404(slug)
    trip = plan_requested_trip(destination)
    title = _render_text("format_trip_title")(destination)
    title = export_formats.format_export_title(title, get_collection().simulated)
    if file_format == "ics":
        if not trip.request.first_date:
            abort_translated(400, "A calendar needs the trip’s first day; choose a “date”.")
        chunks = generate_calendar(title, _generate_events(trip), destination.timezone)
    else:
        routes = [
            _create_route(trip, day, number)
            for number, day in enumerate(trip.plan.days, start=1)
            if day.stops
        ]
        chunks = export_formats.generate_route_file(file_format, title, routes, needs_osm_credit())
    return send_attachment(chunks, f"{slug}-trip.{file_format}")


def _render_text(macro_name: str) -> Callable[..., str]:
    """Return a function that renders the macro `macro_name` of the downloads as plain text."""
    macro = get_template_attribute("parts/trip_text.html", macro_name)
    return lambda *arguments: str(macro(*arguments).striptags())


def _create_route(trip: ResolvedTrip, day: TripDay, number: int) -> export_formats.Route:
    format_note, stop_numbers = _render_text("format_stop_note"), trip.stop_numbers
    waypoints = []
    for stop in day.stops:
        landmark = trip.landmarks[stop.landmark_rank]
        name = f"{stop_numbers[landmark.rank]}. {format_landmark_name(landmark)}"
        note = format_note(trip, stop)
        waypoints.append(export_formats.Waypoint(name, landmark.lat, landmark.lon, note))
    title = _render_text("format_day_title")(day, number)
    return export_formats.Route(title, waypoints, trip.travel.list_paths(day.legs))


def _generate_events(trip: ResolvedTrip) -> Iterator[CalendarEvent]:
    format_note, is_simulated = _render_text("format_stop_note"), get_collection().simulated
    for day in trip.plan.days:
        assert day.date
        midnight = datetime.datetime.combine(day.date, datetime.time())
        for stop in day.stops:
            landmark = trip.landmarks[stop.landmark_rank]
            name = export_formats.format_export_title(format_landmark_name(landmark), is_simulated)
            note = format_note(trip, stop)
            if needs_osm_credit():
                note += f"\n{export_formats.OSM_NOTICE}"
            yield CalendarEvent(
                export_formats.Waypoint(name, landmark.lat, landmark.lon, note),
                start=midnight + datetime.timedelta(minutes=stop.start_minute),
                end=midnight + datetime.timedelta(minutes=stop.end_minute),
                url=url_for(
                    "landmarks.show_landmark",
                    slug=landmark.destination,
                    id=landmark.id,
                    _external=True,
                ),
            )


def _create_trip_map(
    destination: Destination, trip: ResolvedTrip, days: tuple[TripDay, ...]
) -> map_config.MapConfig:
    stops = [trip.landmarks[stop.landmark_rank] for day in days for stop in day.stops]
    local_stops = [trip.landmarks[stop.landmark_rank] for day in days for stop in day.local_stops]
    base, numbers = trip.base, trip.stop_numbers
    markers = [map_config.create_landmark_marker(stop, stop=numbers[stop.rank]) for stop in stops]
    if base not in stops:
        markers.append({"id": "base", "lat": base.lat, "lon": base.lon, "stop": BASE_SYMBOL})
    return map_config.create_destination_map(
        destination,
        map_config.compute_bounds([base, *local_stops], MAP_MARGIN_M),
        marker_layer_url=None,
        markers=markers,
        paths=trip.travel.list_paths(leg for day in days for leg in day.legs),
    )
