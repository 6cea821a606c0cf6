"""Reads and writes of the `photos` and `cells` tables."""

import time
from collections.abc import Collection, Iterable
from typing import Literal

import numpy as np
import polars as pl

from pipeline.core.arrays import IntArray
from pipeline.core.geo import compute_cell_ids
from pipeline.core.photo_schema import PHOTO_SCHEMA
from pipeline.core.photographers import resolve_identities
from wanderlens.store.blocklist import Blocklist, EntryType
from wanderlens.store.database import IN_LIST, Connection, Row, encode_list_parameter
from wanderlens.store.dataframe_io import format_column_list, insert_frame, select_frame
from wanderlens.store.photo_columns import IS_SHOWABLE_SQL, read_photos
lazy from pipeline.sources.deduplication import merge_duplicate_photos
lazy from wanderlens.store.photo_matching import match_photos

type PhotoIdentifierColumn = Literal["key", "photographer"]

CELL_SCHEMA = pl.Schema(
    {
        "cell": pl.Int64,
        "photo_count": pl.Int64,
        "photographer_count": pl.Int64,
        "revision": pl.Int64,  # The time of the last change to its photos, in nanoseconds.
    }
)
CREDIT_SCHEMA = pl.Schema({"key": pl.String, "photographer": pl.String, "author": pl.String})
MAX_CACHED_PHOTOS = 6_000_000
"""About 1.3 GB."""
UPDATE_ON_CONFLICT_SQL = "(key) DO UPDATE SET " + ", ".join(
    f"{column} = excluded.{column}" for column in ["cell", *PHOTO_SCHEMA] if column != "key"
)


class CachingPhotoReader:
    """A photo reader that lets a build read each photo once, for naming and for the guide."""

    def __init__(self, db: Connection) -> None:
        self.db = db
        self._cached_batches: list[pl.DataFrame] = []

    def read_and_cache(self, cells: IntArray) -> pl.DataFrame:
        """Read the photos in `cells`, and cache them unless `MAX_CACHED_PHOTOS` are cached."""
        photos = read_photos(self.db, cells)
        if sum(map(len, self._cached_batches)) < MAX_CACHED_PHOTOS:
            self._cached_batches.append(photos)
        return photos

    def read_photos(self, cells: IntArray) -> pl.DataFrame:
        """Return the photos in `cells`, querying the database only for uncached cells."""
        cached_photos, is_uncached = list[pl.DataFrame](), np.ones(len(cells), bool)
        for batch in self._cached_batches:
            batch_cells = batch["cell"].to_numpy()
            starts = batch_cells.searchsorted(cells, "left")
            stops = batch_cells.searchsorted(cells, "right")
            is_in_batch = starts < stops
            ranges = zip(starts[is_in_batch].tolist(), stops[is_in_batch].tolist(), strict=True)
            cached_photos += (batch[start:stop] for start, stop in ranges)  # Slices share memory.
            is_uncached &= ~is_in_batch
        if is_uncached.any():
            cached_photos.append(read_photos(self.db, cells[is_uncached]))
        return pl.concat(cached_photos)


def read_cells(db: Connection) -> pl.DataFrame:
    """Return every occupied grid cell in `CELL_SCHEMA`, sorted by `cell`."""
    sql = f"SELECT {format_column_list(CELL_SCHEMA)} FROM cells ORDER BY cell"
    return select_frame(db, CELL_SCHEMA, sql)


def find_cells_by_value(
    db: Connection, column: PhotoIdentifierColumn, values: Collection[str]
) -> list[tuple[str, int]]:
    """Return the distinct (value, cell) pairs of the photos whose `column` is one of `values`."""
    if not values:
        return []
    sql = f"SELECT DISTINCT {column}, cell FROM photos WHERE {column} {IN_LIST}"
    return [(value, cell) for value, cell in db.execute(sql, [encode_list_parameter(values)])]


def read_credits(db: Connection) -> pl.DataFrame:
    """Return one photo per distinct photographer, author and source, in `CREDIT_SCHEMA`."""
    sql = "SELECT min(key), photographer, author FROM photos GROUP BY photographer, author, source"
    return select_frame(db, CREDIT_SCHEMA, sql)


def get_photos_by_key(db: Connection, keys: Iterable[str | None]) -> dict[str, Row]:
    """Map each of `keys` to the columns that pages display. Deleted photos are omitted."""
    rows = db.execute(
        f"""SELECT key, source, photographer, coalesce(author, photographer) AS author, title,
            licence, image_url, page_url, {IS_SHOWABLE_SQL} AS showable,
            (SELECT url FROM licences WHERE name = licence) AS licence_url
        FROM photos WHERE key {IN_LIST}""",
        [encode_list_parameter(keys)],
    )
    return {row["key"]: row for row in rows}


def add_photos(db: Connection, photos: pl.DataFrame) -> int:
    """Store the `photos` that are not forgotten, and return how many are new."""
    _, added_count, changed_cells = store_photos(db, photos)
    refresh_cells(db, changed_cells)
    return added_count


def store_photos(
    db: Connection, photos: pl.DataFrame, released_photos: pl.DataFrame | None = None
) -> tuple[pl.DataFrame, int, set[int]]:
    """Match `photos` to the stored ones (see `match_photos`), and upsert those not forgotten.

    Return those photos with their stored keys, followed by the result of `upsert_photos`.
    """
    photos, corrections = match_photos(db, photos, released_photos)
    corrected_cells = {
        cell for _, cell in find_cells_by_value(db, "key", corrections["key"].to_list())
    }
    corrections = _assign_cells(corrections)
    insert_frame(db, "photos", corrections, on_conflict=UPDATE_ON_CONFLICT_SQL)
    photos = photos.filter(~mark_forgotten_photos(db, photos))
    added_count, changed_cells = upsert_photos(db, photos)
    return photos, added_count, changed_cells | corrected_cells | set(corrections["cell"])


def mark_forgotten_photos(db: Connection, photos: pl.DataFrame) -> pl.Series:
    """Return, for each row of `photos`, whether it or its photographer is on the blocklist.

    If `photos` reveal the id of a forgotten name, forget that id too. This writes to `db`.
    """
    blocklist = Blocklist(db)
    if not blocklist:
        return pl.repeat(False, photos.height, eager=True)
    identities = resolve_identities(photos)
    _forget_revealed_ids(db, blocklist, photos, identities)
    forgotten = identities.filter(blocklist.mark_listed_photographers(identities))["photographer"]
    is_forgotten_photo = blocklist.mark_listed(EntryType.PHOTO, photos["key"])
    return is_forgotten_photo | photos["photographer"].is_in(forgotten.implode())


def delete_photos(
    db: Connection, keys: Collection[str], photographers: Collection[str]
) -> list[str]:
    """Delete and blocklist the photos with `keys` or by `photographers`, and return their keys."""
    deleted_rows = db.execute(
        f"DELETE FROM photos WHERE key {IN_LIST} OR photographer {IN_LIST} RETURNING key, cell",
        [encode_list_parameter(keys), encode_list_parameter(photographers)],
    ).fetchall()
    deleted_keys = [key for key, _ in deleted_rows]
    # Also blocklist each photo of a photographer, because another file may credit another name.
    Blocklist(db).add_entries(EntryType.PHOTO, deleted_keys)
    refresh_cells(db, {cell for _, cell in deleted_rows})
    return deleted_keys


def upsert_photos(db: Connection, photos: pl.DataFrame) -> tuple[int, set[int]]:
    """Insert the new `photos`, and merge the others into their stored rows.

    Return the number of new photos and the changed cells. The caller must pass those cells to
    `refresh_cells`, which a long import does once, at its end.
    """
    photos = merge_duplicate_photos(photos.select(PHOTO_SCHEMA.names()))
    (last_rowid,) = db.execute("SELECT coalesce(max(rowid), 0) FROM photos").fetchone()
    rows = _assign_cells(photos)
    added_count = insert_frame(db, "photos", rows, on_conflict="(key) DO NOTHING")
    if added_count == photos.height:
        return added_count, set(rows["cell"].unique())

    # The unary plus makes the query planner use the index on `key` instead of a rowid range.
    sql = f"SELECT {', '.join(PHOTO_SCHEMA)} FROM photos WHERE key {IN_LIST} AND +rowid <= ?"
    stored = select_frame(db, PHOTO_SCHEMA, sql, [encode_list_parameter(photos["key"]), last_rowid])
    incoming_versions = _subtract_rows(photos, stored).join(stored, on="key", how="semi")
    stored_versions = stored.join(incoming_versions, on="key", how="semi")
    merged = merge_duplicate_photos(pl.concat([stored_versions, incoming_versions]))
    updated = _assign_cells(_subtract_rows(merged, stored_versions))
    insert_frame(db, "photos", updated, on_conflict=UPDATE_ON_CONFLICT_SQL)

    added = rows.join(stored, on="key", how="anti")
    replaced = _assign_cells(stored_versions.join(updated, on="key", how="semi"))
    return added_count, set(pl.concat([added["cell"], updated["cell"], replaced["cell"]]).unique())


def refresh_cells(db: Connection, cells: Iterable[int]) -> None:
    """Recount `cells` and advance their revision, so that the next build detects the change."""
    cell_list = encode_list_parameter(cells)
    (last_revision,) = db.execute("SELECT coalesce(max(revision), 0) FROM cells").fetchone()
    revision = max(time.time_ns(), last_revision + 1)  # The clock may be coarse or set back.
    db.execute(f"DELETE FROM cells WHERE cell {IN_LIST}", [cell_list])
    db.execute(
        f"""INSERT INTO cells SELECT cell, count(*), count(DISTINCT photographer), ? FROM photos
        WHERE cell {IN_LIST} GROUP BY cell""",
        [revision, cell_list],
    )


def replace_photos(db: Connection, batches: Iterable[pl.DataFrame]) -> None:
    """Replace all stored photos with `batches`."""
    changed_cells = {cell for (cell,) in db.execute("SELECT cell FROM cells")}
    db.execute("DELETE FROM photos")
    for photos in batches:
        _, batch_cells = upsert_photos(db, photos)
        changed_cells |= batch_cells
    refresh_cells(db, changed_cells)


def _forget_revealed_ids(
    db: Connection, blocklist: Blocklist, photos: pl.DataFrame, identities: pl.DataFrame
) -> None:
    """Forget each id in `photos` that has a forgotten name's photo, or is alone in having the name.

    `identities` is the result of `resolve_identities(photos)`.
    """
    ids = identities.filter("is_id")
    owners = photos.filter(blocklist.mark_listed(EntryType.UNLINKED_PHOTO, photos["key"]))
    revealed = ids.join(owners, on="photographer", how="semi")
    has_unlinked_name = blocklist.mark_listed(EntryType.UNLINKED_NAME, ids["name_key"])
    if has_unlinked_name.any():
        credits = pl.concat([read_credits(db), photos.select(CREDIT_SCHEMA.names())])
        unambiguous_names = resolve_identities(credits).filter(id_count=1)
        named = ids.filter(has_unlinked_name).join(unambiguous_names, on="name_key", how="semi")
        revealed = pl.concat([revealed, named])
    if revealed.height:
        blocklist.add_entries(EntryType.ID, revealed["photographer"])
        # From now on, another id with the same name is another person.
        blocklist.remove_entries(EntryType.UNLINKED_NAME, revealed["name_key"].to_list())
        delete_photos(db, [], revealed["photographer"].to_list())


def _assign_cells(photos: pl.DataFrame) -> pl.DataFrame:
    """Add the `cell` column and sort by it, so that a build's reads by cell are sequential."""
    cells = compute_cell_ids(photos["lat"].to_numpy(), photos["lon"].to_numpy())
    return photos.with_columns(cell=cells).sort("cell", maintain_order=True)


def _subtract_rows(photos: pl.DataFrame, excluded: pl.DataFrame) -> pl.DataFrame:
    return photos.join(excluded, on=PHOTO_SCHEMA.names(), how="anti", nulls_equal=True)
