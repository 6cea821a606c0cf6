"""The reader of small CSV tables of named points, in which no row may be skipped."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from pipeline.catalog.readers.format_detection import read_text_file
from pipeline.catalog.readers.place_lists import PLACE_HEADER_ALIASES, read_csv_records
from pipeline.core.errors import UserError
from pipeline.sources.archives import iterate_files, translate_file_errors
from pipeline.sources.coordinates import parse_coordinates
from pipeline.sources.value_parsing import nullify_where, parse_numbers, parse_text


def read_point_table(
    path: Path, header_aliases: Mapping[str, str], radius_field: str
) -> pl.DataFrame:
    """Read `name`, `lat`, `lon`, `radius_field` and the fields of `header_aliases` from `path`.

    Coordinates and radii are floats, or null if invalid. The other fields are trimmed text.
    `header_aliases` extends `PLACE_HEADER_ALIASES`, and must have `radius_field`.
    """
    with translate_file_errors(str(path)):
        text = _read_text(path)
        records, misaligned_count = read_csv_records(
            text, {**PLACE_HEADER_ALIASES, **header_aliases}
        )
        if misaligned_count:
            raise UserError(
                "a row has more cells than the header; quote names that contain commas."
            )
        if not any(radius_field in record for record in records):
            raise UserError(
                f"expected the columns name, lat, lon and {radius_field}, and at least one row."
            )
        fields = dict.fromkeys(["name", "lat", "lon", "point", *header_aliases])
        cells = pl.DataFrame(
            pl.Series(field, [" ".join(record.get(field, "").split()) for record in records])
            for field in fields
        )
        numeric_cells = pl.DataFrame(map(parse_text, cells["lat", "lon", "point", radius_field]))
        lat, lon = parse_coordinates(numeric_cells, swap_axes=False)
        lat, lon = nullify_where(lat, lat.abs() > 90), nullify_where(lon, lon.abs() > 180)
        radii = parse_numbers(numeric_cells[radius_field])
        return cells.drop("point").with_columns(radii, lat=lat, lon=lon)


def _read_text(path: Path) -> str:
    if not path.is_file():
        raise UserError("no such file.")
    for file in iterate_files(path):
        try:
            return read_text_file(file, "utf-8-sig", "a CSV file")
        except UnicodeDecodeError:
            raise UserError("the text is not UTF-8; save it as CSV UTF-8.") from None
    raise UserError("the archive is empty.")
