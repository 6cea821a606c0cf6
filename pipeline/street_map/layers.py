"""The catalog's streets and shapes as the layers of a map, in Web Mercator coordinates."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray
lazy import shapely

from pipeline.core.arrays import FloatArray
from pipeline.core.catalog_schema import Catalog
from pipeline.core.geo import LocalProjection
from pipeline.street_map.config import StreetMapConfig
from pipeline.street_map.sea import build_sea_polygon

type GeometryArray = NDArray[np.object_]

MAX_MERCATOR_LATITUDE = 85.05
MIN_TILE_ZOOMS = {
    "water": 0,
    "waterway": 0,
    "major": 0,
    "park": 0,
    "forest": 0,
    "secondary": 8,
    "minor": 9,
    "square": 12,
    "path": 12,
    "building": 12,
    "label": 13,
    "service": 12,
    "steps": 13,
}
"""The layers, most important first. static/js/map/street-style.js has their appearance."""
HIGHWAY_VALUES = {
    "major": ("motorway", "trunk", "primary"),
    "secondary": ("secondary", "tertiary", "motorway_link", "trunk_link", "primary_link"),
    "minor": (
        *("residential", "unclassified", "living_street", "pedestrian", "road", "busway"),
        *("secondary_link", "tertiary_link"),
    ),
    "service": ("service", "track"),
    "path": ("footway", "path", "cycleway", "bridleway"),
    "steps": ("steps",),
}


@dataclass(frozen=True)
class MapLayer:
    """Lines or polygons. The world spans 0 to 1 on both axes, from its north-west corner."""

    name: str
    geometries: GeometryArray
    labels: list[str] | None = None
    """The text of each geometry, in the layer "label"."""


def project_to_mercator(lat: ArrayLike, lon: ArrayLike) -> FloatArray:
    """Project `lat` and `lon` to the (x, y) of `MapLayer`, on a new last axis."""
    lat_radians = np.radians(np.clip(lat, -MAX_MERCATOR_LATITUDE, MAX_MERCATOR_LATITUDE))
    y = 0.5 - np.arcsinh(np.tan(lat_radians)) / (2 * np.pi)
    return np.stack([np.asarray(lon) / 360 + 0.5, y], axis=-1)


def build_map_layers(
    catalog: Catalog, projection: LocalProjection, config: StreetMapConfig
) -> list[MapLayer]:
    """Return the layers of `catalog` that are not empty, in the order of `MIN_TILE_ZOOMS`."""
    layers = {
        layer.name: layer
        for layer in (
            *_generate_shape_layers(catalog, projection, config),
            *_generate_street_layers(catalog.streets, projection),
        )
        if len(layer.geometries)
    }
    return [layers[name] for name in MIN_TILE_ZOOMS if name in layers]


def _generate_shape_layers(
    catalog: Catalog, projection: LocalProjection, config: StreetMapConfig
) -> Iterator[MapLayer]:
    buildings = catalog.places.filter("is_osm", pl.col("tags").str.contains(r"(^| )building="))
    shapes = pl.concat(
        [
            catalog.shapes.select("kind", "geometry"),
            buildings.select(kind=pl.lit("building"), geometry="geometry").drop_nulls(),
        ]
    )

    def read_geometries(kind: str) -> GeometryArray:
        return np.asarray(shapely.from_wkb(shapes.filter(kind=kind)["geometry"].to_numpy()))

    project = partial(shapely.transform, transformation=partial(_project_lon_lat, projection))
    yield MapLayer("waterway", _merge_lines(project(read_geometries("waterway"))))
    for kind in "water", "park", "forest", "building":
        geometries = read_geometries(kind)
        if kind == "water" and len(coastlines := read_geometries("coastline")):
            geometries = np.append(geometries, _build_sea(coastlines, projection, config))
        yield MapLayer(kind, _merge_polygons(project(geometries)))


def _build_sea(
    coastlines: GeometryArray, projection: LocalProjection, config: StreetMapConfig
) -> GeometryArray:
    """Return the polygons of the sea along `coastlines`. Both are in degrees."""
    lines = shapely.transform(coastlines, lambda xy: projection.to_metres(xy[:, 1], xy[:, 0]))
    coastline = shapely.multilinestrings(shapely.get_parts(lines))
    polygons = shapely.get_parts(build_sea_polygon(coastline, config))
    return np.asarray(
        shapely.transform(polygons, lambda xy: np.column_stack(projection.to_degrees(xy)[::-1]))
    )


def _generate_street_layers(
    streets: pl.DataFrame, projection: LocalProjection
) -> Iterator[MapLayer]:
    layer_names = {value: name for name, values in HIGHWAY_VALUES.items() for value in values}
    node_ids = pl.col("node_ids").list
    is_square = (pl.col("area") == "yes") & (node_ids.first() == node_ids.last())
    streets = streets.with_columns(
        layer=pl.when(is_square, node_ids.len() > 3)
        .then(pl.lit("square"))
        # A path is a hairline, which is too faint for a river crossing.
        .when(pl.col("highway").is_in(HIGHWAY_VALUES["path"]), pl.col("bridge") != "no")
        .then(pl.lit("service"))
        .otherwise(pl.col("highway").replace_strict(layer_names, default=None))
    ).filter(pl.col("layer").is_not_null(), pl.col("tunnel").ne_missing("yes"))
    if streets.is_empty():
        return
    streets = streets.with_row_index()
    nodes = streets.select("index", "lon", "lat").explode("lon", "lat")
    xy = _project_lon_lat(projection, nodes.select("lon", "lat").to_numpy())
    lines = np.asarray(shapely.linestrings(xy, indices=nodes["index"].to_numpy()))
    for name in HIGHWAY_VALUES:
        yield MapLayer(name, _merge_lines(lines[streets.filter(layer=name)["index"].to_numpy()]))
    outlines = lines[streets.filter(layer="square")["index"].to_numpy()]
    yield MapLayer("square", _merge_polygons(shapely.build_area(outlines)))

    named = streets.filter(pl.col("layer") != "square").drop_nulls("name").sort("name", "index")
    if not named.is_empty():
        name_indices = named["name"].rle_id().to_numpy()
        groups = shapely.multilinestrings(lines[named["index"].to_numpy()], indices=name_indices)
        labels = named["name"].unique(maintain_order=True).to_list()
        yield MapLayer("label", np.asarray(shapely.line_merge(groups)), labels)


def _project_lon_lat(projection: LocalProjection, lon_lat: FloatArray) -> FloatArray:
    return project_to_mercator(lon_lat[:, 1], projection.unwrap_longitude(lon_lat[:, 0]))


def _merge_lines(lines: GeometryArray) -> GeometryArray:
    """Join `lines` end to end, which lets simplification remove most of their vertices."""
    if len(lines) == 0:
        return lines
    # A source may repeat a street for each direction, and then no two ends would be joined.
    encodings = shapely.to_wkb(shapely.normalize(shapely.get_parts(lines)))
    distinct_lines = shapely.from_wkb(list(dict.fromkeys(encodings)))
    merged = shapely.line_merge(shapely.multilinestrings(distinct_lines))
    return np.asarray(shapely.get_parts(merged))


def _merge_polygons(geometries: GeometryArray) -> GeometryArray:
    """Dissolve the edges between the polygons in `geometries`, which are stored by grid cell."""
    polygons = geometries[shapely.get_dimensions(geometries) == 2]
    valid_polygons = shapely.make_valid(polygons, method="structure", keep_collapsed=False)
    return np.asarray(shapely.get_parts(shapely.disjoint_subset_union_all(valid_polygons)))
