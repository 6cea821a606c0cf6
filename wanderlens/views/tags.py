"""The page of one tag: the destinations and landmarks where it is used."""

from collections.abc import Sequence

from flask import Blueprint, render_template, request

from pipeline.text.concepts import load_concepts_by_key, load_concepts_by_place_type
from pipeline.text.normalization import normalize_text
from wanderlens.services.similarity import find_related_tags
from wanderlens.store import destination_queries, landmark_queries, tag_pages
from wanderlens.store.landmark_queries import Landmark
from wanderlens.views.context import get_guide_connection
from wanderlens.views.errors import abort_translated
from wanderlens.views.map_config import (
    compute_destination_bounds,
    create_destination_marker,
    create_world_map,
)

blueprint = Blueprint("tags", __name__)

MAX_LANDMARKS = 12
MAX_COMPARED_DESTINATIONS = 2
MAX_TYPED_DESTINATIONS = 4
MAX_TYPED_SIGHTS_PER_DESTINATION = 2
MAX_RELATED_TAGS = 20


@blueprint.get("/tags/<path:tag>")
def show_tag(tag: str) -> str:
    """Show where `tag` is used, ignoring its case and accents, and including its translations.

    The destinations in the `in` parameter are listed even if others have more photographers.
    """
    connection = get_guide_connection()
    key = normalize_text(tag)
    concept = load_concepts_by_key().get(key)
    requested_slugs = request.args.getlist("in")[:MAX_COMPARED_DESTINATIONS]
    counts = tag_pages.count_photographers_by_destination(connection, key, concept, requested_slugs)
    compared_slugs = [slug for slug in dict.fromkeys(requested_slugs) if slug in counts]
    landmarks = _list_landmarks(key, concept, compared_slugs or list(counts))
    slugs = [*counts, *(landmark.destination for landmark in landmarks)]
    if not slugs:
        abort_translated(404, "No place here is known for “%(tag)s”.", tag=tag)
    destinations = destination_queries.get_destinations_by_slug(connection, slugs)
    top_destinations = [(destinations[slug], count) for slug, count in counts.items()]
    label = tag_pages.get_tag_label(connection, key) or concept or tag
    return render_template(
        "tag.html",
        label=concept if concept and normalize_text(concept) == key else label,
        concept=concept,
        compared_destinations=[(destinations[slug], counts[slug]) for slug in compared_slugs],
        top_destinations=top_destinations,
        landmarks=[(landmark, destinations[landmark.destination]) for landmark in landmarks],
        related_tags=find_related_tags(connection, key, MAX_RELATED_TAGS),
        map_config=create_world_map(
            compute_destination_bounds([destination for destination, _ in top_destinations]),
            markers=[
                create_destination_marker(destination, weight=photographer_count)
                for destination, photographer_count in top_destinations
            ],
        ),
    )


def _list_landmarks(key: str, concept: str | None, slugs: Sequence[str]) -> list[Landmark]:
    """List the top sights of the type `concept` in the first `slugs`, then those tagged `key`."""
    connection = get_guide_connection()
    place_types = [
        name for name, value in load_concepts_by_place_type().items() if value == concept
    ]
    landmark_ids = [
        landmark_id
        for slug in slugs[: MAX_TYPED_DESTINATIONS if place_types else 0]
        for landmark_id in tag_pages.list_sight_ids_by_type(
            connection, slug, place_types, MAX_TYPED_SIGHTS_PER_DESTINATION
        )
    ]
    landmark_ids += tag_pages.list_landmark_ids_for_tag(connection, key, MAX_LANDMARKS)
    landmark_ids = list(dict.fromkeys(landmark_ids))[:MAX_LANDMARKS]
    landmarks = landmark_queries.get_landmarks_by_id(connection, landmark_ids)
    return [landmarks[landmark_id] for landmark_id in landmark_ids]
