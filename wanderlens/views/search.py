"""The search results page, and the page of a gazetteer place that has no guide."""

from flask import Blueprint, redirect, render_template, url_for
from werkzeug import Response

from pipeline.text.normalization import normalize_text
from wanderlens.services.search import ResultKind, SearchResult, search_guide
from wanderlens.store import destination_queries, search_index
from wanderlens.views.context import get_guide_connection
from wanderlens.views.map_config import compute_bounds, create_destination_marker, create_world_map
from wanderlens.views.query_parameters import get_town_or_404, parse_search_query

blueprint = Blueprint("search", __name__)

MAX_RESULTS = 100
MAX_NEAREST_DESTINATIONS = 5
MAX_DESTINATIONS_IN_VIEWPORT = 3
MAP_MARGIN_M = 400_000


@blueprint.get("/search")
def show_results() -> str:
    """Show the destinations, landmarks, tags and towns that match the `q` parameter."""
    query = parse_search_query()
    results = search_guide(get_guide_connection(), query, MAX_RESULTS)
    # The sections are in the order of their best result. Towns without a guide have their own.
    sections: dict[str, list[tuple[SearchResult, str]]] = {}
    for result in results:
        section = ResultKind.DESTINATION if result.town and result.destination else result.kind
        sections.setdefault(section, []).append((result, build_result_url(result)))
    exact_kinds = [result.kind for result in results if result.is_exact]
    homonym_count = exact_kinds.count(ResultKind.DESTINATION) + exact_kinds.count(ResultKind.TOWN)
    return render_template(
        "search.html", query=query, sections=sections, is_ambiguous=homonym_count > 1
    )


@blueprint.get("/places/<int:geonameid>")
def show_place(geonameid: int) -> str | Response:
    """Show place `geonameid` with the nearest destinations, or redirect to a guide that has it."""
    place = get_town_or_404(geonameid)
    connection = get_guide_connection()
    if matches := destination_queries.get_destinations_by_geonameid(connection, [geonameid]):
        return redirect(url_for("destinations.show_destination", slug=matches[geonameid].slug))
    if slugs := search_index.find_covering_destinations(connection, [geonameid]):
        url = url_for("destinations.show_destination", slug=slugs[geonameid], town=geonameid)
        return redirect(url)
    nearest_destinations = destination_queries.find_nearest_destinations(
        connection, place.lat, place.lon, MAX_NEAREST_DESTINATIONS
    )
    destinations = [destination for destination, _ in nearest_destinations]
    marker = {"id": "here", "name": place.name, "lat": place.lat, "lon": place.lon, "stop": "★"}
    return render_template(
        "place.html",
        place=place,
        nearest_destinations=nearest_destinations,
        map_config=create_world_map(
            compute_bounds([place, *destinations[:MAX_DESTINATIONS_IN_VIEWPORT]], MAP_MARGIN_M),
            markers=[marker, *map(create_destination_marker, destinations)],
        ),
    )


def build_result_url(result: SearchResult) -> str:
    """Return the URL of the page that `result` opens."""
    if landmark := result.landmark:
        return url_for("landmarks.show_landmark", slug=landmark.destination, id=landmark.id)
    if result.destination:
        geonameid = result.town.geonameid if result.town else None
        return url_for(
            "destinations.show_destination", slug=result.destination.slug, town=geonameid
        )
    if result.town:
        return url_for("search.show_place", geonameid=result.town.geonameid)
    return url_for("tags.show_tag", tag=normalize_text(result.name))
