"""A reader for the JSON of the Overpass API, with `out body`, `out center` or `out geom`."""

from collections.abc import Mapping
from typing import Any

from pipeline.catalog.readers.osm_features import (
    Coordinates,
    FeatureCollector,
    WayCoordinates,
    is_useful_relation,
)
from pipeline.catalog.readers.records import CatalogContent
from pipeline.core.errors import UserError

type Element = Mapping[str, Any]


def read_overpass_response(response: Mapping[str, Any]) -> CatalogContent:
    """Read the parsed `response`. Raise `UserError` if it is incomplete or malformed."""
    if remark := response.get("remark"):
        raise UserError(
            f"the Overpass response is incomplete ({str(remark)[:200]!r}); query a smaller area."
        )
    try:
        return _read_elements(response["elements"])
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError) as error:
        raise UserError(f"invalid Overpass element ({error!r}); download it again.") from error


def _read_elements(elements: list[Element]) -> CatalogContent:
    nodes = {item["id"]: _parse_coordinates(item) for item in elements if item["type"] == "node"}
    ways = {
        element["id"]: _parse_way_coordinates(element, nodes)
        for element in elements
        if element["type"] == "way"
    }
    collector = FeatureCollector(cell_ids=None)
    for element in elements:
        element_type, element_id = element["type"], int(element["id"])
        tags = {key: str(value) for key, value in element.get("tags", {}).items() if value}
        members = [
            _parse_way_coordinates(member, nodes) or ways.get(member["ref"], [])
            for member in element.get("members", [])
            if member["type"] == "way"
        ]
        if element_type == "way" and any(coordinates := ways[element_id]):
            node_ids = element.get("nodes") or list(map(_derive_node_id, coordinates))
            collector.add_way(element_id, tags, list(map(int, node_ids)), coordinates)
        elif any(map(any, members)) and is_useful_relation(tags):
            collector.add_relation(element_id, tags, members)
        else:
            collector.add_point(f"{element_type}/{element_id}", tags, _parse_centre(element))
    return collector.build_content()


def _parse_coordinates(point: Element | None) -> Coordinates | None:
    if not point or "lat" not in point:
        return None
    lon, lat = float(point["lon"]), float(point["lat"])
    return (lon, lat) if abs(lon) <= 180 and abs(lat) <= 90 else None


def _parse_centre(element: Element) -> Coordinates | None:
    if bounds := element.get("bounds"):
        centre = {
            axis: (bounds[f"min{axis}"] + bounds[f"max{axis}"]) / 2 for axis in ("lat", "lon")
        }
        return _parse_coordinates(centre)
    return _parse_coordinates(element.get("center", element))


def _parse_way_coordinates(way: Element, nodes: Mapping[int, Coordinates | None]) -> WayCoordinates:
    if "geometry" in way:
        return [_parse_coordinates(point) for point in way["geometry"]]
    return [nodes.get(node_id) for node_id in way.get("nodes", [])]


def _derive_node_id(coordinates: Coordinates | None) -> int:
    """Return a negative id that is equal for equal `coordinates`. `out tags geom` omits ids."""
    return -1 - hash(coordinates) % 2**62
