"""The SQL that only an import needs."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import polars as pl

from pipeline.core.errors import UserError
from pipeline.core.parallel import run_task_pair
from pipeline.sources.columns import NotPhotoDataError, Record
from pipeline.sources.deduplication import merge_duplicate_photos
from wanderlens.store.database import Connection, Database, format_file_uri
from wanderlens.store.photo_columns import encode_cell_copies, list_open_licences, save_cell_copies
from wanderlens.store.photos import refresh_cells, store_photos

# Keys arrive in random order. This cache holds the key index of ten million photos.
BULK_CACHE_SIZE_KIB = 300_000
MAX_RETAINED_PHOTOS = 2_000_000
"""About 0.5 GB. A larger initial import writes no columnar copy."""


class PhotoImport:
    """The batches of one import. Its transaction must roll back unless `finish` is called.

    An initial import, into a database that never had photos, creates `photos_by_cell` with one
    sort at its end, and retains its photos for their columnar copy.
    """

    def __init__(self, db: Connection) -> None:
        self.db = db
        self._changed_cells: set[int] = set()
        self._deferred_index_sql = ""
        self._retained_batches: list[pl.DataFrame] = []
        self._row_count = self._added_count = 0
        tables = "photos", "forgotten", "key_versions"
        if not any(db.execute(f"SELECT 1 FROM {table}").fetchone() for table in tables):
            query = "SELECT sql FROM sqlite_master WHERE name = 'photos_by_cell'"
            (self._deferred_index_sql,) = db.execute(query).fetchone()
            db.execute("DROP INDEX photos_by_cell")

    def store_batch(
        self, photos: pl.DataFrame, released_photos: pl.DataFrame | None
    ) -> tuple[pl.DataFrame, int]:
        """Call `store_photos`, and return the stored photos and the number of new ones."""
        photos, added_count, changed_cells = store_photos(self.db, photos, released_photos)
        self._changed_cells |= changed_cells
        self._row_count += photos.height
        self._added_count += added_count
        if self._deferred_index_sql and self._row_count <= MAX_RETAINED_PHOTOS:
            self._retained_batches.append(photos)
        else:
            self._retained_batches.clear()
        return photos, added_count

    def finish(self) -> None:
        """Write the index, the cell counts and the columnar copy."""
        if not self._retained_batches:
            self._index_cells()
            return
        photos = pl.concat(self._retained_batches)
        open_licences = list_open_licences(self.db, photos["licence"].unique())
        if self._added_count < photos.height:
            photos = merge_duplicate_photos(photos)  # Associative, so it gives the stored rows.
        _, copies = run_task_pair(
            self._index_cells, partial(encode_cell_copies, photos, open_licences)
        )
        save_cell_copies(self.db, copies)

    def _index_cells(self) -> None:
        if self._deferred_index_sql:
            self.db.execute(self._deferred_index_sql)
        refresh_cells(self.db, self._changed_cells)


@contextmanager
def open_bulk_write_transaction(database: Database) -> Iterator[Connection]:
    """Open a write transaction on `database` with a page cache sized for bulk inserts."""
    with database.open_write_transaction() as db:
        db.execute(f"PRAGMA cache_size = -{BULK_CACHE_SIZE_KIB}")
        yield db


def read_external_table(path: Path, table_name: str) -> Iterator[Record]:
    """Yield the rows of `table_name` in the user's SQLite file at `path`, without modifying it."""
    uri = f"{format_file_uri(path)}?immutable=1"  # Creates no journal file.
    try:
        with closing(sqlite3.connect(uri, uri=True, check_same_thread=False)) as db:
            query = "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?"
            if not db.execute(query, [table_name]).fetchone():
                raise NotPhotoDataError(
                    f"the database has no table {table_name}; export its photos as CSV."
                )
            cursor = db.execute(f"SELECT * FROM {table_name}")
            column_names = [column[0] for column in cursor.description]
            for row in cursor:
                yield dict(zip(column_names, row, strict=True))
    except sqlite3.Error as error:
        cause = str(error).partition("\n")[0]
        raise UserError(f"corrupt file ({cause}); save or download it again.") from error
