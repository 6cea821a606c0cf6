"""A streaming reader for OpenStreetMap's PBF and XML formats."""

from collections.abc import Iterable, Set
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import osmium

from pipeline.catalog.readers.osm_features import (
    FEATURE_KEYS,
    Coordinates,
    FeatureCollector,
    WayCoordinates,
    is_useful_relation,
)
from pipeline.catalog.readers.records import CatalogContent
from pipeline.core.errors import UserError

type OsmFormat = Literal["pbf", "osm"]

MAX_REMARK_BYTES = 4096
MAX_MEMORY_INDEX_FILE_BYTES = 100_000_000
"""The node locations of a larger file are indexed on disk. They take about twice a PBF's size."""


def read_osm_file(path: Path, file_format: OsmFormat, cell_ids: Set[int] | None) -> CatalogContent:
    """Read the features of the file at `path` that lie in `cell_ids`, or all if that is None.

    Each element type has its own pass, so the file need not be sorted.
    """
    if file_format == "osm":
        _reject_overpass_remark(path)
    file, collector = osmium.io.File(str(path), file_format), FeatureCollector(cell_ids)
    try:
        with ExitStack() as stack:
            index_type = "flex_mem"
            if path.stat().st_size > MAX_MEMORY_INDEX_FILE_BYTES:
                directory = stack.enter_context(TemporaryDirectory())
                index_type = f"sparse_file_array,{Path(directory, 'nodes')}"
            locations = osmium.NodeLocationsForWays(osmium.index.create_map(index_type))
            locations.ignore_errors()
            _read_nodes(file, locations, collector)
            _read_ways(file, locations, collector)
            _read_relations(file, locations, collector)
    except (RuntimeError, ValueError, osmium.InvalidLocationError) as error:
        raise UserError(f"invalid OpenStreetMap data ({error}); download it again.") from error
    return collector.build_content()


def _reject_overpass_remark(path: Path) -> None:
    """Raise `UserError` if the XML ends with the remark of a failed query, which osmium ignores."""
    with path.open("rb") as stream:
        stream.seek(max(path.stat().st_size - MAX_REMARK_BYTES, 0))
        if b"<remark>" in stream.read():
            raise UserError("the Overpass response is incomplete; query a smaller area.")


def _read_nodes(file: osmium.io.File, locations: Any, collector: FeatureCollector) -> None:
    filters = locations, osmium.filter.KeyFilter("name"), osmium.filter.KeyFilter(*FEATURE_KEYS)
    for node in _scan_file(file, osmium.osm.NODE, *filters):
        coordinates = _get_coordinates(node.location)
        if coordinates is None or collector.covers_point(coordinates):
            collector.add_point(f"node/{node.id}", dict(node.tags), coordinates)


def _read_ways(file: osmium.io.File, locations: Any, collector: FeatureCollector) -> None:
    for way in _scan_file(file, osmium.osm.WAY, osmium.filter.KeyFilter(*FEATURE_KEYS), locations):
        # Most ways are unnamed buildings or lie outside the area, so both are tested first.
        if ("building" in way.tags and "name" not in way.tags) or len(way.nodes) == 0:
            continue
        ends = (_get_coordinates(way.nodes[index].location) for index in (0, len(way.nodes) - 1))
        if "highway" in way.tags and not any(
            not end or collector.covers_point(end) for end in ends
        ):
            continue
        nodes = list(way.nodes)  # Each access to `way.nodes` creates a Python object.
        node_ids = [node.ref for node in nodes]
        collector.add_way(way.id, dict(way.tags), node_ids, _get_way_coordinates(nodes))


def _read_relations(file: osmium.io.File, locations: Any, collector: FeatureCollector) -> None:
    relations = [
        (relation.id, tags, [member.ref for member in relation.members if member.type == "w"])
        for relation in _scan_file(
            file, osmium.osm.RELATION, osmium.filter.KeyFilter(*FEATURE_KEYS)
        )
        if is_useful_relation(tags := dict(relation.tags))
    ]
    member_ids = {way_id for _, _, way_ids in relations for way_id in way_ids if way_id > 0}
    members = {
        way.id: _get_way_coordinates(way.nodes)
        for way in _scan_file(file, osmium.osm.WAY, osmium.filter.IdFilter(member_ids), locations)
    }
    for relation_id, tags, way_ids in relations:
        ways = [members[way_id] for way_id in dict.fromkeys(way_ids) if way_id in members]
        collector.add_relation(relation_id, tags, ways)


def _scan_file(
    file: osmium.io.File, entity_type: osmium.osm.osm_entity_bits, *handlers: Any
) -> Any:
    """Iterate over the elements of `entity_type` that pass `handlers`, which run in C++."""
    processor = osmium.FileProcessor(file, entity_type)
    for handler in handlers:
        processor.with_filter(handler)
    return processor


def _get_coordinates(location: osmium.osm.Location) -> Coordinates | None:
    return (location.lon, location.lat) if location.valid() else None


def _get_way_coordinates(nodes: Iterable[osmium.osm.NodeRef]) -> WayCoordinates:
    return [_get_coordinates(node.location) for node in nodes]
