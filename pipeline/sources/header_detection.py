"""Detection and validation of a table's header row, which may follow a title or notes."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import polars as pl

from pipeline.core.errors import UserError
from pipeline.sources.column_mapping import map_table
from pipeline.sources.columns import (
    NotPhotoDataError,
    find_column_indices,
    find_missing_fields,
    find_named_column,
    is_column_number,
)
from pipeline.sources.options import ImportOptions
from pipeline.sources.yfcc import infer_yfcc_headers

MAX_HEADER_SEARCH_ROWS = 50
MAX_HEADER_LENGTH = 100  # Data rows are tested as headers too, and their cells can be long.
MAX_LISTED_HEADERS = 60
NUMBER_PATTERN = re.compile(r"\s*[-+−]?\d+(?:[.,]\d+)?\s*")


@dataclass(frozen=True)
class Header:
    names: Sequence[str]
    field_indices: dict[str, int]
    """The column index of each field that the table has."""
    data_start_index: int
    """The index of the first data row."""
    is_absent: bool = False
    """True if the table has no header row, so that `names` are column numbers."""

    def prepend_unnamed_column(self) -> Self:
        """Return this header shifted right by one column."""
        field_indices = {field: index + 1 for field, index in self.field_indices.items()}
        return replace(self, names=["", *self.names], field_indices=field_indices)

    def extract_raw_table(
        self, cells: pl.DataFrame, first_row_number: int, options: ImportOptions
    ) -> pl.DataFrame:
        """Select the fields of `cells`, with a `row` column that counts from `first_row_number`.

        Drop blank rows, and the repeated headers of concatenated files.
        """
        has_content = pl.any_horizontal(pl.all().str.contains(r"\S"))
        is_header = pl.all_horizontal(
            pl.nth(index).eq_missing(self.names[index]) for index in self.field_indices.values()
        )
        rows = cells.with_columns(row=pl.int_range(pl.len(), dtype=pl.UInt32) + first_row_number)
        is_data_row = cells.select(has_content & ~is_header).to_series().fill_null(False)
        if not is_data_row.all():
            rows = rows.filter(is_data_row)
        return map_table(rows, self.names, options).with_columns(rows["row"])

    def validate_fields(self, options: ImportOptions) -> None:
        """Raise `UserError` unless the table has the required fields and all `options.columns`."""
        if self.is_absent and (missing_fields := find_missing_columns(self.names, options)):
            remedy = " ".join(f"--column {field}=NUMBER" for field in missing_fields)
            raise NotPhotoDataError(
                f"the table has no header row; number its columns from 1 to {len(self.names)}, "
                f"and add {remedy}."
            )
        validate_headers(self.names, options)


def detect_header(rows: Iterable[Sequence[str]], options: ImportOptions) -> Header:
    """Return the first of `rows` that names all required fields, or else the most fields.

    A YFCC100M file has no header row, so it gets the dataset's column names. Any other table
    without one gets column numbers.
    """
    named_columns = {
        field: name for field, name in options.columns.items() if not is_column_number(name)
    }
    column_count = 0
    best_header, numeric_header, previous_row = Header([], {}, 0), None, list[str]()
    for row_index, row in enumerate(rows):
        if not best_header.field_indices and (names := infer_yfcc_headers(row)):
            return Header(names, find_column_indices(names, {}), row_index)
        column_count = max(column_count, len(row))
        truncated_cells = [cell[:MAX_HEADER_LENGTH] for cell in row]
        field_indices = find_column_indices(truncated_cells, named_columns)
        if not find_missing_fields(field_indices):
            best_header, numeric_header = Header(row, field_indices, row_index + 1), None
            break
        if sum(bool(NUMBER_PATTERN.fullmatch(cell)) for cell in truncated_cells) >= 2:
            numeric_header = numeric_header or _infer_header_above(row, row_index, previous_row)
        elif any(row):
            previous_row = list(row)
            if len(field_indices) > len(best_header.field_indices) or not best_header.names:
                best_header = Header(row, field_indices, row_index + 1)
    # Two recognized headers outweigh the position of the first row that has numbers.
    header = (
        numeric_header if numeric_header and len(best_header.field_indices) < 2 else best_header
    )
    if header.is_absent:
        header = replace(header, names=[str(index + 1) for index in range(column_count)])
    return replace(header, field_indices=find_column_indices(header.names, options.columns))


def _infer_header_above(row: Sequence[str], row_index: int, previous_row: list[str]) -> Header:
    """Return the header of the first data row: `previous_row`, unless that is a title or empty."""
    if 2 * sum(map(bool, previous_row)) > sum(map(bool, row)):
        return Header(previous_row, {}, row_index)
    return Header([], {}, row_index, is_absent=True)


def find_missing_columns(headers: Sequence[str], options: ImportOptions) -> list[str]:
    """Return the required fields that neither `headers` nor `options` supply."""
    default_fields = ["photographer"] if options.photographer else []
    return find_missing_fields([*find_column_indices(headers, options.columns), *default_fields])


def validate_headers(headers: Sequence[str], options: ImportOptions) -> None:
    """Raise `UserError` unless `headers` has the required fields and all of `options.columns`."""
    names = [header.strip()[:MAX_HEADER_LENGTH] for header in headers if header.strip()]
    summary = ", ".join(names[:MAX_LISTED_HEADERS])
    if not summary:
        raise NotPhotoDataError("the file is empty; use one that contains photos.")
    if missing_fields := find_missing_columns(headers, options):
        raise NotPhotoDataError(
            f"no column for {' or '.join(missing_fields)} among {summary!r}; if this is a table of "
            f"photos, add --column {missing_fields[0]}=HEADER."
        )
    for header in options.columns.values():
        if header and find_named_column(headers, header) is None:
            raise UserError(f"no column {header!r} among {summary!r}; correct --column.")
