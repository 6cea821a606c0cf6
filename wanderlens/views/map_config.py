"""The contents of a page's map. The page passes them to static/js/map/main.js as JSON."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from flask import url_for

from pipeline.core.geo import METRES_PER_DEGREE, LocalProjection, compute_distance_m
from wanderlens.services.export_formats import LegPath
from wanderlens.store.destination_queries import Destination
from wanderlens.store.landmark_queries import Landmark
from wanderlens.store.street_tiles import list_street_tile_keys
from wanderlens.views.context import get_guide_connection
from wanderlens.views.localized_names import format_landmark_name
from wanderlens.views.travel import compute_walking_time_rings

type Polyline = Sequence[Sequence[float]]
"""Pairs of latitude and longitude."""
type Marker = dict[str, Any]
"""`id`, `name`, `lat` and `lon`; optionally `url`, `weight` (size) and `stop` (a symbol)."""

WORLD_BOUNDS = [[-45.0, -135.0], [64.0, 155.0]]
TOWN_RADIUS_M = 2500
REGION_RADIUS_M = 300_000
DESTINATION_LIST_MARGIN_M = 900_000
MAX_REGION_WIDTH_DEGREES = 140
"""Destinations that span more longitude are shown on the whole world."""
DENSITY_EXTENT_FACTOR = 2.5
"""The width of a regional density layer, relative to the initial viewport."""
OUTLIER_DISTANCE_FACTOR = 2.5
"""The initial viewport excludes points beyond this multiple of the median distance."""
MIN_OUTLIER_DISTANCE_M = 1000


class HasCoordinates(Protocol):
    """Any record with a latitude and a longitude in degrees."""

    @property
    def lat(self) -> float: ...
    @property
    def lon(self) -> float: ...


@dataclass(frozen=True)
class MapConfig:
    """The viewport and layers of one map."""

    bounds: Polyline
    """The south-west and north-east corners of the initial viewport."""
    density_url: str
    """The URL of the density layer, which is drawn directly above the base map."""
    street_index_url: str | None = None
    """The URL of the list of street tiles, which replace raster tiles that are absent or fail."""
    marker_layer_url: str | None = None
    """The URL of a marker layer, which is dimmed if the page has markers of its own."""
    markers: Sequence[Marker] = ()
    """The page's own markers."""
    theme: str = ""
    """If set, the marker layer is filtered to this theme."""
    outlines: Sequence[Polyline] = ()
    lines: Sequence[Polyline] = ()
    paths: Sequence[LegPath] = ()
    """The legs of a walk or trip."""
    walking_time_rings: Sequence[dict[str, Any]] = ()
    walking_time_points: Polyline = ()
    """The points that the labels of `walking_time_rings` avoid."""


def create_destination_map(destination: Destination, bounds: Polyline, **fields: Any) -> MapConfig:
    """Create a map of the density and landmarks of `destination`; `fields` go to `MapConfig`."""
    density_url = url_for("map_data.get_photo_density", slug=destination.slug)
    fields.setdefault(
        "marker_layer_url", url_for("map_data.list_landmark_markers", slug=destination.slug)
    )
    if list_street_tile_keys(get_guide_connection(), destination.slug, limit=1):
        fields["street_index_url"] = url_for("map_data.list_street_tiles", slug=destination.slug)
    return MapConfig(bounds, density_url, **fields)


def create_overview_map(
    destination: Destination, top_landmarks: Sequence[Landmark], **fields: Any
) -> MapConfig:
    """Create a map of `destination` that fits `top_landmarks`, except for distant outliers."""
    bounds = _compute_landmark_bounds(destination, _remove_outliers(top_landmarks))
    return create_destination_map(destination, bounds, **fields)


def create_guide_map(
    destination: Destination, listed_landmarks: Sequence[Landmark], theme: str
) -> MapConfig:
    """Create the map of the guide page; a `destination` with no sights shows its region."""
    if destination.sight_count:
        points = [(landmark.lat, landmark.lon) for landmark in listed_landmarks]
        rings = compute_walking_time_rings(destination.slug, *points[0]) if points else []
        return create_overview_map(
            destination,
            listed_landmarks,
            theme=theme,
            walking_time_rings=rings,
            walking_time_points=points,
        )
    return create_world_map(
        compute_bounds([destination], REGION_RADIUS_M),
        marker_layer_url=url_for("map_data.list_destination_markers"),
        markers=[create_destination_marker(destination, stop="★")],
    )


def create_town_map(destination: Destination, town: HasCoordinates) -> MapConfig:
    """Create a map of `destination` that is centred on `town`."""
    return create_destination_map(destination, compute_bounds([town], TOWN_RADIUS_M))


def create_numbered_map(destination: Destination, landmarks: Sequence[Landmark]) -> MapConfig:
    """Create a map of `destination` on which `landmarks` are numbered."""
    bounds = _compute_landmark_bounds(destination, landmarks)
    return create_destination_map(destination, bounds, markers=create_numbered_markers(landmarks))


def create_world_map(bounds: Polyline = WORLD_BOUNDS, **fields: Any) -> MapConfig:
    """Create a map of the inhabited areas around `bounds`; `fields` go to `MapConfig`."""
    (south, west), (north, east) = bounds
    width_degrees = math.ceil(DENSITY_EXTENT_FACTOR * max(east - west, north - south))
    region: dict[str, Any] = {}
    if width_degrees < 180:
        lat, lon = round((south + north) / 2), round((west + east) / 2)
        region = {"lat": lat, "lon": lon, "width": width_degrees}
    return MapConfig(bounds, url_for("map_data.get_world_density", **region), **fields)


def create_landmark_marker(landmark: Landmark, **overrides: Any) -> Marker:
    """Create a marker that links to `landmark`; `overrides` add or replace keys."""
    url = url_for("landmarks.show_landmark", slug=landmark.destination, id=landmark.id)
    return _create_marker(landmark.id, landmark, url) | overrides


def create_numbered_markers(landmarks: Sequence[Landmark]) -> list[Marker]:
    """Number the distinct `landmarks` from 1, so that a round trip ends at marker 1."""
    distinct_landmarks = {landmark.id: landmark for landmark in landmarks}.values()
    return [
        create_landmark_marker(landmark, stop=number)
        for number, landmark in enumerate(distinct_landmarks, 1)
    ]


def create_destination_marker(destination: Destination, **overrides: Any) -> Marker:
    """Create a marker that links to `destination`; `overrides` add or replace keys."""
    url = url_for("destinations.show_destination", slug=destination.slug)
    return _create_marker(destination.slug, destination, url) | overrides


def compute_bounds(points: Sequence[HasCoordinates], margin_m: float = 200) -> Polyline:
    """Return the south-west and north-east corners of `points`, padded by `margin_m` metres."""
    lats = [point.lat for point in points]
    projection = LocalProjection(0, points[0].lon)
    lons = projection.unwrap_longitude([point.lon for point in points]).tolist()
    lat_margin = margin_m / METRES_PER_DEGREE
    lon_margin = lat_margin / max(math.cos(math.radians(lats[0])), 0.01)
    return [
        [min(lats) - lat_margin, min(lons) - lon_margin],
        [max(lats) + lat_margin, max(lons) + lon_margin],
    ]


def compute_destination_bounds(destinations: Sequence[HasCoordinates]) -> Polyline:
    """Return the bounds of `destinations` if they lie in one region, or else `WORLD_BOUNDS`."""
    if destinations:
        (_, west), (_, east) = bounds = compute_bounds(destinations, DESTINATION_LIST_MARGIN_M)
        if east - west < MAX_REGION_WIDTH_DEGREES:
            return bounds
    return WORLD_BOUNDS


def _compute_landmark_bounds(destination: Destination, landmarks: Sequence[Landmark]) -> Polyline:
    return compute_bounds(landmarks) if landmarks else compute_bounds([destination], TOWN_RADIUS_M)


def _create_marker(id: int | str, record: Landmark | Destination, url: str) -> Marker:
    return {
        "id": id,
        "name": format_landmark_name(record) if isinstance(record, Landmark) else record.name,
        "weight": record.photographer_count,
        "url": url,
        "lat": record.lat,
        "lon": record.lon,
    }


def _remove_outliers(landmarks: Sequence[Landmark]) -> list[Landmark]:
    """Remove the `landmarks` that are unusually far from the first one."""
    if not landmarks:
        return []
    lats = [landmark.lat for landmark in landmarks]
    lons = [landmark.lon for landmark in landmarks]
    distances_m = compute_distance_m(lats[0], lons[0], lats, lons)
    median_distance_m = sorted(distances_m)[len(landmarks) // 2]
    max_distance_m = max(OUTLIER_DISTANCE_FACTOR * median_distance_m, MIN_OUTLIER_DISTANCE_M)
    return [
        landmark
        for landmark, distance_m in zip(landmarks, distances_m, strict=True)
        if distance_m <= max_distance_m
    ]
