"""Readers for tables with typed cells: Parquet files and Excel workbooks."""

import json
from collections.abc import Iterator
from itertools import batched, chain, islice
from pathlib import Path

import polars as pl
lazy import shapely
lazy from openpyxl import load_workbook

from pipeline.core.errors import UserError
from pipeline.sources.column_mapping import map_table
from pipeline.sources.columns import NotPhotoDataError
from pipeline.sources.header_detection import (
    MAX_HEADER_SEARCH_ROWS,
    detect_header,
    validate_headers,
)
from pipeline.sources.limits import RECORD_BATCH_SIZE, ROW_BATCH_SIZE
from pipeline.sources.options import ImportOptions


def read_parquet(path: Path, options: ImportOptions) -> Iterator[pl.DataFrame]:
    """Yield raw tables from the Parquet or GeoParquet file at `path`."""
    table = pl.scan_parquet(path, glob=False, hive_partitioning=False)
    geometry_name = _find_geometry_column(path)
    for offset in range(0, table.select(pl.len()).collect().item(), ROW_BATCH_SIZE):
        batch = table.slice(offset, ROW_BATCH_SIZE).collect()
        batch = pl.DataFrame(
            flat_column
            for column in batch
            for flat_column in _flatten_column(column, column.name == geometry_name)
        )
        validate_headers(batch.columns, options)
        yield map_table(batch, batch.columns, options)


def _find_geometry_column(path: Path) -> str:
    """Return the name of the primary geometry. Raise `UserError` unless it is in degrees."""
    if not (metadata := json.loads(pl.read_parquet_metadata(path).get("geo", "{}"))):
        return "geometry"
    name = str(metadata["primary_column"])
    crs = metadata["columns"][name].get("crs")
    if isinstance(crs, dict) and crs.get("type") == "ProjectedCRS":
        raise UserError(f"{name!r} is projected to {crs.get('name')}; convert it to EPSG:4326.")
    return name


def _flatten_column(column: pl.Series, is_geometry: bool = False) -> Iterator[pl.Series]:
    """Yield `column` in a form that can be cast to text. Struct fields get dotted names."""
    if isinstance(column.dtype, pl.BaseExtension):
        column = column.ext.storage()
    match column.dtype:
        case pl.Binary() if is_geometry:
            points = shapely.from_wkb(column.to_numpy(), on_invalid="ignore")
            x, y = pl.Series(shapely.get_x(points)), pl.Series(shapely.get_y(points))
            yield _format_points(x, y)
        case pl.Struct() if is_geometry and {"x", "y"} <= set(column.struct.fields):
            yield _format_points(column.struct["x"], column.struct["y"])
        case pl.Struct():
            for field in column.struct.unnest():
                yield from _flatten_column(field.alias(f"{column.name}.{field.name}"))
        case pl.Datetime(time_zone=str()):
            yield column.dt.convert_time_zone("UTC")
        case pl.List(inner=inner) | pl.Array(inner=inner) if (
            inner.is_nested() or inner == pl.Binary
        ):
            yield pl.repeat(None, len(column), dtype=pl.String, eager=True).alias(column.name)
        case pl.Binary() | pl.Duration():
            yield pl.repeat(None, len(column), dtype=pl.String, eager=True).alias(column.name)
        case _:
            yield column


def _format_points(x: pl.Series, y: pl.Series) -> pl.Series:
    points = pl.format("POINT ({} {})", x.fill_nan(None), y.fill_nan(None))
    return pl.select(geometry=points).to_series()


def read_workbook(path: Path, options: ImportOptions) -> Iterator[pl.DataFrame]:
    """Yield raw tables from every sheet of the workbook at `path` that has the required fields."""
    with path.open("rb") as stream:
        sheets = load_workbook(stream, read_only=True, data_only=True).worksheets
        errors = []
        for sheet in sheets:
            sheet.reset_dimensions()  # Some programs write incorrect dimensions.
            rows = (["" if cell is None else str(cell) for cell in row] for row in sheet.values)
            try:
                yield from _read_sheet(rows, options)
            except NotPhotoDataError as error:
                errors.append(error)
    if errors and len(errors) == len(sheets):
        raise errors[0]


def _read_sheet(rows: Iterator[list[str]], options: ImportOptions) -> Iterator[pl.DataFrame]:
    leading_rows = list(islice(rows, MAX_HEADER_SEARCH_ROWS))
    header = detect_header(leading_rows, options)
    header.validate_fields(options)
    column_count = len(header.names)
    schema = {str(index): pl.String for index in range(column_count)}
    data_rows = chain(leading_rows[header.data_start_index :], rows)
    padded_rows = ((row + [""] * column_count)[:column_count] for row in data_rows)
    first_row_number = header.data_start_index + 1
    for batch in batched(padded_rows, RECORD_BATCH_SIZE, strict=False):
        cells = pl.DataFrame(batch, schema=schema, orient="row")
        yield header.extract_raw_table(cells, first_row_number, options)
        first_row_number += len(batch)
