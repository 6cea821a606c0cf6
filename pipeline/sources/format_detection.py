"""The entry point for reading files: detects each format, runs its reader and cleans the rows."""

import codecs
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path, PurePath

import polars as pl

from pipeline.core.errors import UserError
from pipeline.sources.archives import (
    ZIP_SIGNATURES,
    InputFile,
    iterate_files,
    translate_file_errors,
)
from pipeline.sources.cleaning import BatchCleaner, CleanedBatch
from pipeline.sources.columns import AmbiguousColumnsError, NotPhotoDataError
from pipeline.sources.csv_reader import read_csv
from pipeline.sources.header_detection import find_missing_columns
from pipeline.sources.json_reader import JSON_START_PATTERN, read_json, read_json_lines
from pipeline.sources.limits import FILE_BATCH_SIZE, RECORD_BATCH_SIZE
from pipeline.sources.options import ImportOptions
from pipeline.sources.table_readers import read_parquet, read_workbook
from pipeline.sources.xml_reader import read_xml
from pipeline.sources.yfcc import SqliteTableReader, read_yfcc_database
lazy from pipeline.sources.jpeg_reader import read_jpeg

JPEG_SIGNATURE = b"\xff\xd8\xff"
PARQUET_SIGNATURE = b"PAR1"
SQLITE_SIGNATURE = b"SQLite format 3"
CSV_SUFFIXES = (".csv", ".tsv", ".tab")
JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")
JSON_SUFFIXES = (".json", ".geojson")
TEXT_SUFFIXES = (*CSV_SUFFIXES, *JSON_LINES_SUFFIXES, *JSON_SUFFIXES, ".txt", ".xml", "")
DOCUMENTATION_PREFIXES = ("readme", "licen", "copying")
BINARY_FORMAT_ERRORS = (
    pl.exceptions.PolarsError,
    pl.exceptions.PanicException,  # Corrupt Parquet metadata can fail an assertion in Polars.
    SyntaxError,
    KeyError,
    ValueError,
)
SUPPORTED_FORMATS = "CSV, xlsx, Parquet, JSON, XML, JPEG or zip"
UNSUPPORTED_FORMAT_MESSAGE = f"unsupported file format; use {SUPPORTED_FORMATS}."


def read_photo_files(
    paths: Iterable[Path],
    options: ImportOptions,
    read_sqlite_table: SqliteTableReader,
    on_ignored_file: Callable[[str, str], None],
) -> Iterator[CleanedBatch]:
    """Yield cleaned batches from the files, directories and archives in `paths`.

    Rejected rows have `file` and `row` columns. `on_ignored_file` receives the name and the error
    message of each file inside a directory or an archive that contains no photo data. Any other
    unusable file raises `UserError`. `read_sqlite_table` is injected, as the pipeline has no SQL.
    """
    # Flickr XML responses and JPEGs are small and uniform, so many files are cleaned in one batch.
    buffers = {source: _RawTableBuffer(source, options) for source in ("flickr", "file")}
    for path in paths:
        has_photo_data = False
        for file in iterate_files(path):
            with translate_file_errors(file.name):
                try:
                    buffer_source, tables = _open_reader(file, options, read_sqlite_table)
                    tables = _add_row_locations(tables, file.name)
                    if buffer_source:
                        yield from buffers[buffer_source].add_tables(tables)
                    else:
                        yield from map(BatchCleaner("file", options).clean_batch, tables)
                    has_photo_data = True
                except NotPhotoDataError as error:
                    if file.is_explicit:
                        raise
                    on_ignored_file(file.name, str(error))
        if not has_photo_data:
            raise UserError(f"{path} contains no photo data; use {SUPPORTED_FORMATS}.")
    for buffer in buffers.values():
        yield from buffer.flush_batch()


class _RawTableBuffer:
    """Accumulates the raw tables of small files, to clean them as one batch."""

    def __init__(self, source: str, options: ImportOptions) -> None:
        self._cleaner = BatchCleaner(source, options)
        self._tables: list[pl.DataFrame] = []
        self._row_count = 0

    def add_tables(self, raw_tables: Iterable[pl.DataFrame]) -> Iterator[CleanedBatch]:
        for raw_table in raw_tables:
            self._tables.append(raw_table)
            self._row_count += raw_table.height
            if self._row_count >= RECORD_BATCH_SIZE or len(self._tables) >= FILE_BATCH_SIZE:
                yield from self.flush_batch()

    def flush_batch(self) -> Iterator[CleanedBatch]:
        if self._tables:
            raw_table = pl.concat(self._tables, how="diagonal_relaxed", rechunk=True)
            self._tables, self._row_count = [], 0
            yield self._cleaner.clean_batch(raw_table)


def _open_reader(
    file: InputFile, options: ImportOptions, read_sqlite_table: SqliteTableReader
) -> tuple[str | None, Iterable[pl.DataFrame]]:
    """Return the source of the buffer that `file` belongs in, or `None`, and its raw tables."""
    if file.head.startswith(JPEG_SIGNATURE):
        return "file", [read_jpeg(file.stream, options)]
    if file.head.startswith(PARQUET_SIGNATURE):
        return None, _read_from_path(file, lambda path: read_parquet(path, options))
    if file.head.startswith(ZIP_SIGNATURES) and file.suffix not in (".docx", ".pptx"):
        return None, _read_from_path(file, lambda path: read_workbook(path, options))
    if file.head.startswith(SQLITE_SIGNATURE):
        return None, _read_from_path(
            file, lambda path: read_yfcc_database(path, read_sqlite_table, options)
        )
    return _open_text_reader(file, options)


def _open_text_reader(
    file: InputFile, options: ImportOptions
) -> tuple[str | None, Iterable[pl.DataFrame]]:
    if file.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # Excel's "Unicode text"
        options = replace(options, encoding="utf-16")
    head_text = file.head.decode(options.encoding, "replace").lstrip()
    is_documentation = PurePath(file.name).name.lower().startswith(DOCUMENTATION_PREFIXES)
    has_data_file_name = file.suffix in TEXT_SUFFIXES and not is_documentation
    if "\0\0\0" in head_text or not (file.is_explicit or has_data_file_name):
        raise NotPhotoDataError(UNSUPPORTED_FORMAT_MESSAGE)

    buffer_source = None
    if file.suffix not in CSV_SUFFIXES and head_text.startswith("<"):
        buffer_source, tables = "flickr", read_xml(file.stream, options)
    elif _is_json_document(file.suffix, head_text):
        tables = read_json(file.stream, options)
    else:
        tables = _read_line_based_file(file, options)
    if not file.is_explicit:
        tables = _ignore_unrelated_text(tables, head_text, options)
    return buffer_source, tables


def _is_json_document(suffix: str, head_text: str) -> bool:
    if suffix in JSON_SUFFIXES:
        return bool(head_text)
    is_line_based = suffix in CSV_SUFFIXES + JSON_LINES_SUFFIXES
    return not is_line_based and re.match(JSON_START_PATTERN, head_text) is not None


def _ignore_unrelated_text(
    tables: Iterator[pl.DataFrame], head_text: str, options: ImportOptions
) -> Iterator[pl.DataFrame]:
    """Convert a parse error to `NotPhotoDataError` unless `head_text` names the required fields.

    Unrelated files beside the photos are thus ignored, but malformed photo data stops the import.
    """
    try:
        yield from islice(tables, 1)
    except (UserError, UnicodeError) as error:
        possible_headers = re.findall(r"[\w ]{1,40}", head_text)
        has_required_fields = not find_missing_columns(possible_headers, options)
        if isinstance(error, NotPhotoDataError | AmbiguousColumnsError) or has_required_fields:
            raise
        message = str(error) if isinstance(error, UserError) else UNSUPPORTED_FORMAT_MESSAGE
        raise NotPhotoDataError(message) from error
    yield from tables


def _read_line_based_file(file: InputFile, options: ImportOptions) -> Iterator[pl.DataFrame]:
    read_tables = read_json_lines if file.suffix in JSON_LINES_SUFFIXES else read_csv
    with io.TextIOWrapper(file.stream, options.encoding) as stream:
        yield from read_tables(stream, options)


def _read_from_path(
    file: InputFile, read_tables: Callable[[Path], Iterator[pl.DataFrame]]
) -> Iterator[pl.DataFrame]:
    with file.ensure_on_disk() as path:
        try:
            yield from read_tables(path)
        except BINARY_FORMAT_ERRORS as error:
            cause = str(error).partition("\n")[0]
            raise UserError(f"corrupt file ({cause}); save or download it again.") from error


def _add_row_locations(tables: Iterable[pl.DataFrame], file_name: str) -> Iterator[pl.DataFrame]:
    """Add a `file` column, and a one-based `row` column if the reader supplied none."""
    row_count = 0
    for table in tables:
        if "row" not in table.columns:
            table = table.with_row_index("row", row_count + 1)
        row_count += table.height
        yield table.with_columns(file=pl.lit(file_name))
    if not row_count:
        raise NotPhotoDataError("the file has no data rows; use one that contains photos.")
