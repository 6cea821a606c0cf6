"""Bulk transfer of tables between Polars and SQLite."""

import io
import math
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import polars as pl

from wanderlens.store.database import Connection, Row

BATCH_ROW_COUNT = 4_000
"""Small enough that the Python objects of a batch stay in the CPU cache."""
BATCH_SIZE_BYTES = 8_000_000
"""Small enough that the allocator reuses memory, which is faster than mapping new pages."""
ROWS_PER_STATEMENT = 200
"""Three times as fast as single-row inserts, and within SQLite's limit of 32,766 parameters."""
SQL_COLUMN_NAMES = {
    "cover_photo_key": "photo",
    "density_thumbnail": "patch",
    "landmark_count": "landmarks",
    "landmark_id": "landmark",
    "landmark_rank": "rank",
    "photo_count": "photos",
    "photographer_count": "photographers",
}
"""The documented SQL name of each data-frame column that has a different one."""


def format_column_list(columns: Iterable[str]) -> str:
    """Return the SQL names of the data-frame `columns`, separated by commas."""
    return ", ".join(SQL_COLUMN_NAMES.get(column, column) for column in columns)


def select_frame(
    db: Connection, schema: pl.Schema, sql: str, parameters: Sequence[object] = ()
) -> pl.DataFrame:
    """Run the query `sql`, whose columns match `schema` by position, and return its rows."""
    cursor = db.cursor()
    cursor.row_factory = None
    cursor.execute(sql, parameters)
    batches = [schema.to_frame()]
    while rows := cursor.fetchmany(BATCH_ROW_COUNT):
        batches.append(pl.DataFrame(rows, schema=schema, orient="row"))
    return pl.concat(batches, rechunk=True)


def select_large_frame(
    db: Connection, schema: pl.Schema, sql: str, parameters: Sequence[object], group_column: str
) -> pl.DataFrame:
    """Return the `schema` columns of the query `sql`, ordered by the indexed `group_column`.

    SQLite encodes each column of a group as one JSON array, which avoids a Python object per
    value. Floats are rounded to 15 significant digits.
    """
    aggregates = ", ".join(f"CAST(json_group_array({name}) AS BLOB)" for name in schema)
    query = f"SELECT {aggregates} FROM ({sql}) GROUP BY {group_column} ORDER BY {group_column}"
    decoders = [
        pl.col(name)
        .cast(pl.String)
        .str.json_decode(pl.List(pl.Int8 if dtype == pl.Boolean else dtype))
        .explode()
        .cast(dtype)
        for name, dtype in schema.items()
    ]

    def decode_batch(groups: list[tuple[bytes, ...]]) -> pl.DataFrame:
        return pl.DataFrame(groups, dict.fromkeys(schema, pl.Binary), orient="row").select(decoders)

    with ThreadPoolExecutor(max_workers=1) as executor:
        batches = executor.map(decode_batch, _batch_rows_by_size(db.execute(query, parameters)))
        return pl.concat([schema.to_frame(), *batches], rechunk=True)


def insert_frame(db: Connection, table: str, frame: pl.DataFrame, on_conflict: str = "") -> int:
    """Insert `frame` into `table`, and return the number of rows written.

    `on_conflict` is the SQL that follows `ON CONFLICT`, such as `DO NOTHING`.
    """
    initial_change_count = db.total_changes
    # OR FAIL avoids a statement journal; an error rolls back the whole transaction anyway.
    insert_clause = f"INSERT OR FAIL INTO {table} ({format_column_list(frame.columns)})"
    conflict_clause = on_conflict and f"ON CONFLICT {on_conflict}"
    for batch in frame.iter_slices(BATCH_ROW_COUNT):
        # An all-null column becomes an SQL literal, so that it needs no binding.
        bound_columns = [column for column in batch if column.count()]
        placeholders = f"({', '.join('?' if column.count() else 'NULL' for column in batch)})"
        width = len(bound_columns)
        values: list[object] = [None] * (batch.height * width)
        for index, column in enumerate(bound_columns):
            values[index::width] = _convert_to_parameters(column)
        # Use only two statement lengths, because preparing one costs more than executing it.
        split = batch.height - batch.height % ROWS_PER_STATEMENT
        for start, stop, step in (0, split, ROWS_PER_STATEMENT), (split, batch.height, 1):
            db.executemany(
                f"{insert_clause} VALUES {', '.join([placeholders] * step)} {conflict_clause}",
                (values[row * width : (row + step) * width] for row in range(start, stop, step)),
            )
    return db.total_changes - initial_change_count


def serialize_frame(frame: pl.DataFrame) -> bytes:
    """Encode `frame` as a compressed Arrow IPC stream, for storage in one BLOB."""
    buffer = io.BytesIO()
    # The newer layout of strings shares buffers, which may hold rows that `frame` excludes.
    frame.write_ipc_stream(buffer, compression="lz4", compat_level=pl.CompatLevel.oldest())
    return buffer.getvalue()


def deserialize_frame(content: bytes) -> pl.DataFrame:
    """Decode `content` that `serialize_frame` wrote."""
    return pl.read_ipc_stream(content)


def _batch_rows_by_size(rows: Iterable[Row]) -> Iterator[list[tuple[bytes, ...]]]:
    batch, size_bytes = [], 0
    for row in rows:
        batch.append(tuple(row))
        size_bytes += sum(map(len, row))
        if size_bytes >= BATCH_SIZE_BYTES:
            yield batch
            batch, size_bytes = [], 0
    if batch:
        yield batch


def _convert_to_parameters(column: pl.Series) -> list[object]:
    """Replace bools with ints, and None with NaN, which SQLite stores as NULL.

    The sqlite3 module would otherwise look up an adapter for every such value.
    """
    values = (column.cast(pl.Int8) if column.dtype == pl.Boolean else column).to_list()
    if not column.has_nulls():
        return values
    return [math.nan if value is None else value for value in values]
