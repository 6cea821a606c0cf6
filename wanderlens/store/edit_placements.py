"""The landmarks to which the last build applied each edit, and the edits that it withheld."""

import json
from collections.abc import Iterable

from pipeline.curation.edits import Placement, PlacementConflict
from wanderlens.store.database import Connection


def save_placements(guide_db: Connection, slug: str, placements: Iterable[Placement]) -> None:
    """Insert the `placements` of the destination `slug`."""
    guide_db.executemany(
        "INSERT INTO edit_placements VALUES (?, ?, ?, ?, ?, ?)",
        [
            (slug, p.edit_id, p.target_id, p.landmark_id, p.conflict, json.dumps(p.candidate_ids))
            for p in placements
        ],
    )


def read_placements(guide_db: Connection) -> list[Placement]:
    """Return the placements of all destinations."""
    sql = "SELECT edit, target, landmark, conflict, candidates FROM edit_placements"
    return [
        Placement(
            edit_id,
            target_id,
            landmark_id,
            PlacementConflict(conflict) if conflict else None,
            tuple(json.loads(candidates)),
        )
        for edit_id, target_id, landmark_id, conflict, candidates in guide_db.execute(sql)
    ]


def count_withheld_edits(guide_db: Connection) -> int:
    """Count the edits that the last build did not apply because of a conflict."""
    sql = "SELECT count(DISTINCT edit) FROM edit_placements WHERE conflict NOT NULL"
    return int(guide_db.execute(sql).fetchone()[0])
