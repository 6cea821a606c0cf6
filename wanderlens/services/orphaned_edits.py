"""Active edits that have no effect on the guide, with the reason for each."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass

from pipeline.curation.edits import PlacementConflict
from wanderlens.store.curation_queries import read_slug_statuses
from wanderlens.store.database import Connection
from wanderlens.store.edit_placements import read_placements
from wanderlens.store.edits import EditLogEntry
from wanderlens.store.landmark_queries import Landmark, get_landmarks_by_id, resolve_landmark_ids

CONFLICT_MESSAGES = {
    PlacementConflict.MISSING: "Its landmark is gone.",
    PlacementConflict.NAME: "The landmark there now has another name.",
    PlacementConflict.SIZE: "The landmark there is now much larger.",
    PlacementConflict.POSITION: "Its landmark has moved, or joined another.",
}


@dataclass(frozen=True)
class Orphan:
    """Why an edit has no effect, and where a curator can move it."""

    message: str
    target_id: int | None = None
    """The edit's landmark id that moving replaces."""
    candidates: Sequence[Landmark] = ()


def find_orphaned_edits(
    db: Connection, entries: Iterable[EditLogEntry], hidden_ids: Container[int]
) -> dict[int, Orphan]:
    """Map the id of each active entry that has no effect on the guide to the reason.

    `hidden_ids` are the landmarks that are absent because a curator hid them.
    """
    active_entries = [entry for entry in entries if not entry.undone_at]
    placements = read_placements(db)
    placed_ids = {placement.edit_id for placement in placements}
    withheld = {placement.edit_id: placement for placement in placements if placement.conflict}
    is_current_slug = read_slug_statuses(db) | {None: True}
    entry_ids = [entry.edit.landmark for entry in active_entries if entry.edit.landmark]
    current_landmark_ids = resolve_landmark_ids(db, entry_ids)
    orphans = {}
    for entry in active_entries:
        edit = entry.edit
        if placement := withheld.get(entry.id):
            candidates = _load_candidates(db, placement.candidate_ids)
            message = CONFLICT_MESSAGES[placement.conflict or PlacementConflict.MISSING]
            orphans[entry.id] = Orphan(message, placement.target_id, candidates)
        # The landmarks of a destination that was absorbed by another still have placements.
        elif edit.landmark and entry.id not in placed_ids:
            is_expected = not entry.pending and edit.landmark not in hidden_ids
            is_missing = is_expected and edit.landmark not in current_landmark_ids
            if is_missing or edit.destination not in is_current_slug:
                orphans[entry.id] = Orphan(CONFLICT_MESSAGES[PlacementConflict.MISSING])
        elif edit.is_destination_scoped and not is_current_slug.get(edit.destination):
            orphans[entry.id] = Orphan("Its destination is gone.")
    return orphans


def _load_candidates(db: Connection, candidate_ids: Sequence[int]) -> list[Landmark]:
    """Return the distinct landmarks to which `candidate_ids` now resolve, in the same order."""
    current_ids = resolve_landmark_ids(db, candidate_ids)
    landmarks = get_landmarks_by_id(db, current_ids.values())
    ordered_ids = dict.fromkeys(current_ids.get(key) for key in candidate_ids)
    return [landmarks[key] for key in ordered_ids if key in landmarks]
