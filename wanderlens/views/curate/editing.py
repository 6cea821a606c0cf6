"""Routes that record, undo and list edits, and report whether they are published."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug import Response

from pipeline.curation.edits import Edit, EditAction
from wanderlens.services.orphaned_edits import find_orphaned_edits
from wanderlens.store import edits
from wanderlens.store.edit_placements import count_withheld_edits
from wanderlens.store.edits import EditLogEntry
from wanderlens.views.auth import get_curator_name
from wanderlens.views.context import get_collection, get_guide_connection
from wanderlens.views.curate.forms import parse_edit_form
from wanderlens.views.curate.rebuilding import get_rebuild_worker
from wanderlens.views.photos import load_credited_photos
from wanderlens.views.query_parameters import (
    MAX_LANDMARK_ID,
    get_destination_or_404,
    get_landmark_or_404,
    parse_page_number,
)
from wanderlens.views.sessions import get_people_connection

blueprint = Blueprint("edits", __name__)

PAGE_SIZE = 30


@dataclass(frozen=True)
class PublicationStatus:
    """Whether the public pages reflect all edits."""

    pending_count: int
    failure: str | None
    """The error message of the rebuild that should have published the pending edits."""
    last_change: EditLogEntry | None
    """The entry that the current curator recently created or undid."""
    withheld_count: int
    """The number of edits that the last build could not place on a landmark."""

    @property
    def state(self) -> Literal["failed", "pending", "live"]:
        if self.failure:
            return "failed"
        return "pending" if self.pending_count else "live"


@blueprint.post("/destinations/<slug>/edits")
def create_edit(slug: str) -> Response:
    """Record the edit in the posted form, and request a rebuild."""
    edit, summary = parse_edit_form(get_destination_or_404(slug))
    with get_collection().people.open_write_transaction() as db:
        edits.record_edit(db, get_guide_connection(), edit, summary, get_curator_name())
    return request_rebuild()


@blueprint.post("/edits/<int:edit_id>/undo")
def undo_edit(edit_id: int) -> Response:
    """Undo the edit `edit_id`, and request a rebuild."""
    with get_collection().people.open_write_transaction() as db:
        # Clamp the id, which could overflow an SQLite integer.
        if not edits.undo_edit(db, min(edit_id, MAX_LANDMARK_ID), get_curator_name()):
            abort(404, "There is no such edit.")
    return request_rebuild()


@blueprint.post("/edits/<int:edit_id>/move")
def move_edit(edit_id: int) -> Response:
    """Replace the edit `edit_id` with a copy that has the form's `landmark` for its `target`."""
    target_id, curator = request.form.get("target", 0, type=int), get_curator_name()
    with get_collection().people.open_write_transaction() as db:
        entry = edits.find_active_entry(db, min(edit_id, MAX_LANDMARK_ID))
        if entry is None or target_id not in entry.edit.landmark_ids:
            abort(409, "That edit was already moved or undone; reload the page.")
        landmark_id = max(request.form.get("landmark", 0, type=int), 0)
        landmark = get_landmark_or_404(landmark_id)
        edit = replace(
            entry.edit.replace_landmark_ids({target_id: landmark.id}),
            destination=landmark.destination,
            targets=tuple(kept for kept in entry.edit.targets if kept.landmark_id != target_id),
        )
        summary = f"{entry.summary}, moved to “{landmark.name}”"
        edits.undo_edit(db, entry.id, curator)
        edits.record_edit(db, get_guide_connection(), edit, summary, curator)
    return request_rebuild()


@blueprint.post("/rebuild")
def request_rebuild() -> Response:
    """Start a background build, and redirect to the form's `back` URL if it is a curation page."""
    get_rebuild_worker().request_rebuild()
    index_url, back_url = url_for("curate.index"), request.form.get("back", "")
    is_safe = back_url.startswith(f"{index_url}/") and back_url.isprintable()
    return redirect(back_url if is_safe else index_url, 303)


@blueprint.get("/progress")
def show_progress() -> str:
    """Render the status bar alone, for polling."""
    return render_template("curate/parts/progress.html")


@blueprint.get("/edits")
@blueprint.get("/destinations/<slug>/edits")
def list_edits(slug: str | None = None) -> str:
    """Render one page of the edit log, optionally limited to the destination `slug`."""
    destination = get_destination_or_404(slug) if slug else None
    page = parse_page_number()
    offset = (page - 1) * PAGE_SIZE
    entries = edits.list_log_entries(get_people_connection(), slug, PAGE_SIZE + 1, offset)
    return render_template(
        "curate/edits.html",
        destination=destination,
        log_rows=build_log_rows(entries[:PAGE_SIZE]),
        page=page,
        has_next_page=len(entries) > PAGE_SIZE,
    )


def build_log_rows(entries: Sequence[EditLogEntry]) -> list[dict[str, Any]]:
    """Return each `entry` with its `orphan` and its `photo`, either of which may be None."""
    hidden_ids = edits.read_hidden_landmark_ids(get_people_connection())
    orphans = find_orphaned_edits(get_guide_connection(), entries, hidden_ids)
    photos = load_credited_photos(_get_photo_key(entry.edit) for entry in entries)
    return [
        {
            "entry": entry,
            "orphan": orphans.get(entry.id),
            "photo": photos.get(_get_photo_key(entry.edit)),
        }
        for entry in entries
    ]


def get_publication_status() -> PublicationStatus:
    """Return the data of the status bar. Templates call this as a global."""
    db = get_people_connection()
    pending_count = len(edits.list_pending_revisions(db))
    return PublicationStatus(
        pending_count=pending_count,
        failure=get_rebuild_worker().get_failure() if pending_count else None,
        last_change=edits.find_recent_change(db, get_curator_name()),
        withheld_count=count_withheld_edits(get_guide_connection()),
    )


def _get_photo_key(edit: Edit) -> str:
    match edit.action:
        case EditAction.HIDE_PHOTO | EditAction.CHOOSE_PHOTO:
            return edit.subject
        case EditAction.HIDE_PHOTOGRAPHER:
            return edit.value
    return ""
