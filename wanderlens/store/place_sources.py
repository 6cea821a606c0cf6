"""The list of the catalog's sources. Imports no numerical library, so `status` starts quickly."""

from typing import NamedTuple

from wanderlens.store.database import Connection


class PlaceSource(NamedTuple):
    """A row of `place_sources`. The migration describes the columns."""

    name: str
    path: str
    fingerprint: str
    imported_at: str
    extract_name: str | None = None
    cut_cells: str | None = None


class SourceCounts(NamedTuple):
    """The amount of stored content of a source."""

    place_count: int
    street_count: int
    shape_count: int


def list_place_sources(db: Connection) -> list[PlaceSource]:
    """Return all sources, sorted by name."""
    return [PlaceSource(*row) for row in db.execute("SELECT * FROM place_sources ORDER BY name")]


def add_place_source(db: Connection, source: PlaceSource) -> None:
    """Insert `source`, with no content."""
    db.execute("INSERT INTO place_sources VALUES (?, ?, ?, ?, ?, ?)", source)


def count_source_content(db: Connection, source_name: str) -> SourceCounts:
    """Count the places, streets and shapes of the source `source_name`."""
    tile_query = "SELECT coalesce(sum(row_count), 0) FROM map_tiles WHERE source = :name AND layer"
    sql = f"""SELECT (SELECT count(*) FROM places WHERE source = :name),
        ({tile_query} = 'streets'), ({tile_query} = 'shapes')"""
    return SourceCounts(*db.execute(sql, {"name": source_name}).fetchone())


def read_catalog_revision(db: Connection) -> int | None:
    """Return a value that changes whenever the catalog does."""
    revision: int | None = db.execute("SELECT max(revision) FROM catalog_cells").fetchone()[0]
    return revision
