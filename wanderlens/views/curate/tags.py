"""Curation pages for tags: the list, and one tag's landmarks and photos."""

from flask import Blueprint, abort, redirect, render_template, url_for
from werkzeug import Response

from wanderlens.store import curation_queries, landmark_queries
from wanderlens.store.artifacts import read_artifact_table
from wanderlens.views.context import get_guide_connection
from wanderlens.views.curate.editing import build_log_rows
from wanderlens.views.curate.map_config import create_tag_map
from wanderlens.views.curate.queries import list_active_entries, load_overrides, load_tag_inspection
from wanderlens.views.curate.tables import filter_by_query, paginate_table, sort_and_paginate
from wanderlens.views.photos import load_credited_photos
from wanderlens.views.query_parameters import (
    MAX_LANDMARK_ID,
    get_destination_or_404,
    get_landmark_or_404,
    parse_flag,
    parse_optional_int,
)

blueprint = Blueprint("tags", __name__, url_prefix="/destinations/<slug>/tags")

TAG_PAGE_SIZE = 50
PHOTO_PAGE_SIZE = 24
MAX_LISTED_LANDMARKS = 100
SORT_KEYS = ("photographers", "key", "photos", "dropped")


@blueprint.get("")
def list_tags(slug: str) -> str:
    """Render one page of the tags that match `q`; with `dropped=1`, only dropped ones."""
    destination = get_destination_or_404(slug)
    tags = filter_by_query(read_artifact_table(get_guide_connection(), slug, "vocabulary"), "key")
    if only_dropped := parse_flag("dropped"):
        tags = tags.drop_nulls("dropped")
    return render_template(
        "curate/tags.html",
        destination=destination,
        only_dropped=only_dropped,
        table=sort_and_paginate(tags, SORT_KEYS, TAG_PAGE_SIZE),
    )


@blueprint.get("/<key>")
def show_tag(slug: str, key: str) -> str | Response:
    """Render the tag `key`. The `landmark` parameter limits its photos to one landmark."""
    db = get_guide_connection()
    destination = get_destination_or_404(slug)
    inspection = load_tag_inspection(slug)
    landmark_id = parse_optional_int("landmark", 0, MAX_LANDMARK_ID)
    selected = None if landmark_id is None else get_landmark_or_404(landmark_id, destination)
    matches = inspection.tags.vocabulary.filter(key=key)
    if matches.is_empty():
        if synonym := load_overrides(slug).tags.synonyms.get(key):
            return redirect(url_for(".show_tag", slug=slug, key=synonym, landmark=landmark_id))
        abort(404, f"No photo in {destination.name} has that tag.")
    tag = matches.row(0, named=True)

    scores = inspection.get_tag_scores(tag["tag"])
    top_scores = scores.head(MAX_LISTED_LANDMARKS)
    counts_by_rank = dict(top_scores.select("landmark_rank", "photographer_count").iter_rows())
    landmarks_by_rank = landmark_queries.get_landmarks_by_rank(db, slug, counts_by_rank)
    landmarks = [landmarks_by_rank[rank] for rank in counts_by_rank]
    photos = inspection.list_photos(selected.rank if selected else None, tag["tag"])
    table = paginate_table(photos, PHOTO_PAGE_SIZE)
    entries = [
        entry
        for entry in list_active_entries(slug)
        if key in entry.edit.tag_keys and entry.edit.destination in (slug, None)
    ]
    return render_template(
        "curate/tag.html",
        destination=destination,
        selected_landmark=selected,
        tag=tag,
        tag_labels=curation_queries.list_common_tag_labels(db, slug),
        landmarks=landmarks,
        counts_by_rank=counts_by_rank,
        landmark_count=scores.height,
        table=table,
        photos_by_key=load_credited_photos(row["key"] for row in table.rows),
        log_rows=build_log_rows(entries),
        map_config=create_tag_map(destination, landmarks, counts_by_rank),
    )
