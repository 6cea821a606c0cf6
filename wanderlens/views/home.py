"""The home page and the About page."""

from flask import Blueprint, render_template, url_for

from pipeline.core.geo import compute_distance_m
from pipeline.text.themes import THEME_LABELS
from wanderlens.store import destination_queries, landmark_queries, theme_queries
from wanderlens.store.destination_queries import Destination
from wanderlens.views.context import get_guide_connection
from wanderlens.views.map_config import (
    compute_destination_bounds,
    create_overview_map,
    create_world_map,
)
from wanderlens.views.photos import load_cover_photos

blueprint = Blueprint("home", __name__)

MAX_FEATURED_DESTINATIONS = 10
MAX_FEATURED_SIGHTS = 6
MAX_DESTINATIONS_IN_VIEWPORT = 100
MAX_SIGHTS_IN_VIEWPORT = 20
MIN_MAIN_DESTINATION_SHARE = 0.6
"""Of all photographer counts. The rest are its suburbs and day trips."""
MAX_DAY_TRIP_DISTANCE_M = 100_000


@blueprint.get("/")
def show_home() -> str:
    """Show a map of the covered region, the largest complete guides and the themes in use."""
    connection = get_guide_connection()
    destinations = destination_queries.list_featured_destinations(
        connection, MAX_FEATURED_DESTINATIONS
    )
    largest = destination_queries.list_largest_destinations(
        connection, MAX_DESTINATIONS_IN_VIEWPORT
    )
    main_destination = _find_main_destination(largest)
    if main_destination:
        sights = landmark_queries.list_ranked_sights(
            connection, main_destination.slug, MAX_SIGHTS_IN_VIEWPORT
        )
        map_config = create_overview_map(main_destination, sights)
    else:
        sights, marker_layer_url = [], url_for("map_data.list_destination_markers")
        map_config = create_world_map(
            compute_destination_bounds(largest), marker_layer_url=marker_layer_url
        )
    sights = sights[:MAX_FEATURED_SIGHTS]
    cover_keys = [sight.cover_photo_key for sight in sights]
    cover_keys += [destination.cover_photo_key for destination in destinations]
    return render_template(
        "home.html",
        main_destination=main_destination,
        sights=sights,
        destinations=destinations,
        destination_count=len(largest),
        covers=load_cover_photos(cover_keys),
        themes=[theme for theme in THEME_LABELS if theme_queries.has_theme(connection, theme)],
        map_config=map_config,
    )


@blueprint.get("/about")
def show_about() -> str:
    """Show the methods, the privacy notice and the credits."""
    return render_template("about.html")


def _find_main_destination(largest: list[Destination]) -> Destination | None:
    """Return the first of `largest` if the site is a guide to it and its surroundings."""
    if not largest or not (first := largest[0]).sight_count:
        return None
    lats, lons = [each.lat for each in largest], [each.lon for each in largest]
    is_local = compute_distance_m(first.lat, first.lon, lats, lons).max() <= MAX_DAY_TRIP_DISTANCE_M
    share = first.photographer_count / sum(each.photographer_count for each in largest)
    return first if is_local and share >= MIN_MAIN_DESTINATION_SHARE else None
