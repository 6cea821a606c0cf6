"""The conversion of OpenStreetMap elements, from any file format, to places, streets and shapes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import groupby

import numpy as np
import polars as pl
import shapely

from pipeline.catalog.osm_tags import PLACE_TAG_KEYS, format_place_tags, interpret_tags
from pipeline.catalog.readers.records import (
    CatalogContent,
    PlaceRecord,
    build_place_table,
    convert_geometry,
    convert_osm_tags,
)
from pipeline.core.catalog_schema import STREET_TAG_KEYS
from pipeline.core.frames import cast_to_schema
from pipeline.core.geo import CELLS_PER_DEGREE, compute_cell_ids

type Tags = Mapping[str, str]
type Coordinates = tuple[float, float]
"""Longitude and latitude."""
type WayCoordinates = Sequence[Coordinates | None]
"""None stands for a node that the file lacks."""

POLYGON_KINDS = {
    ("natural", "water"): "water",
    ("waterway", "riverbank"): "water",
    ("waterway", "dock"): "water",
    ("landuse", "reservoir"): "water",
    ("leisure", "park"): "park",
    ("leisure", "garden"): "park",
    ("landuse", "cemetery"): "park",
    ("landuse", "forest"): "forest",
    ("natural", "wood"): "forest",
}
LINE_KINDS = {
    ("natural", "coastline"): "coastline",
    ("waterway", "river"): "waterway",
    ("waterway", "canal"): "waterway",
}
FEATURE_KEYS = PLACE_TAG_KEYS | {"highway", "route"}
"""An element with none of these keys is of no use, except as a member of another."""
UNBUILT_HIGHWAY_VALUES = frozenset({"proposed", "planned", "construction", "abandoned", "razed"})
RELATION_TYPES = frozenset({"multipolygon", "site", "bridge", "building"})
SHAPE_TOLERANCE_DEGREES = 1e-5  # about 1 m
MAX_SHAPE_CELLS = 250_000
"""Bounds the work for one shape. A larger bounding box is a sea, or crosses the antimeridian."""
STREET_BATCH_SIZE = 20_000
NO_COORDINATES_REASON = "no coordinates"

_COORDINATE_SCHEMA = {"lon": pl.Float64, "lat": pl.Float64}
_STREET_ROW_SCHEMA = pl.Schema(
    {"way_id": pl.Int64, **dict.fromkeys(STREET_TAG_KEYS, pl.String), **_COORDINATE_SCHEMA}
)
_STREET_NODE_SCHEMA = pl.Schema(
    {"street_index": pl.Int64, "node_ids": pl.Int64, **_COORDINATE_SCHEMA}
)


def is_place(tags: Tags) -> bool:
    """Return whether an element with `tags` is a place."""
    if not tags.get("name", "").strip():
        return False
    meaning = interpret_tags(format_place_tags(tags))
    # Most named buildings and bridge ways are ordinary, and most ways of a kind are unremarkable.
    return meaning is not None and (
        meaning.place_type is not None or meaning.interest > 0 or "wikidata" in tags
    )


def is_useful_relation(tags: Tags) -> bool:
    """Return whether a relation with `tags` is a place or a shape, and so needs its members."""
    is_feature = is_place(tags) or _find_shape_kind(tags, POLYGON_KINDS) is not None
    return is_feature and tags.get("type") in RELATION_TYPES


class FeatureCollector:
    """Accumulates the features in the grid cells `cell_ids`, or everywhere if that is None."""

    def __init__(self, cell_ids: Set[int] | None) -> None:
        self._cell_ids = cell_ids
        self._places: list[PlaceRecord] = []
        self._street_rows: list[tuple[object, ...]] = []
        """The scalar columns of each street, with its anchor's coordinates in place of a cell."""
        self._street_nodes: list[tuple[int, int, float, float]] = []
        """The index in `_street_rows`, the id and the coordinates of each node."""
        self._street_batches = [CatalogContent().streets]
        self._shape_rows: list[tuple[str, str, bytes, int]] = []
        self._skipped_counts: Counter[str] = Counter()

    def covers_point(self, coordinates: Coordinates) -> bool:
        """Return whether features at `coordinates` are collected."""
        return self._cell_ids is None or _compute_cell_id(coordinates) in self._cell_ids

    def add_point(self, external_id: str, tags: Tags, coordinates: Coordinates | None) -> None:
        """Add a node, or another element of which only the centre `coordinates` are known."""
        if is_place(tags):
            self._add_place(external_id, tags, coordinates and shapely.Point(coordinates))

    def add_way(
        self, way_id: int, tags: Tags, node_ids: Sequence[int], coordinates: WayCoordinates
    ) -> None:
        """Add the way `way_id`, whose `node_ids` and `coordinates` correspond by index."""
        highway = tags.get("highway")
        if (highway and highway not in UNBUILT_HIGHWAY_VALUES) or tags.get("route") == "ferry":
            self._add_street(way_id, tags, node_ids, coordinates)
        is_area = not highway or tags.get("area") == "yes"
        has_place = is_place(tags)
        kind = _find_shape_kind(tags, POLYGON_KINDS)
        line_kind = _find_shape_kind(tags, LINE_KINDS)
        if not (has_place or kind or line_kind):
            return
        external_id, lines = f"way/{way_id}", _build_lines([coordinates])
        geometry = _assemble_geometry(lines) if is_area and not line_kind else lines
        if has_place:
            self._add_place(external_id, tags, geometry)
        if line_kind:
            self._add_shape(external_id, line_kind, lines)
        elif kind and geometry.area:
            self._add_shape(external_id, kind, geometry)

    def add_relation(self, relation_id: int, tags: Tags, members: Iterable[WayCoordinates]) -> None:
        """Add a relation for which `is_useful_relation` holds, given its member ways."""
        external_id, geometry = f"relation/{relation_id}", _assemble_geometry(_build_lines(members))
        if is_place(tags):
            self._add_place(external_id, tags, geometry)
        if (kind := _find_shape_kind(tags, POLYGON_KINDS)) and geometry.area:
            self._add_shape(external_id, kind, geometry)

    def build_content(self) -> CatalogContent:
        """Return everything that was added."""
        self._flush_streets()
        return CatalogContent(
            build_place_table(self._places).unique("external_id", keep="last", maintain_order=True),
            pl.concat(self._street_batches),
            pl.DataFrame(self._shape_rows, CatalogContent().shapes.schema, orient="row"),
            self._skipped_counts,
        )

    def _add_place(self, external_id: str, tags: Tags, geometry: shapely.Geometry | None) -> None:
        if geometry is None or geometry.is_empty:
            self._skipped_counts[NO_COORDINATES_REASON] += 1
            return
        location = convert_geometry(geometry)
        if self.covers_point((location["lon"], location["lat"])):
            self._places.append(convert_osm_tags(external_id, tags) | location)

    def _add_street(
        self, way_id: int, tags: Tags, node_ids: Sequence[int], coordinates: WayCoordinates
    ) -> None:
        tag_values = [tags.get(key) for key in STREET_TAG_KEYS]
        for start, run in _find_complete_runs(coordinates):
            if anchor := next(filter(self.covers_point, (run[0], run[-1])), None):
                index, run_ids = len(self._street_rows), node_ids[start : start + len(run)]
                self._street_rows.append((way_id, *tag_values, *anchor))
                self._street_nodes += [
                    (index, node_id, *point) for node_id, point in zip(run_ids, run, strict=True)
                ]
        if len(self._street_rows) >= STREET_BATCH_SIZE:
            self._flush_streets()

    def _flush_streets(self) -> None:
        # Polars would build a series for every list in a row, so the rows are flat.
        streets = pl.DataFrame(self._street_rows, _STREET_ROW_SCHEMA, orient="row")
        nodes = pl.DataFrame(self._street_nodes, _STREET_NODE_SCHEMA, orient="row")
        node_lists = nodes.group_by("street_index", maintain_order=True).agg(pl.all())
        cell_ids = compute_cell_ids(streets["lat"], streets["lon"])
        streets = streets.with_columns(*node_lists, cell=cell_ids)
        self._street_batches.append(cast_to_schema(streets, self._street_batches[0].schema))
        self._street_rows, self._street_nodes = [], []

    def _add_shape(self, external_id: str, kind: str, geometry: shapely.Geometry) -> None:
        """Add the part of `geometry` in each grid cell."""
        if geometry.is_empty:
            return
        west, south, east, north = np.floor(np.multiply(geometry.bounds, CELLS_PER_DEGREE))
        if (east - west + 1) * (north - south + 1) > MAX_SHAPE_CELLS:
            return
        x, y = np.mgrid[west : east + 1, south : north + 1].reshape(2, -1)
        cell_ids = compute_cell_ids((y + 0.5) / CELLS_PER_DEGREE, (x + 0.5) / CELLS_PER_DEGREE)
        geometry = geometry.simplify(SHAPE_TOLERANCE_DEGREES)
        for cell_id, box in zip(cell_ids.tolist(), np.c_[x, y, x + 1, y + 1], strict=True):
            if self._cell_ids is None or cell_id in self._cell_ids:
                part = shapely.clip_by_rect(geometry, *(box / CELLS_PER_DEGREE))
                if not part.is_empty:
                    self._shape_rows.append((external_id, kind, part.wkb, cell_id))


def _find_shape_kind(tags: Tags, kinds: Mapping[tuple[str, str], str]) -> str | None:
    return next((kind for (key, value), kind in kinds.items() if tags.get(key) == value), None)


def _compute_cell_id(coordinates: Coordinates) -> int:
    return int(compute_cell_ids(coordinates[1], coordinates[0]))


def _find_complete_runs(coordinates: WayCoordinates) -> Iterator[tuple[int, list[Coordinates]]]:
    """Yield the start index and the coordinates of each run of two or more known nodes."""
    start = 0
    for _, group in groupby(coordinates, key=bool):
        nodes = list(group)
        if len(run := list(filter(None, nodes))) >= 2:
            yield start, run
        start += len(nodes)


def _build_lines(ways: Iterable[WayCoordinates]) -> shapely.MultiLineString:
    return shapely.MultiLineString([run for way in ways for _, run in _find_complete_runs(way)])


def _assemble_geometry(lines: shapely.MultiLineString) -> shapely.Geometry:
    """Return the polygons, with holes, that `lines` enclose, or `lines` if they enclose none."""
    area = shapely.build_area(shapely.node(lines))
    return lines if area.is_empty else area
