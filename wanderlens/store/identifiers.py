"""The record of issued slugs and landmark ids.

guide.db resolves them, in the transaction of the build. people.db keeps them if guide.db is lost.
"""

from collections.abc import Iterable, Mapping

import polars as pl

from pipeline.core.landmark_ids import FIRST_KEYED_ID
from pipeline.destinations.slugs import IssuedSlug
from pipeline.landmarks.id_matching import ANCHOR_SCHEMA
from wanderlens.store.database import IN_LIST, Connection, encode_list_parameter
from wanderlens.store.dataframe_io import format_column_list, insert_frame, select_frame

ANCHOR_COLUMNS = format_column_list(ANCHOR_SCHEMA)


def read_issued_slugs(db: Connection) -> list[IssuedSlug]:
    """Return every slug ever issued, with those that have no successor first."""
    rows = db.execute("SELECT slug, geonameid, cell FROM slugs ORDER BY successor NOT NULL, rowid")
    return [IssuedSlug(*row) for row in rows]


def read_slug_successors(db: Connection) -> dict[str, str]:
    """Map the slug of each absorbed destination to that of the destination that absorbed it."""
    return dict(
        map(tuple, db.execute("SELECT slug, successor FROM slugs WHERE successor NOT NULL"))
    )


def save_slugs(
    db: Connection, current_slugs: Iterable[IssuedSlug], successors: Mapping[str, str]
) -> None:
    """Record `current_slugs`, and the current slug that `successors` gives each retired one."""
    db.executemany(
        """INSERT INTO slugs VALUES (?, ?, ?, NULL)
        ON CONFLICT DO UPDATE SET cell = excluded.cell, successor = NULL
        WHERE cell != excluded.cell OR successor NOT NULL""",
        current_slugs,
    )
    db.executemany("UPDATE slugs SET successor = ?2 WHERE slug = ?1", successors.items())


def restore_slugs(people_db: Connection, guide_db: Connection) -> None:
    """Insert into `guide_db` the slugs that were issued before it was created."""
    if not _have_equal_slugs(people_db, guide_db):
        rows = people_db.execute("SELECT * FROM issued_slugs ORDER BY rowid")
        guide_db.executemany("INSERT OR IGNORE INTO slugs VALUES (?, ?, ?, ?)", rows)


def preserve_slugs(people_db: Connection, guide_db: Connection) -> None:
    """Copy the slugs of `guide_db` to `people_db`."""
    if not _have_equal_slugs(people_db, guide_db):
        people_db.executemany(
            """INSERT INTO issued_slugs VALUES (?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET cell = excluded.cell, successor = excluded.successor""",
            guide_db.execute("SELECT * FROM slugs ORDER BY rowid"),
        )


def preserve_anchors(people_db: Connection, guide_db: Connection, cells: Iterable[int]) -> None:
    """Anchor in `people_db` the new cluster ids that `guide_db` has in `cells`."""
    rows = guide_db.execute(
        f"""SELECT {ANCHOR_COLUMNS} FROM landmark_ids WHERE cell {IN_LIST} AND id < ?
        ORDER BY found DESC, photographers DESC, id""",
        [encode_list_parameter(cells), FIRST_KEYED_ID],
    )
    people_db.executemany(
        f"INSERT OR IGNORE INTO landmark_anchors ({ANCHOR_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)", rows
    )


def read_anchors(people_db: Connection, cells: Iterable[int]) -> pl.DataFrame:
    """Return the anchors in `cells`, oldest first, in `ANCHOR_SCHEMA`."""
    sql = f"SELECT {ANCHOR_COLUMNS} FROM landmark_anchors WHERE cell {IN_LIST} ORDER BY serial"
    return select_frame(people_db, ANCHOR_SCHEMA, sql, [encode_list_parameter(cells)])


def save_landmark_ids(guide_db: Connection, id_rows: pl.DataFrame) -> None:
    """Insert or replace `id_rows`, which are in `ID_ROW_SCHEMA`."""
    sql = f"DELETE FROM landmark_ids WHERE id {IN_LIST}"
    guide_db.execute(sql, [encode_list_parameter(id_rows["id"])])
    insert_frame(guide_db, "landmark_ids", id_rows)


def _have_equal_slugs(people_db: Connection, guide_db: Connection) -> bool:
    """Compare both tables of slugs as one string each, which is far faster than copying one."""
    sql = "SELECT json_group_array(json_array(slug, geonameid, cell, successor)) FROM {}"
    (issued_slugs,) = people_db.execute(sql.format("issued_slugs")).fetchone()
    (guide_slugs,) = guide_db.execute(sql.format("slugs")).fetchone()
    return bool(issued_slugs == guide_slugs)
