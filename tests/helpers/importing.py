"""Shortcuts for cleaning columns and reading files."""

import polars as pl

from pipeline.sources.cleaning import BatchCleaner
from pipeline.sources.format_detection import read_photo_files
from pipeline.sources.options import ImportOptions
from wanderlens.store.importing import read_external_table


def clean_columns(cleaner_source="file", options=None, **columns):
    """Clean `columns`, with a default photographer and default coordinates."""
    row_count = len(next(iter(columns.values())))
    defaults = {"photographer": "ann", "lat": "45.5", "lon": "4.5"}
    table = pl.DataFrame({name: [value] * row_count for name, value in defaults.items()} | columns)
    return BatchCleaner(cleaner_source, options or ImportOptions()).clean_batch(table)


def read_photo_file(path, on_ignored_file=lambda name, message: None, **options):
    """Return the photos at `path`, and the rejected rows as `(row_number, reason)` pairs."""
    options = ImportOptions(**options)
    batches = list(read_photo_files([path], options, read_external_table, on_ignored_file))
    rejections = [row for batch in batches for row in batch.rejected_rows["row", "reason"].rows()]
    return pl.concat(batch.photos for batch in batches), rejections
