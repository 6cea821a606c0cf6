"""Pages that compare the similarity systems, or two destinations."""

from flask import Blueprint, render_template

from wanderlens.services.similarity import compare_destination_pair
from wanderlens.store import landmark_queries, similarity
from wanderlens.views.context import get_guide_connection
from wanderlens.views.map_config import create_overview_map
from wanderlens.views.query_parameters import (
    get_destination_or_404,
    parse_flag,
    parse_similarity_system,
)
from wanderlens.views.recommendations import pair_landmarks_by_theme

blueprint = Blueprint("similar", __name__)

MAX_COMPARED_LANDMARKS = 12


@blueprint.get("/destinations/<slug>/similar")
def compare_systems(slug: str) -> str:
    """Show the destinations that each system ranks as most similar to `slug`."""
    destination = get_destination_or_404(slug)
    abroad = parse_flag("abroad")
    connection = get_guide_connection()
    return render_template(
        "systems.html",
        destination=destination,
        abroad=abroad,
        similar_by_system={
            system: similarity.list_similar_destinations(connection, slug, system, abroad)
            for system in similarity.SYSTEMS
        },
        has_insufficient_data=similarity.has_insufficient_data(connection, slug),
    )


@blueprint.get("/compare/<slug>/<other>")
def compare_destinations(slug: str, other: str) -> str:
    """Show the shared and the distinctive tags and landmarks of destinations `slug` and `other`."""
    destinations = get_destination_or_404(slug), get_destination_or_404(other)
    system = parse_similarity_system()
    connection = get_guide_connection()
    top_landmarks = [
        landmark_queries.list_ranked_sights(connection, destination.slug, MAX_COMPARED_LANDMARKS)
        for destination in destinations
    ]
    return render_template(
        "compare.html",
        destinations=destinations,
        system=system,
        comparison=compare_destination_pair(connection, slug, other, system),
        top_landmarks=top_landmarks,
        landmark_pairs=pair_landmarks_by_theme(*top_landmarks),
        map_configs=list(map(create_overview_map, destinations, top_landmarks, strict=True)),
    )
