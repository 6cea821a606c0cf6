"""Storage of studies. A study defines which systems are compared on which destinations."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.core.errors import UserError
from wanderlens.store.database import Connection

SYSTEM_SET_LABELS = {"ABCDE": "All five systems", "ABCD": "The paper’s four"}
MAX_NAME_LENGTH = 80


@dataclass(frozen=True)
class Study:
    id: int
    name: str
    systems: str
    """A key of `SYSTEM_SET_LABELS`."""
    destination_slugs: list[str]
    """Empty for the default pool."""
    is_open: bool
    is_public: bool = False
    """Whether `/survey` serves it. At most one study is public."""


def list_studies(db: Connection) -> list[Study]:
    """Return all studies, oldest first."""
    return _select_studies(db, "true")


def find_study(db: Connection, study_id: int) -> Study | None:
    """Return the study with `study_id`, or None."""
    return next(iter(_select_studies(db, "id = ?", study_id)), None)


def find_public_study(db: Connection) -> Study | None:
    """Return the study that a curator made public, or None."""
    return next(iter(_select_studies(db, "is_public")), None)


def find_enrolled_study(db: Connection, token: str) -> Study | None:
    """Return the study that the participant with `token` joined last, or None."""
    # Listing the studies lets SQLite use the index on (study, token).
    condition = """id = (SELECT study FROM participants
        WHERE study IN (SELECT id FROM studies) AND token = ? ORDER BY id DESC LIMIT 1)"""
    return next(iter(_select_studies(db, condition, token)), None)


def save_study(
    db: Connection, study_id: int | None, name: str, systems: str, destination_slugs: Sequence[str]
) -> int:
    """Update `study_id`, or create an open study if it is None, and return its id.

    An identical open study without participants is reused, so a double click creates one study.
    Raise `UserError` if `name` or `systems` is invalid.
    """
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise UserError(f"Give the study a name of at most {MAX_NAME_LENGTH} characters.")
    if systems not in SYSTEM_SET_LABELS:
        raise UserError("Choose the paper’s four systems or all five.")
    conflict_condition = "id = ? AND systems != ? AND id IN (SELECT study FROM participants)"
    if _select_studies(db, conflict_condition, study_id, systems):
        raise UserError("People have begun this study, so its systems are fixed; start a new one.")
    settings = name, systems, json.dumps(list(destination_slugs))
    duplicate_condition = """(name, systems, destinations) = (?, ?, ?) AND is_open
        AND id NOT IN (SELECT study FROM participants)"""
    if study_id is None and (duplicates := _select_studies(db, duplicate_condition, *settings)):
        return duplicates[0].id
    (saved_id,) = db.execute(
        """INSERT INTO studies (id, name, systems, destinations, is_open)
        VALUES (?1, ?2, ?3, ?4, true)
        ON CONFLICT DO UPDATE SET name = ?2, systems = ?3, destinations = ?4 RETURNING id""",
        [study_id, *settings],
    ).fetchone()
    return int(saved_id)


def set_study_open(db: Connection, study_id: int, is_open: bool) -> None:
    """Set whether `study_id` accepts answers."""
    db.execute("UPDATE studies SET is_open = ? WHERE id = ?", [is_open, study_id])


def set_public_study(db: Connection, study_id: int) -> None:
    """Make `study_id` the only public study."""
    db.execute("UPDATE studies SET is_public = (id = ?)", [study_id])


def delete_study(db: Connection, study_id: int) -> None:
    """Delete `study_id` and its participants. Raise `UserError` if it has an answer."""
    in_study = "participant IN (SELECT id FROM participants WHERE study = ?)"
    if db.execute(f"SELECT 1 FROM answers WHERE {in_study}", [study_id]).fetchone():
        raise UserError("This study has answers, so it cannot be deleted; close it instead.")
    db.execute(f"DELETE FROM questions WHERE {in_study}", [study_id])
    db.execute("DELETE FROM participants WHERE study = ?", [study_id])
    db.execute("UPDATE studies SET is_deleted = true WHERE id = ?", [study_id])


def _select_studies(db: Connection, condition: str, *parameters: object) -> list[Study]:
    rows = db.execute(
        f"""SELECT id, name, systems, destinations, is_open, is_public FROM studies
        WHERE NOT is_deleted AND {condition} ORDER BY id""",
        parameters,
    )
    return [
        Study(study_id, name, systems, json.loads(slugs), bool(is_open), bool(is_public))
        for study_id, name, systems, slugs, is_open, is_public in rows
    ]
