"""The entry point for reading a file of places: detects its format and runs its reader."""

import codecs
import json
import re
from collections.abc import Set

from pipeline.catalog.readers.osm_files import OsmFormat, read_osm_file
from pipeline.catalog.readers.overpass import read_overpass_response
from pipeline.catalog.readers.place_lists import read_place_csv, read_place_geojson, read_place_gpx
from pipeline.catalog.readers.records import CatalogContent
from pipeline.core.errors import UserError
from pipeline.sources.archives import ZIP_SIGNATURES, InputFile
from pipeline.sources.options import ImportOptions

PLACE_FILE_SUFFIXES = (".pbf", ".osm", ".json", ".geojson", ".csv", ".tsv", ".gpx")
SUPPORTED_PLACE_FORMATS = ".osm.pbf, .osm, Overpass JSON, CSV, GeoJSON or GPX"
MAX_TEXT_FILE_BYTES = 200_000_000
"""Formats other than OpenStreetMap's own are parsed in memory."""
XML_ROOT_PATTERN = re.compile(r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>]*>)*+<([\w:]+)", re.DOTALL)


def detect_osm_format(file: InputFile) -> OsmFormat | None:
    """Return the OpenStreetMap format of `file`, or None if it has another format."""
    if b"OSMHeader" in file.head[:32]:
        return "pbf"
    return "osm" if _find_xml_root(file.head.decode("utf-8-sig", "replace")) == "osm" else None


def read_place_file(
    file: InputFile, options: ImportOptions, cell_ids: Set[int] | None = None
) -> CatalogContent:
    """Read `file` with the `encoding` and `swap_coordinates` of `options`.

    An OpenStreetMap file is cut to the grid cells `cell_ids`, unless that is None.
    """
    if osm_format := detect_osm_format(file):
        with file.ensure_on_disk() as path:
            return read_osm_file(path, osm_format, cell_ids)
    text = read_text_file(file, options.encoding, SUPPORTED_PLACE_FORMATS)
    if xml_root := _find_xml_root(text):
        if xml_root != "gpx":
            raise UserError(f"unsupported XML root <{xml_root}>; use {SUPPORTED_PLACE_FORMATS}.")
        return read_place_gpx(text)
    if not text.lstrip().startswith(("{", "[")):
        return read_place_csv(text, options.swap_coordinates)
    try:
        document = json.loads(text)
    except ValueError as error:
        raise UserError(f"invalid JSON ({error}); save or download the file again.") from error
    match document:
        case {"elements": _}:
            return read_overpass_response(document)
        case {"type": "FeatureCollection" | "Feature"}:
            return read_place_geojson(document, options.swap_coordinates)
    raise UserError("the JSON is neither GeoJSON nor an Overpass response; convert it to CSV.")


def _find_xml_root(text: str) -> str | None:
    match = XML_ROOT_PATTERN.match(text)
    return match[1] if match else None


def read_text_file(file: InputFile, encoding: str, supported_formats: str) -> str:
    """Decode `file`. If it is binary, raise a `UserError` that names the `supported_formats`."""
    if file.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # Excel's "Unicode text"
        encoding = "utf-16"
    if file.head.startswith(ZIP_SIGNATURES) or "\0" in file.head.decode(encoding, "replace"):
        raise UserError(f"unsupported file format; use {supported_formats}.")
    content = file.stream.read(MAX_TEXT_FILE_BYTES + 1)
    if len(content) > MAX_TEXT_FILE_BYTES:
        raise UserError(f"the file exceeds {MAX_TEXT_FILE_BYTES:,} bytes; use an .osm.pbf extract.")
    if not (text := content.decode(encoding)).strip():
        raise UserError("the file is empty; use one that contains places.")
    return text
