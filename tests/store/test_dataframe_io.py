import sqlite3
from contextlib import closing

import polars as pl
import pytest

from wanderlens.store import dataframe_io
from wanderlens.store.dataframe_io import insert_frame, select_frame, select_large_frame


@pytest.fixture
def db():
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("CREATE TABLE items (id NOT NULL UNIQUE, text, flag, blob, all_null)")
        yield connection


@pytest.mark.parametrize("batch_size_bytes", [1, 1_000])
@pytest.mark.parametrize("sql", ["SELECT * FROM points", "SELECT * FROM points WHERE false"])
def test_select_large_frame_equals_select_frame(db, sql, batch_size_bytes, monkeypatch):
    monkeypatch.setattr(dataframe_io, "BATCH_SIZE_BYTES", batch_size_bytes)
    schema = pl.Schema({"cell": pl.Int64, "text": pl.String, "lon": pl.Float64, "flag": pl.Boolean})
    rows = [(1, 'a "b", \\ [c]\n🌍', -179.9999999, 1), (1, None, 45.0, 0), (2, "[1]", 1e-07, 1)]
    db.execute("CREATE TABLE points (cell, text, lon, flag)")
    db.executemany("INSERT INTO points VALUES (?, ?, ?, ?)", rows)
    assert select_large_frame(db, schema, sql, [], "cell").equals(select_frame(db, schema, sql))


def test_a_frame_round_trips_through_full_and_partial_statements(db):
    row_count = 2 * dataframe_io.ROWS_PER_STATEMENT + 50
    rows = [
        (index, [None, "é'?"][index % 2], [True, False, None][index % 3], b"\0", None)
        for index in range(row_count)
    ]
    schema = pl.Schema(
        {
            "id": pl.Int64,
            "text": pl.String,
            "flag": pl.Boolean,
            "blob": pl.Binary,
            "all_null": pl.Float64,
        }
    )
    frame = pl.DataFrame(rows, schema, orient="row")
    assert insert_frame(db, "items", frame) == row_count
    assert select_frame(db, schema, "SELECT * FROM items").equals(frame)


def test_a_conflict_raises_unless_on_conflict_is_given(db):
    insert_frame(db, "items", pl.DataFrame({"id": [1]}))
    assert insert_frame(db, "items", pl.DataFrame({"id": [1, 2]}), on_conflict="DO NOTHING") == 1
    with pytest.raises(sqlite3.IntegrityError):
        insert_frame(db, "items", pl.DataFrame({"id": [1]}))
