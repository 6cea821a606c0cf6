"""Curation pages for landmarks: the list, and one landmark's name, facts, tags and photos."""

from typing import Any

import polars as pl
from flask import Blueprint, abort, redirect, render_template, request, url_for

from pipeline.core.landmark_ids import derive_keyed_id
from pipeline.core.overrides import LandmarkOverrides
from pipeline.curation.edits import EditAction
from pipeline.text.normalization import normalize_column, normalize_text
from pipeline.text.place_types import PLACE_TYPES_BY_NAME
from wanderlens.store import curation_queries, landmark_queries
from wanderlens.store.artifacts import read_artifact_table
from wanderlens.store.destination_queries import Destination
from wanderlens.store.landmark_queries import Landmark
from wanderlens.views.context import get_guide_connection
from wanderlens.views.curate.charts import build_arc_diagram
from wanderlens.views.curate.editing import build_log_rows
from wanderlens.views.curate.form_fields import MAX_NAME_LENGTH
from wanderlens.views.curate.map_config import create_landmark_list_map, create_landmark_map
from wanderlens.views.curate.places import find_nearby_place, list_place_options
from wanderlens.views.curate.queries import (
    list_active_entries,
    list_merge_targets,
    list_picture_candidates,
    load_overrides,
    load_tag_inspection,
)
from wanderlens.views.curate.tables import filter_by_query, paginate_table, sort_and_paginate
from wanderlens.views.photos import MAX_PHOTOS_PER_PAGE, load_credited_photos
from wanderlens.views.query_parameters import (
    get_destination_or_404,
    get_landmark_or_404,
    parse_flag,
)

blueprint = Blueprint("landmarks", __name__, url_prefix="/destinations/<slug>/landmarks")

PAGE_SIZE = 50
MAX_RECENT_ADDITIONS = 3
TAG_SORT_KEYS = ("score", "key", "photos", "photographers", "tf", "idf", "mtf", "fate")


@blueprint.get("")
def list_landmarks(slug: str) -> str:
    """Render one page of the landmarks whose name matches the `q` parameter."""
    db = get_guide_connection()
    destination = get_destination_or_404(slug)
    names = filter_by_query(curation_queries.read_landmark_names(db, slug), "name")
    table = paginate_table(names, PAGE_SIZE)
    landmarks_by_id = landmark_queries.get_landmarks_by_id(db, [row["id"] for row in table.rows])
    landmarks = [landmarks_by_id[row["id"]] for row in table.rows]
    additions = [
        entry
        for entry in list_active_entries(slug)
        if entry.edit.action is EditAction.ADD_SIGHT and entry.edit.destination == slug
    ]
    return render_template(
        "curate/landmarks.html",
        destination=destination,
        table=table,
        landmarks=landmarks,
        log_rows=build_log_rows(additions[:MAX_RECENT_ADDITIONS]),
        map_config=create_landmark_list_map(destination, landmarks),
    )


@blueprint.get("/<int:landmark_id>")
def show_landmark(slug: str, landmark_id: int) -> str:
    """Render a landmark's name evidence, edit forms, tag scores and topic graph."""
    destination, landmark = _get_landmark_or_redirect(slug, landmark_id)
    inspection = load_tag_inspection(slug)
    overrides = load_overrides(slug).landmarks.get(landmark_id, LandmarkOverrides())
    details = landmark_queries.get_landmark_details(get_guide_connection(), landmark_id)
    tags = inspection.explain_landmark_tags(landmark.rank, [tag["key"] for tag in details["cloud"]])
    if only_shown := parse_flag("shown"):
        tags = tags.filter(status="shown")
    edited_ids = {landmark_id, derive_keyed_id(landmark.place_key or "")}
    entries = [
        entry for entry in list_active_entries(slug) if edited_ids & {*entry.edit.landmark_ids}
    ]
    supporter_count, runners_up = _load_name_alternatives(landmark)
    place_query = request.args.get("place", "")[:MAX_NAME_LENGTH]
    return render_template(
        "curate/landmark.html",
        destination=destination,
        landmark=landmark,
        details=details,
        supporter_count=supporter_count,
        runners_up=runners_up,
        place=find_nearby_place(landmark, landmark.place_key) if landmark.place_key else None,
        place_options=[] if landmark.is_catalog_only else list_place_options(landmark, place_query),
        place_query=place_query,
        place_types=sorted(PLACE_TYPES_BY_NAME),
        merge_targets=list_merge_targets(landmark),
        table=sort_and_paginate(filter_by_query(tags, "key"), TAG_SORT_KEYS, PAGE_SIZE),
        only_shown=only_shown,
        pinned_keys=overrides.pinned_tags,
        diagram=build_arc_diagram(inspection.build_topic_graph(landmark.rank, overrides)),
        tau=inspection.config.tau,
        log_rows=build_log_rows(entries),
        map_config=create_landmark_map(destination, landmark, details["outline"]),
    )


@blueprint.get("/<int:landmark_id>/photos")
def list_photos(slug: str, landmark_id: int) -> str:
    """Render one page of a landmark's photos."""
    destination, landmark = _get_landmark_or_redirect(slug, landmark_id)
    photos = load_tag_inspection(slug).list_photos(landmark.rank, None)
    table = paginate_table(photos, MAX_PHOTOS_PER_PAGE)
    return render_template(
        "curate/photos.html",
        destination=destination,
        landmark=landmark,
        table=table,
        photos_by_key=load_credited_photos(row["key"] for row in table.rows),
    )


@blueprint.get("/<int:landmark_id>/picture")
def list_pictures(slug: str, landmark_id: int) -> str:
    """Render one page of the photos that can be chosen as a landmark's picture."""
    destination, landmark = _get_landmark_or_redirect(slug, landmark_id)
    table = paginate_table(list_picture_candidates(landmark), MAX_PHOTOS_PER_PAGE)
    return render_template(
        "curate/picture.html",
        destination=destination,
        landmark=landmark,
        table=table,
        photos_by_key=load_credited_photos(row["key"] for row in table.rows),
    )


def _load_name_alternatives(landmark: Landmark) -> tuple[int | None, list[dict[str, Any]]]:
    """Return the photographer count of the name of `landmark`, and its other candidates."""
    alternatives = read_artifact_table(
        get_guide_connection(), landmark.destination, "name_alternatives"
    )
    alternatives = alternatives.filter(
        pl.col("text").str.len_chars() <= MAX_NAME_LENGTH, landmark_rank=landmark.rank
    )
    is_current = normalize_column(pl.col("text")) == normalize_text(landmark.name)
    supporter_count = next(iter(alternatives.filter(is_current)["photographer_count"]), None)
    return supporter_count, alternatives.filter(~is_current).to_dicts()


def _get_landmark_or_redirect(slug: str, landmark_id: int) -> tuple[Destination, Landmark]:
    """Redirect a merged landmark to its merge target, and a hidden one to the landmark list."""
    destination = get_destination_or_404(slug)
    overrides = load_overrides(slug).landmarks.get(landmark_id)
    if overrides and overrides.hidden:
        abort(redirect(url_for(".list_landmarks", slug=slug)))
    landmark = get_landmark_or_404(landmark_id)
    if (landmark.destination, landmark.id) != (slug, landmark_id):
        url = url_for(request.endpoint or "", slug=landmark.destination, landmark_id=landmark.id)
        abort(redirect(url))
    return destination, landmark
