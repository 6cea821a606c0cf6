"""Writers of CSV, GeoJSON, GPX and KML. Each yields a file's text in chunks.

With `credit_osm`, a writer includes the notice that OpenStreetMap's licence requires.
"""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple
lazy from xml.etree import ElementTree

lazy from gpxpy import gpx

from pipeline.core.errors import UserError

EXPORT_FORMATS = {
    "landmarks": ("csv", "geojson", "gpx"),
    "tags": ("csv",),
    "vectors": ("csv",),
    "similarities": ("csv",),
}
"""The file formats of each export of the guide."""
MEDIA_TYPES = {
    "csv": "text/csv",
    "geojson": "application/geo+json",
    "gpx": "application/gpx+xml",
    "ics": "text/calendar",
    "kml": "application/vnd.google-earth.kml+xml",
}
FORMULA_PATTERN = re.compile(r"(?s)^(?:[\t\r]|\s*[=@]|\s*[-+].*[^0-9.,])")
"""Text that a spreadsheet would evaluate, except a signed number. Also valid in Polars."""
PATH_DESCRIPTIONS = {
    True: "Along streets. © OpenStreetMap contributors, ODbL",
    False: "Estimate: straight lines between the stops",
}
"""By `LegPath.is_routed`."""
OSM_COPYRIGHT_HOLDER = "OpenStreetMap contributors"
ODBL_URL = "https://opendatacommons.org/licenses/odbl/1-0/"
OSM_NOTICE = f"Contains data from {OSM_COPYRIGHT_HOLDER}, available under the ODbL: {ODBL_URL}"
INVALID_XML_PATTERN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Waypoint(NamedTuple):
    """A named point of a GPX or KML file."""

    name: str
    lat: float
    lon: float
    note: str


class LegPath(NamedTuple):
    """The geometry of one leg, as pairs of latitude and longitude."""

    points: Sequence[tuple[float, float]]
    is_routed: bool
    """False for the straight line of an estimate."""


class Route(NamedTuple):
    """A walk, or one day of a trip."""

    name: str
    waypoints: Sequence[Waypoint]
    paths: Sequence[LegPath]


class _PassthroughBuffer:
    """A file object that makes `csv.writer.writerow` return its line."""

    def write(self, line: str) -> str:
        return line


@contextmanager
def create_output_file(path: Path) -> Iterator[IO[bytes]]:
    """Create the file `path` for binary writing, and delete it on an exception.

    Raise `UserError` if it exists, so that a mistyped path cannot overwrite an input file.
    """
    try:
        stream = path.open("xb")
    except OSError as error:
        raise UserError(f"Cannot create {path} ({error.strerror}); choose another path.") from error
    try:
        with stream:
            yield stream
    except BaseException:
        path.unlink()
        raise


def format_export_title(title: str, simulated: bool) -> str:
    """Return `title`, with a notice appended if the data is `simulated`."""
    return f"{title} (simulated data)" if simulated else title


def generate_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """Yield CSV lines with formulas escaped, after the byte-order mark that Excel needs."""
    writer = csv.writer(_PassthroughBuffer())
    yield "\ufeff" + writer.writerow(header)
    for row in rows:
        yield writer.writerow(
            f"'{cell}" if isinstance(cell, str) and FORMULA_PATTERN.match(cell) else cell
            for cell in row
        )


def generate_geojson(
    title: str, features: Iterable[dict[str, Any]], credit_osm: bool = False
) -> Iterator[str]:
    """Yield a FeatureCollection named `title`, with one of `features` per line."""
    members = {"type": "FeatureCollection", "name": title}
    if credit_osm:
        members["attribution"] = OSM_NOTICE
    yield json.dumps(members).removesuffix("}") + ', "features": ['
    for index, feature in enumerate(features):
        separator = "," if index else ""
        yield f"{separator}\n{json.dumps(feature, ensure_ascii=False)}"
    yield "\n]}\n"


def generate_gpx(
    title: str,
    waypoints: Iterable[Waypoint],
    routes: Sequence[Route] = (),
    credit_osm: bool = False,
) -> Iterator[str]:
    """Yield a GPX document of `waypoints`, with a route and tracks for each of `routes`."""
    document = gpx.GPX()
    document.name, document.creator = remove_control_characters(title), "Wanderlens"
    if credit_osm:
        document.copyright_author, document.copyright_license = OSM_COPYRIGHT_HOLDER, ODBL_URL
    document.waypoints = [
        gpx.GPXWaypoint(
            lat,
            lon,
            name=remove_control_characters(name),
            description=remove_control_characters(note),
        )
        for name, lat, lon, note in waypoints
    ]
    for route in routes:
        gpx_route = gpx.GPXRoute(remove_control_characters(route.name))
        gpx_route.points = [
            gpx.GPXRoutePoint(lat, lon, name=remove_control_characters(name))
            for name, lat, lon, _ in route.waypoints
        ]
        document.routes.append(gpx_route)
        for description, polylines in _group_paths(route):
            track = gpx.GPXTrack(gpx_route.name, description)
            track.segments = [
                gpx.GPXTrackSegment([gpx.GPXTrackPoint(*point) for point in polyline])
                for polyline in polylines
            ]
            document.tracks.append(track)
    yield document.to_xml()


def generate_kml(title: str, routes: Sequence[Route], credit_osm: bool = False) -> Iterator[str]:
    """Yield a KML document with a folder of waypoints and paths for each of `routes`."""
    root = ElementTree.Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = _add_element(root, "Document")
    _add_element(document, "name", title)
    if credit_osm:
        _add_element(document, "description", OSM_NOTICE)
    for route in routes:
        folder = _add_element(document, "Folder")
        _add_element(folder, "name", route.name)
        for name, lat, lon, note in route.waypoints:
            _add_geometry(_add_placemark(folder, name, note), "Point", [(lat, lon)])
        for description, polylines in _group_paths(route):
            lines = _add_element(_add_placemark(folder, route.name, description), "MultiGeometry")
            for polyline in polylines:
                _add_geometry(lines, "LineString", polyline)
    yield ElementTree.tostring(root, "utf-8", xml_declaration=True).decode()


def generate_route_file(
    file_format: str, title: str, routes: Sequence[Route], credit_osm: bool = False
) -> Iterator[str]:
    """Yield `routes` as a document named `title`; `file_format` is gpx or kml."""
    if file_format == "kml":
        return generate_kml(title, routes, credit_osm)
    waypoints = [waypoint for route in routes for waypoint in route.waypoints]
    return generate_gpx(title, waypoints, routes, credit_osm)


def _group_paths(route: Route) -> Iterator[tuple[str, list[Sequence[tuple[float, float]]]]]:
    """Yield a description and the polylines of the routed legs, and then of the estimated ones."""
    for is_routed, description in PATH_DESCRIPTIONS.items():
        if polylines := [path.points for path in route.paths if path.is_routed == is_routed]:
            yield description, polylines


def _add_placemark(parent: ElementTree.Element, name: str, description: str) -> ElementTree.Element:
    placemark = _add_element(parent, "Placemark")
    _add_element(placemark, "name", name)
    _add_element(placemark, "description", description)
    return placemark


def _add_geometry(
    parent: ElementTree.Element, geometry_type: str, points: Sequence[tuple[float, float]]
) -> None:
    coordinates = " ".join(f"{lon},{lat}" for lat, lon in points)
    _add_element(_add_element(parent, geometry_type), "coordinates", coordinates)


def _add_element(parent: ElementTree.Element, tag: str, text: str = "") -> ElementTree.Element:
    element = ElementTree.SubElement(parent, tag)
    element.text = remove_control_characters(text)
    return element


def remove_control_characters(text: str) -> str:
    """Remove the characters of `text` that XML and iCalendar forbid."""
    return INVALID_XML_PATTERN.sub("", text)
