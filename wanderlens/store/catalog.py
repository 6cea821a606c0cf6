"""Storage of the catalog's places, streets and shapes. It shares `photos.db` with the photos."""

import time
from collections.abc import Iterable

import polars as pl

from pipeline.core.catalog_schema import (
    DETAILED_PLACE_SCHEMA,
    PLACE_DETAIL_SCHEMA,
    SHAPE_SCHEMA,
    STREET_SCHEMA,
    Catalog,
)
from pipeline.core.geo import compute_cell_ids
from wanderlens.store.database import IN_LIST, Connection, encode_list_parameter
from wanderlens.store.dataframe_io import (
    deserialize_frame,
    insert_frame,
    select_frame,
    serialize_frame,
)
lazy from pipeline.catalog.readers.records import CatalogContent

CATALOG_CELL_SCHEMA = pl.Schema({"cell": pl.Int64, "revision": pl.Int64})
COORDINATE_SCALE = 10_000_000
"""Streets are stored in OpenStreetMap's own unit, as 32-bit integers."""
_EMPTY_CATALOG = Catalog()


def save_catalog_content(db: Connection, source_name: str, content: CatalogContent) -> None:
    """Store `content` as that of the source `source_name`, which must exist and be empty."""
    cell_ids = compute_cell_ids(content.places["lat"].to_numpy(), content.places["lon"].to_numpy())
    places = content.places.with_columns(source=pl.lit(source_name), cell=cell_ids)
    insert_frame(db, "places", places.sort("cell", maintain_order=True))
    scaled = (pl.element() * COORDINATE_SCALE).round().cast(pl.Int32)
    streets = content.streets.with_columns(pl.col("lat", "lon").list.eval(scaled))
    for layer, rows in ("streets", streets), ("shapes", content.shapes):
        tiles = rows.partition_by("cell", as_dict=True, include_key=False)
        db.executemany(
            "INSERT INTO map_tiles VALUES (?, ?, ?, ?, ?)",
            (
                (source_name, layer, cell, tile.height, serialize_frame(tile))
                for (cell,), tile in tiles.items()
            ),
        )
    _mark_source_cells_changed(db, source_name)


def delete_place_source(db: Connection, source_name: str) -> None:
    """Delete the source `source_name`, if it exists, with its content."""
    _mark_source_cells_changed(db, source_name)
    db.execute("DELETE FROM place_sources WHERE name = ?", [source_name])


def save_place_details(db: Connection, details: pl.DataFrame) -> None:
    """Store `details`, which has `wikidata_id` and any other columns of `PLACE_DETAIL_SCHEMA`.

    Absent columns keep their stored values.
    """
    assignments = ", ".join(f"{name} = excluded.{name}" for name in details.columns)
    insert_frame(db, "place_details", details, f"(wikidata_id) DO UPDATE SET {assignments}")
    sql = f"SELECT cell FROM places WHERE wikidata_id {IN_LIST}"
    _mark_cells_changed(db, sql, encode_list_parameter(details["wikidata_id"]))


def read_catalog_cells(db: Connection) -> pl.DataFrame:
    """Return each cell that has or had content, in `CATALOG_CELL_SCHEMA`, sorted by `cell`."""
    return select_frame(db, CATALOG_CELL_SCHEMA, "SELECT * FROM catalog_cells ORDER BY cell")


def read_catalog_revisions(db: Connection, cells: Iterable[int]) -> list[tuple[int, int]]:
    """Return the sorted (cell, revision) of those of `cells` that have or had content."""
    sql = f"SELECT cell, revision FROM catalog_cells WHERE cell {IN_LIST} ORDER BY cell"
    return [(cell, revision) for cell, revision in db.execute(sql, [encode_list_parameter(cells)])]


def read_catalog(db: Connection, cells: Iterable[int], local_cells: Iterable[int]) -> Catalog:
    """Return the catalog in `cells`. Places in `local_cells` are marked with `is_local`."""
    cell_list = encode_list_parameter(cells)
    if cell_list == "[]":
        return _EMPTY_CATALOG
    streets = _read_layer(db, "streets", cell_list, STREET_SCHEMA, ["way_id", "node_ids"])
    return Catalog(
        read_places(db, cells, local_cells),
        streets.with_columns(pl.col("lat", "lon") / COORDINATE_SCALE),
        _read_layer(db, "shapes", cell_list, SHAPE_SCHEMA, ["external_id", "geometry"]),
    )


def read_places(db: Connection, cells: Iterable[int], local_cells: Iterable[int]) -> pl.DataFrame:
    """Return the places of all sources in `cells`, in `DETAILED_PLACE_SCHEMA`."""
    columns = [name for name in DETAILED_PLACE_SCHEMA if name != "is_local"]
    sql = f"""SELECT {", ".join(columns)}, cell {IN_LIST}
        FROM places LEFT JOIN place_details USING (wikidata_id)
        WHERE cell {IN_LIST} ORDER BY external_id, source"""
    parameters = [encode_list_parameter(local_cells), encode_list_parameter(cells)]
    return select_frame(db, DETAILED_PLACE_SCHEMA, sql, parameters)


def read_place_details(db: Connection) -> pl.DataFrame:
    """Return all stored details, in `PLACE_DETAIL_SCHEMA`."""
    sql = f"SELECT {', '.join(PLACE_DETAIL_SCHEMA)} FROM place_details"
    return select_frame(db, PLACE_DETAIL_SCHEMA, sql)


def _read_layer(
    db: Connection, layer: str, cell_list: str, schema: pl.Schema, key_columns: list[str]
) -> pl.DataFrame:
    """Return the rows of `layer`, without the duplicates that overlapping sources have."""
    sql = f"SELECT content FROM map_tiles WHERE layer = ? AND cell {IN_LIST} ORDER BY cell, source"
    tiles = [deserialize_frame(content) for (content,) in db.execute(sql, [layer, cell_list])]
    rows = pl.concat(tiles, rechunk=True).cast(schema) if tiles else schema.to_frame()
    return rows.unique(key_columns, keep="first", maintain_order=True)


def _mark_source_cells_changed(db: Connection, source_name: str) -> None:
    sql = """SELECT cell FROM (SELECT cell, source FROM places
        UNION SELECT cell, source FROM map_tiles) WHERE source = ?"""
    _mark_cells_changed(db, sql, source_name)


def _mark_cells_changed(db: Connection, cell_query: str, parameter: str) -> None:
    """Advance the revision of the cells that `cell_query` selects, for the next build."""
    (last_revision,) = db.execute("SELECT coalesce(max(revision), 0) FROM catalog_cells").fetchone()
    revision = max(time.time_ns(), last_revision + 1)  # The clock may be coarse or set back.
    sql = f"INSERT OR REPLACE INTO catalog_cells SELECT cell, ? FROM ({cell_query})"
    db.execute(sql, [revision, parameter])
