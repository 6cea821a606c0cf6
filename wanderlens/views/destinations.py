"""The list of destinations and the guide page of one destination."""

import json

from flask import Blueprint, render_template

from pipeline import gazetteer
from pipeline.text.themes import THEME_LABELS
from wanderlens.store import (
    destination_queries,
    landmark_queries,
    search_index,
    similarity,
    theme_queries,
)
from wanderlens.store.artifacts import read_artifact
from wanderlens.views.context import get_guide_connection
from wanderlens.views.errors import abort_translated
from wanderlens.views.map_config import (
    TOWN_RADIUS_M,
    compute_destination_bounds,
    create_destination_marker,
    create_guide_map,
    create_town_map,
    create_world_map,
)
from wanderlens.views.photos import load_cover_photos, load_credited_photos
from wanderlens.views.query_parameters import (
    DEFAULT_SIMILARITY_SYSTEM,
    MAX_GEONAMEID,
    get_destination_or_404,
    parse_choice,
    parse_flag,
    parse_optional_int,
    parse_page_number,
)

blueprint = Blueprint("destinations", __name__, url_prefix="/destinations")

DESTINATIONS_PER_PAGE = 30
LANDMARKS_PER_PAGE = 20
MAX_LANDMARK_COVERS = 13
"""What the gallery and the similar destinations leave of `MAX_PHOTOS_PER_PAGE`."""


@blueprint.get("")
def list_destinations() -> str:
    """Show one page of the destinations that match the `theme` and `month` parameters."""
    theme = parse_choice("theme", THEME_LABELS, default="")
    month = parse_optional_int("month", 1, 12)
    page = parse_page_number()
    connection = get_guide_connection()
    offset = (page - 1) * DESTINATIONS_PER_PAGE
    # One extra row reveals whether there is a next page.
    rows = theme_queries.list_destinations_for_theme(
        connection, theme, month, DESTINATIONS_PER_PAGE + 1, offset
    )
    page_rows = rows[:DESTINATIONS_PER_PAGE]
    slugs = [row["slug"] for row in page_rows]
    destinations_by_slug = destination_queries.get_destinations_by_slug(connection, slugs)
    destinations = [destinations_by_slug[slug] for slug in slugs]
    return render_template(
        "destinations.html",
        matches=list(zip(destinations, page_rows, strict=True)),
        covers=load_cover_photos(destination.cover_photo_key for destination in destinations),
        theme=theme,
        month=month,
        page=page,
        has_next_page=len(rows) > len(page_rows),
        map_config=create_world_map(
            compute_destination_bounds(destinations),
            markers=[create_destination_marker(destination) for destination in destinations],
        ),
    )


@blueprint.get("/<slug>")
def show_destination(slug: str) -> str:
    """Show the guide to destination `slug`, with one page of its sights or those near `town`."""
    destination = get_destination_or_404(slug)
    theme = parse_choice("theme", THEME_LABELS, default="")
    page = parse_page_number()
    abroad = parse_flag("abroad")
    connection = get_guide_connection()
    offset = (page - 1) * LANDMARKS_PER_PAGE
    geonameid = parse_optional_int("town", 1, MAX_GEONAMEID)
    if geonameid and not search_index.is_town_covered(connection, slug, geonameid):
        geonameid = None  # A later build may have moved the town to another guide.
    town = gazetteer.get_town_by_geonameid(geonameid) if geonameid else None
    if town:
        ranked_landmarks = landmark_queries.list_sights_near(
            connection, slug, town.lat, town.lon, TOWN_RADIUS_M, LANDMARKS_PER_PAGE
        )
    else:
        ranked_landmarks = landmark_queries.list_ranked_sights(
            connection, slug, LANDMARKS_PER_PAGE + 1, offset, theme
        )
    if page > 1 and not ranked_landmarks:
        abort_translated(404, "The list has no such page.")
    landmarks = ranked_landmarks[:LANDMARKS_PER_PAGE]
    overview = json.loads(read_artifact(connection, slug, "page"))
    matches = similarity.list_similar_destinations(
        connection, slug, DEFAULT_SIMILARITY_SYSTEM, abroad
    )
    similar_by_slug = destination_queries.get_destinations_by_slug(
        connection, [match.slug for match in matches]
    )
    cover_keys = [landmark.cover_photo_key for landmark in landmarks[:MAX_LANDMARK_COVERS]]
    cover_keys += [similar.cover_photo_key for similar in similar_by_slug.values()]
    return render_template(
        "destination.html",
        destination=destination,
        town=town,
        overview=overview,
        landmarks=landmarks,
        themes=theme_queries.count_sights_by_theme(connection, slug),
        theme=theme,
        page=page,
        has_next_page=len(ranked_landmarks) > len(landmarks),
        gallery=list(load_credited_photos(overview["gallery"]).values()),
        covers=load_cover_photos(cover_keys),
        similar_destinations=[
            (similar_by_slug[match.slug], match.shared_tags) for match in matches
        ],
        abroad=abroad,
        has_insufficient_data=similarity.has_insufficient_data(connection, slug),
        map_config=create_town_map(destination, town)
        if town
        else create_guide_map(destination, landmarks, theme),
    )
