"""The photo columns that a build reads, and their copy in `cell_columns`.

The copy is ten times as fast to read as the rows. Only an initial import writes it, because it
has the photos in memory, and triggers delete a cell's copy when any of its photos changes.
"""

import zlib
from collections.abc import Iterable

import polars as pl

from pipeline.core.geo import compute_cell_ids
from pipeline.core.photo_schema import PHOTO_SCHEMA
from wanderlens.store.database import IN_LIST, Connection, encode_list_parameter
from wanderlens.store.dataframe_io import deserialize_frame, select_large_frame, serialize_frame

DISPLAY_ONLY_COLUMNS = "source", "licence", "image_url", "page_url"
BUILD_PHOTO_SCHEMA = pl.Schema(
    {name: dtype for name, dtype in PHOTO_SCHEMA.items() if name not in DISPLAY_ONLY_COLUMNS}
    | {"cell": pl.Int64(), "showable": pl.Boolean()}  # See `IS_SHOWABLE_SQL`.
)
OPEN_LICENCE_PATTERNS = (
    *("CC_BY%", "CC0%", "CC-0", "CC%Zero", "Creative Commons%", "Attribution"),
    *("Public Domain%", "PD", "PD-%", "PDM%", "No known copyright restrictions", "No restrictions"),
    *("United States Government Work", "Copyrighted free use", "GFDL%", "FAL", "Free Art Licen%"),
)
"""The `LIKE` patterns of the licences that allow display. Any other licence counts as closed."""
IS_OPEN_LICENCE_SQL = " OR ".join(f"licence LIKE '{pattern}'" for pattern in OPEN_LICENCE_PATTERNS)
SHOWABLE_COLUMNS = "image_url", "page_url", "licence"
IS_SHOWABLE_SQL = "({} AND ({}))".format(
    " AND ".join(f"{column} NOT NULL" for column in SHOWABLE_COLUMNS), IS_OPEN_LICENCE_SQL
)
"""Whether a photo has an image, a source page and an open licence."""
COPY_FORMAT = zlib.crc32(f"{BUILD_PHOTO_SCHEMA} {IS_SHOWABLE_SQL}".encode())
"""A copy in another format is ignored."""
MIN_COPIED_CELL_PHOTOS = 200
"""Fewer rows do not repay the fixed cost of writing and reading an Arrow stream."""


def read_photos(db: Connection, cells: Iterable[int]) -> pl.DataFrame:
    """Return the photos in `cells` in `BUILD_PHOTO_SCHEMA`, sorted by `cell`."""
    cells = list(cells)
    sql = f"SELECT cell, content FROM cell_columns WHERE cell {IN_LIST} AND format = ?"
    rows = db.execute(sql, [encode_list_parameter(cells), COPY_FORMAT])
    copies = {cell: deserialize_frame(content) for cell, content in rows}

    sql = f"SELECT *, {IS_SHOWABLE_SQL} AS showable FROM photos WHERE cell {IN_LIST}"
    parameters = [encode_list_parameter(cell for cell in cells if cell not in copies)]
    photos = select_large_frame(db, BUILD_PHOTO_SCHEMA, sql, parameters, group_column="cell")
    parts, start = list[pl.DataFrame](), 0
    for cell in sorted(copies):
        stop = photos["cell"].search_sorted(cell)
        parts += photos[start:stop], copies[cell]
        start = stop
    return pl.concat([*parts, photos[start:]], rechunk=True)


def list_open_licences(db: Connection, licences: Iterable[str | None]) -> list[str]:
    """Return those of `licences` that allow display."""
    sql = f"SELECT value AS licence FROM json_each(?) WHERE {IS_OPEN_LICENCE_SQL}"
    return [licence for (licence,) in db.execute(sql, [encode_list_parameter(licences)])]


def encode_cell_copies(photos: pl.DataFrame, open_licences: list[str]) -> dict[int, bytes]:
    """Return the copy of each dense cell. `photos` has every stored row of its cells."""
    is_showable = pl.all_horizontal(
        pl.col(SHOWABLE_COLUMNS).is_not_null(), pl.col("licence").is_in(open_licences)
    )
    cells = compute_cell_ids(photos["lat"].to_numpy(), photos["lon"].to_numpy())
    columns = photos.with_columns(cell=cells, showable=is_showable)[BUILD_PHOTO_SCHEMA.names()]
    groups = columns.select("cell").with_row_index().group_by("cell").agg("index").sort("cell")
    dense_groups = groups.filter(pl.col("index").list.len() >= MIN_COPIED_CELL_PHOTOS)
    return {
        cell: serialize_frame(columns[indices])
        for cell, indices in zip(dense_groups["cell"], dense_groups["index"], strict=True)
    }


def save_cell_copies(db: Connection, copies: dict[int, bytes]) -> None:
    """Store the result of `encode_cell_copies`, after `refresh_cells` has counted its cells."""
    rows = [(cell, COPY_FORMAT, content) for cell, content in copies.items()]
    db.executemany("INSERT INTO cell_columns VALUES (?, ?, ?)", rows)
