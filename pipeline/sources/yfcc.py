"""The YFCC100M dataset: its headerless text files and its SQLite database."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import batched
from pathlib import Path

import polars as pl

from pipeline.sources.column_mapping import map_records
from pipeline.sources.columns import Record
from pipeline.sources.limits import RECORD_BATCH_SIZE
from pipeline.sources.options import ImportOptions
from pipeline.sources.urls_and_licenses import FLICKR_NSID_PATTERN

type SqliteTableReader = Callable[[Path, str], Iterator[Record]]
"""Yields the rows of a named table in a database file, or raises `NotPhotoDataError`."""

COLUMNS = (
    *("photoid", "uid", "unickname", "datetaken", "dateuploaded", "capturedevice", "title"),
    *("description", "usertags", "machinetags", "longitude", "latitude", "accuracy", "pageurl"),
    *("downloadurl", "licensename", "licenseurl", "serverid", "farmid", "secret"),
    *("secretoriginal", "ext", "marker"),
)
EXTENDED_COLUMNS = ("line", "photoid", "hash", *COLUMNS[1:])
TABLE_NAME = "yfcc100m_dataset"


def infer_yfcc_headers(row: Sequence[str]) -> Sequence[str] | None:
    """Return the column names if `row` has the 23- or 25-column YFCC100M layout, else `None`."""
    for names in COLUMNS, EXTENDED_COLUMNS:
        has_column_count = len(row) >= len(names) and not any(row[len(names) :])
        if has_column_count and re.match(FLICKR_NSID_PATTERN, row[names.index("uid")]):
            return names
    return None


def read_yfcc_database(
    path: Path, read_table: SqliteTableReader, options: ImportOptions
) -> Iterator[pl.DataFrame]:
    """Yield raw tables from the YFCC100M SQLite file at `path`, using `read_table`."""
    for records in batched(read_table(path, TABLE_NAME), RECORD_BATCH_SIZE, strict=False):
        yield map_records(records, options)
