"""The review queue of a destination, with the forms that resolve each item."""

from flask import Blueprint, render_template

from pipeline.curation.landmark_checks import check_landmarks
from pipeline.curation.review_items import ReviewCategory, ReviewItem, select_unresolved_items
from pipeline.curation.tag_checks import check_tags
from wanderlens.store import curation_queries, landmark_queries
from wanderlens.store.artifacts import read_artifact_table
from wanderlens.views.context import get_guide_connection
from wanderlens.views.curate.map_config import create_landmark_list_map
from wanderlens.views.curate.places import suggest_places
from wanderlens.views.curate.queries import list_active_edits, list_merge_targets
from wanderlens.views.photos import load_cover_photos
from wanderlens.views.query_parameters import get_destination_or_404, parse_choice

blueprint = Blueprint("review", __name__)

BATCH_SIZE = 20
"""Items shown at a time. There is no pagination, because every edit would shift the pages."""


@blueprint.get("/destinations/<slug>")
def show_queue(slug: str) -> str:
    """Render the top unresolved items, optionally only those of the category in `kind`."""
    db = get_guide_connection()
    destination = get_destination_or_404(slug)
    category = parse_choice("kind", list(ReviewCategory), "")
    unresolved = [item for item in _list_unresolved_items(slug) if category in ("", item.category)]
    items = unresolved[:BATCH_SIZE]
    ids_by_key = {
        item.key: int(item.subject) for item in items if item.category is not ReviewCategory.TAG
    }
    landmarks_by_id = landmark_queries.get_landmarks_by_id(db, ids_by_key.values())
    landmarks_by_key = {key: landmarks_by_id[ids_by_key[key]] for key in ids_by_key}
    return render_template(
        "curate/review_queue.html",
        destination=destination,
        category=category,
        items=items,
        remaining_count=len(unresolved) - len(items),
        landmarks_by_key=landmarks_by_key,
        merge_targets_by_key={
            item.key: list_merge_targets(landmarks_by_key[item.key])
            for item in items
            if item.category is ReviewCategory.NAME
        },
        places_by_id=suggest_places(
            [each for each in landmarks_by_id.values() if not each.place_key]
        ),
        cover_photos=load_cover_photos(
            landmark.cover_photo_key for landmark in landmarks_by_id.values()
        ),
        tag_labels=curation_queries.list_common_tag_labels(db, slug),
        map_config=create_landmark_list_map(destination, list(landmarks_by_key.values())),
    )


def _list_unresolved_items(slug: str) -> list[ReviewItem]:
    db = get_guide_connection()
    landmarks = read_artifact_table(db, slug, "landmarks")
    vocabulary = read_artifact_table(db, slug, "vocabulary")
    scores = read_artifact_table(db, slug, "scores")
    items = [
        *check_landmarks(landmarks, read_artifact_table(db, slug, "name_alternatives")),
        *check_tags(vocabulary, scores, curation_queries.read_displayed_tags(db, slug)),
    ]
    return select_unresolved_items(items, list_active_edits(slug))
