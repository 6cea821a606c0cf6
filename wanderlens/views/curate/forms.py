"""Validation of the edit forms. Each parser returns an `Edit` and its summary for the log."""

from typing import Any

from flask import request

from pipeline.core.errors import UserError
from pipeline.curation.edits import Edit, EditAction
from pipeline.tags.vocabulary import MIN_PHOTOGRAPHERS_PER_TAG
from pipeline.text.normalization import normalize_text
from pipeline.text.themes import THEME_LABELS
from wanderlens.store.artifacts import read_artifact_table
from wanderlens.store.destination_queries import Destination
from wanderlens.store.landmark_queries import Landmark, get_landmarks_by_id
from wanderlens.views.context import get_guide_connection
from wanderlens.views.curate.form_fields import (
    MAX_NAME_LENGTH,
    parse_landmark,
    parse_name,
    parse_photo,
)
from wanderlens.views.curate.queries import load_overrides
from wanderlens.views.curate.sight_forms import FACT_PARSERS, parse_added_sight, parse_fact_edit
from wanderlens.views.template_filters import format_series


def parse_edit_form(destination: Destination) -> tuple[Edit, str]:
    """Parse the request's form as an edit in `destination`. Raise `UserError` if it is invalid."""
    match action := _parse_action():
        case EditAction.RENAME_DESTINATION:
            name = parse_name()
            summary = f"Renamed {destination.name} to {name}"
            return Edit(action, destination.slug, value=name), summary
        case EditAction.DISMISS:
            edit = Edit(action, destination.slug, subject=request.form.get("concern", ""))
            return edit, f"Left “{parse_name()}” as it is"
        case EditAction.HIDE_PHOTO | EditAction.HIDE_PHOTOGRAPHER:
            return _parse_photo_edit(action, destination)
        case EditAction.PIN_TAG:
            return _parse_landmark_tag_edit(action, destination)
        case EditAction.HIDE_TAG if request.form.get("scope") == "landmark":
            return _parse_landmark_tag_edit(action, destination)
        case EditAction.HIDE_TAG | EditAction.RESTORE_TAG | EditAction.MERGE_TAGS:
            return _parse_tag_edit(action, destination)
        case EditAction.ADD_SIGHT:
            return parse_added_sight(destination)
        case _ if action in FACT_PARSERS:
            return parse_fact_edit(action, destination)
        case _:
            return _parse_landmark_edit(action, destination)


def _parse_landmark_edit(action: EditAction, destination: Destination) -> tuple[Edit, str]:
    landmark = parse_landmark("landmark", destination)
    match action:
        case EditAction.RENAME_LANDMARK:
            value = parse_name()
            _check_name_is_available(value, landmark)
            summary = f"Renamed “{landmark.name}” to “{value}”"
        case EditAction.SET_THEMES:
            themes = _parse_themes()
            labels = format_series([THEME_LABELS[theme] for theme in themes]) or "no theme"
            value, summary = ",".join(themes), f"Filed “{landmark.name}” under {labels}"
        case EditAction.MERGE_LANDMARKS:
            target = parse_landmark("into", destination)
            if target.id == landmark.id:
                raise UserError("Those two are one landmark already; choose another.")
            if not (landmark.has_cluster and target.has_cluster):
                raise UserError("Only landmarks with photos merge; link the place, or hide one.")
            value, summary = str(target.id), f"Merged “{landmark.name}” into “{target.name}”"
        case _:
            edit = Edit(action, destination.slug, landmark.id, landmark.place_key or "")
            return edit, f"Hid the landmark “{landmark.name}”"
    return Edit(action, destination.slug, landmark.id, value=value), summary


def _parse_landmark_tag_edit(action: EditAction, destination: Destination) -> tuple[Edit, str]:
    tag = _parse_tag("tag", destination)
    landmark = parse_landmark("landmark", destination)
    edit, label = Edit(action, destination.slug, landmark.id, tag["key"]), tag["label"]
    if action is EditAction.HIDE_TAG:
        return edit, f"Hid “{label}” at {landmark.name}"
    if tag["photographer_count"] < MIN_PHOTOGRAPHERS_PER_TAG:
        raise UserError(f"Only one person uses “{label}”, so it stays private; pin another.")
    if tag["dropped"]:
        raise UserError(f"“{label}” is dropped in {destination.name}; restore it first.")
    return edit, f"Pinned “{label}” at {landmark.name}"


def _parse_tag_edit(action: EditAction, destination: Destination) -> tuple[Edit, str]:
    tag = _parse_tag("tag", destination)
    is_global = request.form.get("scope") == "everywhere"
    slug = None if is_global else destination.slug
    scope_text = "everywhere" if is_global else f"in {destination.name}"
    if action is EditAction.MERGE_TAGS:
        target = _parse_tag("into", destination)
        if target["key"] == tag["key"]:
            raise UserError("Those two are one tag already; choose another.")
        # The vocabulary does not show a pending edit yet.
        if target["dropped"] or target["key"] in load_overrides(destination.slug).tags.hidden:
            raise UserError(
                f"“{target['label']}” is dropped in {destination.name}, so “{tag['label']}” would "
                "vanish too; restore it first, or merge the other way round."
            )
        summary = f"Merged “{tag['label']}” into “{target['label']}” {scope_text}"
        return Edit(action, slug, subject=tag["key"], value=target["key"]), summary
    verb = "Hid" if action is EditAction.HIDE_TAG else "Restored"
    return Edit(action, slug, subject=tag["key"]), f"{verb} “{tag['label']}” {scope_text}"


def _parse_photo_edit(action: EditAction, destination: Destination) -> tuple[Edit, str]:
    # Summaries omit the photographer, so that `forget` does not have to rewrite them.
    photo = parse_photo()
    key = photo["key"]
    if action is EditAction.HIDE_PHOTO:
        return Edit(action, destination.slug, subject=key), f"Hid a photo in {destination.name}"
    edit = Edit(action, destination.slug, subject=photo["photographer"], value=key)
    return edit, "Hid a photographer everywhere"


def _check_name_is_available(name: str, landmark: Landmark) -> None:
    """Raise `UserError` if a curator gave `name` to another landmark of the same destination."""
    conflicting_ids = [
        other_id
        for other_id, overrides in load_overrides(landmark.destination).landmarks.items()
        if other_id != landmark.id and normalize_text(overrides.name or "") == normalize_text(name)
    ]
    conflicts = get_landmarks_by_id(get_guide_connection(), conflicting_ids).values()
    if any(other.destination == landmark.destination for other in conflicts):
        raise UserError(f"A curator gave another landmark the name {name}; merge them.")


def _parse_action() -> EditAction:
    try:
        return EditAction(request.form.get("action", ""))
    except ValueError:
        raise UserError("The form names no known action; reload the page.") from None


def _parse_themes() -> list[str]:
    themes = list(dict.fromkeys(request.form.getlist("theme")))
    if not set(themes) <= THEME_LABELS.keys():
        raise UserError("That is not one of the themes; reload the page and choose again.")
    return themes


def _parse_tag(field_name: str, destination: Destination) -> dict[str, Any]:
    """Return the vocabulary row of the tag in the form field `field_name`."""
    text = request.form.get(field_name, "")
    vocabulary = read_artifact_table(get_guide_connection(), destination.slug, "vocabulary")
    matches = vocabulary.filter(key=normalize_text(text))
    if matches.is_empty():
        raise UserError(
            f"No photo in {destination.name} has the tag “{text[:MAX_NAME_LENGTH]}”; "
            "check its spelling."
        )
    return matches.row(0, named=True)
