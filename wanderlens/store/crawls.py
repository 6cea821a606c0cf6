"""Storage of crawl checkpoints, listed Commons files and Wikipedia articles."""

import json
from collections.abc import Iterable

import numpy as np
import polars as pl

from pipeline.catalog.coverage import dilate_cells
from pipeline.core.article_schema import ARTICLE_SCHEMA
from pipeline.core.geo import compute_cell_ids
from wanderlens.store.database import IN_LIST, Connection, encode_list_parameter
from wanderlens.store.dataframe_io import insert_frame, select_frame
from wanderlens.store.photos import add_photos, refresh_cells
lazy from pipeline.sources.crawl import COMMONS_FILE_SCHEMA, CrawlState, CrawlStep
lazy from pipeline.sources.crawl.areas import Area

GEOTAG_SCHEMA = pl.Schema({"photographer": pl.String, "lat": pl.Float64, "lon": pl.Float64})
WIKIDATA_REFERENCE_SCHEMA = pl.Schema(
    {"wikidata_id": pl.String, "lat": pl.Float64, "lon": pl.Float64}
)


def read_crawl_state(db: Connection, crawl_name: str) -> CrawlState:
    """Return the last checkpoint of `crawl_name`, or an empty state."""
    row = db.execute("SELECT state FROM crawls WHERE name = ?", [crawl_name]).fetchone()
    return json.loads(row[0]) if row else {}


def save_crawl_step(db: Connection, crawl_name: str, step: CrawlStep) -> int:
    """Store the results and the checkpoint of `step`, and return the number of new photos."""
    db.execute("INSERT OR REPLACE INTO crawls VALUES (?, ?)", [crawl_name, json.dumps(step.state)])
    on_conflict = "(page) DO UPDATE SET opened = opened OR excluded.opened"
    insert_frame(db, "commons_files", step.commons_files, on_conflict=on_conflict)
    db.executemany("INSERT OR IGNORE INTO licences VALUES (?, ?)", step.licence_urls.items())
    return add_photos(db, step.photos) if step.photos.height else 0


def read_commons_files(db: Connection, area: Area) -> pl.DataFrame:
    """Return the listed Commons files in `area`, in `COMMONS_FILE_SCHEMA`."""
    return _select_in_area(db, "commons_files", COMMONS_FILE_SCHEMA, area)


def read_geotags(db: Connection, area: Area) -> pl.DataFrame:
    """Return the photos in `area`, in `GEOTAG_SCHEMA`."""
    return _select_in_area(db, "photos", GEOTAG_SCHEMA, area)


def read_wikidata_references(db: Connection, area: Area) -> pl.DataFrame:
    """Return the places in `area` that have a Wikidata id, in `WIKIDATA_REFERENCE_SCHEMA`."""
    places = _select_in_area(db, "places", WIKIDATA_REFERENCE_SCHEMA, area)
    return (
        places.drop_nulls().sort(pl.all()).unique("wikidata_id", keep="first", maintain_order=True)
    )


def read_article_page_ids(db: Connection) -> list[int]:
    """Return the page ids of all stored articles."""
    return [page_id for (page_id,) in db.execute("SELECT page FROM articles")]


def save_articles(db: Connection, articles: pl.DataFrame) -> None:
    """Store `articles`, and mark the cells that they can affect as changed."""
    cell_ids = compute_cell_ids(articles["lat"].to_numpy(), articles["lon"].to_numpy())
    rows = articles.with_columns(cell=cell_ids)
    insert_frame(db, "articles", rows, on_conflict="(page) DO NOTHING")
    refresh_cells(db, _add_adjacent_cells(cell_ids))


def read_articles(db: Connection, cell_ids: Iterable[int]) -> pl.DataFrame:
    """Return the articles that have a summary and lie in or next to `cell_ids`.

    Adjacent cells are included because a landmark is often photographed from a distance.
    """
    if not db.execute("SELECT 1 FROM articles LIMIT 1").fetchone():
        return ARTICLE_SCHEMA.to_frame()
    return select_frame(
        db,
        ARTICLE_SCHEMA,
        f"""SELECT {", ".join(ARTICLE_SCHEMA)} FROM articles
        WHERE cell {IN_LIST} AND summary != '' ORDER BY page""",
        [encode_list_parameter(_add_adjacent_cells(cell_ids))],
    )


def _add_adjacent_cells(cell_ids: Iterable[int]) -> list[int]:
    return list(map(int, dilate_cells(np.fromiter(cell_ids, np.int64), 1)))


def _select_in_area(db: Connection, table: str, schema: pl.Schema, area: Area) -> pl.DataFrame:
    query = f"""SELECT {", ".join(schema)} FROM {table}
        WHERE lat >= ? AND lon >= ? AND lat <= ? AND lon <= ?"""
    return area.filter_rows(pl.concat(select_frame(db, schema, query, box) for box in area.boxes))
