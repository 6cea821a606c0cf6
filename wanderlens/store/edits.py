"""The log of curators' edits."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import astuple, dataclass, replace

from pipeline.curation.edits import Edit, EditAction, EditTarget
from wanderlens.store.database import IN_LIST, Connection, encode_list_parameter

EDIT_COLUMNS = "action, destination, landmark, subject, value"
NEXT_REVISION_SQL = "(SELECT coalesce(max(revision), 0) + 1 FROM edits)"


@dataclass(frozen=True)
class EditLogEntry:
    """A row of the `edits` table. An entry is active until it is undone."""

    edit: Edit
    id: int
    summary: str
    made_by: str
    made_at: str
    undone_by: str | None
    undone_at: str | None
    pending: bool
    """Whether no build has run since the edit was made or undone."""


def get_edit_fields(edit: Edit) -> tuple[object, ...]:
    """Return the values of `edit` for `EDIT_COLUMNS`."""
    return edit.action, edit.destination, edit.landmark, edit.subject, edit.value


def list_active_edits(db: Connection) -> list[Edit]:
    """List the edits that a build applies, oldest first."""
    edits = [entry.edit for entry in reversed(list_active_entries(db))]
    return [edit for edit in edits if edit.action is not EditAction.DISMISS]


def list_active_entries(db: Connection) -> list[EditLogEntry]:
    """List the entries that are not undone, newest first."""
    return _select_entries(db, "undone_at IS NULL ORDER BY id DESC")


def list_log_entries(
    db: Connection, slug: str | None, limit: int, offset: int = 0
) -> list[EditLogEntry]:
    """List entries, newest first. With a `slug`, list only its entries and the global ones."""
    clauses = "?1 IS NULL OR coalesce(destination, ?1) = ?1 ORDER BY id DESC LIMIT ?2 OFFSET ?3"
    return _select_entries(db, clauses, slug, limit, offset)


def find_recent_change(db: Connection, curator: str) -> EditLogEntry | None:
    """Return the entry that `curator` last made or undid within ten minutes, or None."""
    clauses = """coalesce(undone_by, made_by) = ?
        AND coalesce(undone_at, made_at) > datetime('now', '-10 minutes')
        ORDER BY revision DESC LIMIT 1"""
    return next(iter(_select_entries(db, clauses, curator)), None)


def find_active_entry(db: Connection, edit_id: int) -> EditLogEntry | None:
    """Return the entry `edit_id`, or None if it does not exist or is undone."""
    return next(iter(_select_entries(db, "id = ? AND undone_at IS NULL", edit_id)), None)


def record_edit(
    db: Connection, guide_db: Connection, edit: Edit, summary: str, curator: str
) -> None:
    """Append `edit` to the log, unless it repeats the last active one, as after a double click.

    Each of its landmarks that is not among `edit.targets` gets a snapshot from `guide_db`.
    """
    (edit_id,) = db.execute("SELECT coalesce(max(id), 0) + 1 FROM edits").fetchone()
    given_targets = {target.landmark_id: target for target in edit.targets}
    targets = [
        given_targets.get(landmark_id) or _capture_target(db, guide_db, landmark_id)
        for landmark_id in sorted(set(edit.landmark_ids))
        if edit.action is not EditAction.ADD_SIGHT
    ]
    for latest in _select_entries(db, "undone_at IS NULL ORDER BY id DESC LIMIT 1"):
        repeated_targets = tuple(replace(target, edit_id=latest.id) for target in targets)
        if (latest.edit, latest.edit.targets) == (edit, repeated_targets):
            return
    db.execute(
        f"""INSERT INTO edits (id, {EDIT_COLUMNS}, summary, made_by, pending, made_at, revision)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, datetime('now'), {NEXT_REVISION_SQL})""",
        [edit_id, *get_edit_fields(edit), summary, curator, edit.action is not EditAction.DISMISS],
    )
    db.executemany(
        "INSERT INTO edit_targets VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        [astuple(replace(target, edit_id=edit_id)) for target in targets],
    )


def undo_edit(db: Connection, edit_id: int, curator: str) -> bool:
    """Mark the entry `edit_id` as undone by `curator`, and return whether it exists. Idempotent."""
    db.execute(
        f"""UPDATE edits SET undone_by = ?, undone_at = datetime('now'), pending = action != ?,
            revision = {NEXT_REVISION_SQL}
        WHERE id = ? AND undone_at IS NULL""",
        [curator, EditAction.DISMISS, edit_id],
    )
    return bool(_select_entries(db, "id = ?", edit_id))


def list_pending_revisions(db: Connection) -> list[int]:
    """List the revisions of the log that await a build."""
    return [revision for (revision,) in db.execute("SELECT revision FROM edits WHERE pending")]


def mark_edits_applied(db: Connection, revision: int) -> None:
    """Record that a completed build has applied the log up to and including `revision`."""
    db.execute("UPDATE edits SET pending = 0 WHERE pending AND revision <= ?", [revision])


def read_hidden_landmark_ids(db: Connection) -> set[int]:
    """Return the ids of the landmarks that an active or still unbuilt entry hides."""
    sql = "SELECT landmark FROM edits WHERE action = ? AND (undone_at IS NULL OR pending)"
    return {landmark_id for (landmark_id,) in db.execute(sql, [EditAction.HIDE_LANDMARK])}


def list_hidden_photographers(db: Connection) -> list[str]:
    """List the id or name in every entry that hides a photographer, including undone ones."""
    rows = db.execute("SELECT subject FROM edits WHERE action = ?", [EditAction.HIDE_PHOTOGRAPHER])
    return [subject for (subject,) in rows]


def erase_edit_subjects(db: Connection, subjects: Collection[str]) -> None:
    """Erase `subjects`, which are forgotten photo keys and photographers, from the log."""
    actions = EditAction.HIDE_PHOTO, EditAction.HIDE_PHOTOGRAPHER, EditAction.CHOOSE_PHOTO
    for column in "subject", "value":
        db.execute(
            f"UPDATE edits SET {column} = '' WHERE action IN (?, ?, ?) AND {column} {IN_LIST}",
            [*actions, encode_list_parameter(subjects)],
        )


def _capture_target(db: Connection, guide_db: Connection, landmark_id: int) -> EditTarget:
    """Take a snapshot of the landmark `landmark_id`, with a placeholder for the edit's id."""
    *cluster, name = guide_db.execute(
        """SELECT cell, known.lat, known.lon, radius, known.photographers,
            CASE name_source WHEN 'curator' THEN NULL WHEN 'position' THEN '' ELSE name END
        FROM landmark_ids AS known JOIN landmarks USING (id) WHERE id = ?""",
        [landmark_id],
    ).fetchone()
    if name is None:  # A curator's name has replaced the generated one, which that edit recorded.
        sql = "SELECT (SELECT name FROM edit_targets WHERE landmark = ? ORDER BY edit DESC)"
        (name,) = db.execute(sql, [landmark_id]).fetchone()
    cell, lat, lon, radius_m, photographer_count = cluster
    return EditTarget(0, landmark_id, cell, lat, lon, radius_m, photographer_count, name)


def _select_entries(db: Connection, clauses: str, *parameters: object) -> list[EditLogEntry]:
    rows = db.execute(
        f"""SELECT {EDIT_COLUMNS}, id, summary, made_by, made_at, undone_by, undone_at, pending
        FROM edits WHERE {clauses}""",
        parameters,
    ).fetchall()
    targets_by_edit = defaultdict(list)
    sql = f"SELECT * FROM edit_targets WHERE edit {IN_LIST} ORDER BY edit, landmark"
    for row in db.execute(sql, [encode_list_parameter(row[5] for row in rows)]):
        targets_by_edit[row[0]].append(EditTarget(*row))
    entries = []
    for row in rows:
        edit = Edit(EditAction(row[0]), *row[1:5])
        entries.append(
            EditLogEntry(replace(edit, targets=tuple(targets_by_edit[row[5]])), *row[5:])
        )
    return entries
