"""Readers for an operator's list of places: CSV, GeoJSON and GPX."""

import csv
import hashlib
import io
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

import gpxpy
import gpxpy.gpx
import polars as pl
import shapely
import shapely.errors

from pipeline.catalog.readers.records import (
    CatalogContent,
    PlaceRecord,
    build_place_table,
    convert_geometry,
    convert_osm_tags,
)
from pipeline.core.errors import UserError
from pipeline.sources.columns import normalize_header
from pipeline.sources.coordinates import parse_coordinates
from pipeline.sources.csv_reader import SEPARATORS
from pipeline.sources.header_detection import MAX_HEADER_SEARCH_ROWS
from pipeline.sources.value_parsing import parse_text
from pipeline.text.normalization import normalize_text

# The normalized headers of each field, in order of preference.
PLACE_HEADER_ALIASES = {
    "name": "name placename title nom nombre nome naam",
    "lat": "lat latitude y",
    "lon": "lon longitude lng long x",
    "point": "latlon latlng coordinates wkt",
    "type_text": "type placetype category",
    "description": "description desc",
    "website": "website url link",
    "opening_hours": "openinghours hours",
    "wikidata_id": "wikidata wikidataid",
}
MAX_NAME_LENGTH = 255  # OpenStreetMap's limit
MAX_LISTED_PLACES = 100_000
OSM_ID_PATTERN = re.compile(r"(?:node|way|relation)/\d+")


def read_place_csv(text: str, swap_coordinates: bool) -> CatalogContent:
    """Read the places in the table `text`."""
    records, misaligned_count = read_csv_records(text, PLACE_HEADER_ALIASES)
    content = _clean_records(records, swap_coordinates)
    content.skipped_counts.update(["more cells than the header"] * misaligned_count)
    return content


def read_csv_records(
    text: str, header_aliases: Mapping[str, str]
) -> tuple[list[dict[str, str]], int]:
    """Return the rows of the table `text` by field, and the count of misaligned rows left out.

    The header row may follow a title or notes. `header_aliases` is like `PLACE_HEADER_ALIASES`.
    """
    try:
        separator, header_index, field_indices = _detect_layout(text, header_aliases)
        header, *rows = islice(_split_rows(text, separator, strict=True), header_index, None)
    except csv.Error as error:
        raise UserError(f"invalid CSV ({error}); check the quotation marks.") from error
    rows = [row for row in rows if "".join(row).strip() and row != header]
    # A value beyond the last header means that an unquoted separator shifted the cells.
    aligned_rows = [row for row in rows if not "".join(row[len(header) :]).strip()]
    records = [
        {field: row[index] for field, index in field_indices.items() if index < len(row)}
        for row in aligned_rows
    ]
    return records, len(rows) - len(aligned_rows)


def read_place_geojson(document: Mapping[str, Any], swap_coordinates: bool) -> CatalogContent:
    """Read the features of the parsed `document`. Their properties may be OpenStreetMap tags."""
    try:
        records = [_convert_feature(feature) for feature in document.get("features", [document])]
    except (AttributeError, TypeError) as error:
        raise UserError(f"invalid GeoJSON feature ({error}); export it again.") from error
    return _clean_records(records, swap_coordinates)


def read_place_gpx(text: str) -> CatalogContent:
    """Read the waypoints of the GPX document `text`."""
    try:
        waypoints = gpxpy.parse(text).waypoints
    except gpxpy.gpx.GPXException as error:
        raise UserError(f"invalid GPX ({error}); export it again.") from error
    records = [
        {
            "name": waypoint.name,
            "lat": waypoint.latitude,
            "lon": waypoint.longitude,
            "type_text": waypoint.type,
            "description": waypoint.description or waypoint.comment,
            "website": waypoint.link,
        }
        for waypoint in waypoints
    ]
    return _clean_records(records, swap_coordinates=False)


def _split_rows(text: str, separator: str, strict: bool) -> Any:
    stream = io.StringIO(text, newline=None)
    return csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=strict)


def _detect_layout(text: str, header_aliases: Mapping[str, str]) -> tuple[str, int, dict[str, int]]:
    """Return the separator, the index of the header row and the column index of each field."""
    for separator in SEPARATORS:
        rows = islice(_split_rows(text, separator, strict=False), MAX_HEADER_SEARCH_ROWS)
        for row_index, row in enumerate(rows):
            fields = _find_field_indices(row, header_aliases)
            if fields.keys() >= {"name", "lat", "lon"} or fields.keys() >= {"name", "point"}:
                return separator, row_index, fields
    first_line = text.lstrip().partition("\n")[0].strip()[:200]
    raise UserError(f"expected the columns name, lat and lon, got {first_line!r}; rename them.")


def _find_field_indices(
    headers: Sequence[str], header_aliases: Mapping[str, str] = PLACE_HEADER_ALIASES
) -> dict[str, int]:
    keys = [normalize_header(header[:MAX_NAME_LENGTH]) for header in headers]
    return {
        field: keys.index(alias)
        for field, aliases in header_aliases.items()
        for alias in reversed(aliases.split())
        if alias in keys
    }


def _convert_feature(feature: Mapping[str, Any]) -> PlaceRecord:
    properties = {
        key: str(value).encode(errors="ignore").decode()  # JSON can hold a lone surrogate.
        for key, value in (feature.get("properties") or {}).items()
        if value not in (None, "")
    }
    values = list(properties.values())
    record = {field: values[index] for field, index in _find_field_indices([*properties]).items()}
    element_type = properties.get("element") or properties.get("osm_type")
    possible_ids = (
        *(str(feature.get("id")), properties.get("@id", ""), properties.get("id", "")),
        f"{element_type}/{properties.get('osm_id') or properties.get('id')}",
    )
    if osm_id := next(filter(OSM_ID_PATTERN.fullmatch, possible_ids), None):
        record = convert_osm_tags(osm_id, properties)
    try:
        geometry = shapely.force_2d(shapely.geometry.shape(feature["geometry"]))
        return record | convert_geometry(shapely.make_valid(geometry))
    except AttributeError, LookupError, TypeError, ValueError, shapely.errors.ShapelyError:
        return record  # `_clean_records` counts it, unless its properties hold coordinates.


def _clean_records(records: Sequence[PlaceRecord], swap_coordinates: bool) -> CatalogContent:
    """Parse the coordinates of `records`, drop the unusable ones, and give each an id."""
    if len(records) > MAX_LISTED_PLACES:
        raise UserError(f"the list exceeds {MAX_LISTED_PLACES:,} places; split it.")
    cells = pl.DataFrame(
        parse_text(pl.Series(field, [str(record.get(field)) for record in records], pl.String))
        for field in ("lat", "lon", "point")
    )
    lat, lon = parse_coordinates(cells, swap_coordinates)
    places = build_place_table([record | {"lat": None, "lon": None} for record in records])
    optional_columns = places.select("description", "opening_hours", "type_text")
    places = places.with_columns(*map(parse_text, optional_columns), lat=lat, lon=lon)
    if swap_coordinates:
        geometries = shapely.transform(shapely.from_wkb(places["geometry"]), lambda xy: xy[:, ::-1])
        places = places.with_columns(geometry=pl.Series(list(shapely.to_wkb(geometries))))
    is_located = (lat.abs() <= 90) & (lon.abs() <= 180) & ((lat != 0) | (lon != 0))
    reasons = places.select(
        pl.when(pl.col("name").is_null())
        .then(pl.lit("no name"))
        .when(pl.col("name").str.len_chars() > MAX_NAME_LENGTH)
        .then(pl.lit(f"name over {MAX_NAME_LENGTH} characters"))
        .when(~is_located.fill_null(False))
        .then(pl.lit("no valid coordinates"))
    ).to_series()
    places = places.filter(reasons.is_null())
    list_ids = [_compute_list_id(*row) for row in places["name", "lat", "lon"].iter_rows()]
    unique_places = places.with_columns(
        pl.col("external_id").fill_null(pl.Series(list_ids, dtype=pl.String)), is_listed=True
    ).unique("external_id", keep="first", maintain_order=True)
    skipped_counts = Counter(reasons.drop_nulls())
    skipped_counts += Counter(duplicate=places.height - unique_places.height)
    return CatalogContent(unique_places, skipped_counts=skipped_counts)


def _compute_list_id(name: str, lat: float, lon: float) -> str:
    """Derive an id that survives edits of the other columns and the order of the rows."""
    key = f"{normalize_text(name)} {lat:.4f} {lon:.4f}"
    return f"list/{hashlib.blake2b(key.encode(), digest_size=6).hexdigest()}"
