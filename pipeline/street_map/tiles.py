"""The street map as a pyramid of vector tiles, each within a size limit.

A tile is a JSON object with one member per layer. A line or ring is a flat list of x and y, each
relative to the layer's previous vertex. A label is [x1, y1, x2, y2, text], along a straight part
of its street.
"""

import json
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
lazy import shapely

from pipeline.core.arrays import IntArray, expand_ranges, list_runs, mark_run_starts
from pipeline.core.catalog_schema import Catalog
from pipeline.core.geo import LocalProjection
from pipeline.street_map.config import StreetMapConfig
from pipeline.street_map.layers import (
    MIN_TILE_ZOOMS,
    GeometryArray,
    MapLayer,
    build_map_layers,
    project_to_mercator,
)

TILE_EXTENT = 4096
SORT_ROW_HEIGHT = 16
ARTIFACT_PREFIX = "street_tile/"
COMPRESSION_LEVEL = 4
"""That of HTTP responses, so that `max_tile_bytes` limits what is transferred."""


@dataclass(frozen=True)
class _TilePieces:
    """The lines or polygons of one layer at one zoom level, clipped to tiles and sorted by tile."""

    geometries: GeometryArray
    source_indices: IntArray
    """The index of each piece's geometry in its layer."""
    tile_indices: IntArray
    tiles: IntArray
    """The (x, y) of each tile index."""


def build_street_tiles(
    catalog: Catalog, projection: LocalProjection, config: StreetMapConfig
) -> dict[str, bytes]:
    """Return the zlib-compressed tiles of `catalog`, named `ARTIFACT_PREFIX` + "zoom/x/y"."""
    if catalog.streets.is_empty() and catalog.shapes.is_empty():
        return {}
    layers = build_map_layers(catalog, projection, config)
    return {
        ARTIFACT_PREFIX + key: _compress_text(f"{{{','.join(members)}}}")
        for zoom in config.tile_zooms
        for key, members in _encode_zoom_level(layers, zoom, config).items()
    }


def find_surrounding_tiles(lat: ArrayLike, lon: ArrayLike, zoom: int) -> set[str]:
    """Return the keys of the four tiles at `zoom` that are nearest to each (`lat`, `lon`)."""
    corners = np.rint(project_to_mercator(lat, lon) * 2**zoom).astype(int).tolist()
    return {
        _format_tile_key(zoom, x - x_offset, y - y_offset)
        for x, y in corners
        for x_offset, y_offset in np.ndindex(2, 2)
    }


def _encode_zoom_level(
    layers: Sequence[MapLayer], zoom: int, config: StreetMapConfig
) -> dict[str, list[str]]:
    """Return the JSON members of each tile at `zoom`.

    A layer that makes one tile too large is omitted from all, so that adjacent tiles match.
    """
    members_by_key: dict[str, list[str]] = defaultdict(list)
    count_compressed_bytes = cache(lambda text: len(_compress_text(text)))

    def fits_in_tile(texts: list[str]) -> bool:
        is_short = sum(len(text.encode()) for text in texts) <= config.max_tile_bytes
        return is_short or sum(map(count_compressed_bytes, texts)) <= config.max_tile_bytes

    for layer in layers:
        if zoom < MIN_TILE_ZOOMS[layer.name]:
            continue
        for precision in config.precisions:
            members = dict(_encode_layer(layer, zoom, precision, config))
            if all(fits_in_tile([*members_by_key.get(key, []), members[key]]) for key in members):
                for key, text in members.items():
                    members_by_key[key].append(text)
                break
    return members_by_key


def _encode_layer(
    layer: MapLayer, zoom: int, precision: int, config: StreetMapConfig
) -> Iterator[tuple[str, str]]:
    """Yield the key of each tile at `zoom` that `layer` intersects, with the layer's member."""
    tolerance = config.label_tolerance if layer.labels else precision
    scale = TILE_EXTENT * 2**zoom
    simplified = shapely.simplify(layer.geometries, tolerance / scale, preserve_topology=False)
    is_polygon = shapely.get_dimensions(simplified) == 2
    simplified[is_polygon & (shapely.area(simplified) * scale**2 < config.min_polygon_area)] = None
    geometries = shapely.transform(simplified, lambda xy: xy * scale)
    pieces = _clip_to_tiles(geometries, 0 if layer.labels else config.tile_margin)
    features: Sequence[object]
    if layer.labels:
        tile_indices, features = _encode_labels(pieces, layer.labels, config.min_label_length)
    else:
        tile_indices, features = _encode_paths(pieces, precision)
    for start, end in list_runs(tile_indices):
        x, y = pieces.tiles[tile_indices[start]].tolist()
        text = json.dumps(features[start:end], separators=(",", ":"), ensure_ascii=False)
        yield _format_tile_key(zoom, x, y), f'"{layer.name}":{text}'


def _clip_to_tiles(geometries: GeometryArray, margin: int) -> _TilePieces:
    """Cut `geometries` into the single-part pieces that lie within `margin` of each tile."""
    source_indices = np.flatnonzero(~np.isnan(shapely.bounds(geometries)[:, 0]))
    bounds = shapely.bounds(geometries[source_indices]) + np.repeat([-margin, margin], 2)
    west, north, east, south = (bounds // TILE_EXTENT).astype(np.int64).T
    column_owners, x = expand_ranges(west, east + 1)
    columns, y = expand_ranges(north[column_owners], south[column_owners] + 1)
    order = np.lexsort((y, x[columns]))
    owners, tiles = column_owners[columns[order]], np.column_stack([x[columns], y])[order]
    is_tile_start = mark_run_starts(tiles[:, 0]) | mark_run_starts(tiles[:, 1])
    tile_indices, tiles = np.cumsum(is_tile_start) - 1, tiles[is_tile_start]

    clipped = geometries[source_indices[owners]]
    boxes = np.tile(tiles, 2) * TILE_EXTENT + np.repeat([-margin, TILE_EXTENT + margin], 2)
    edge_offsets = shapely.bounds(clipped) - boxes[tile_indices]
    crossing_rows = np.flatnonzero((edge_offsets * [1, 1, -1, -1] <= 0).any(axis=1))
    for start, end in list_runs(tile_indices[crossing_rows]):
        rows = crossing_rows[start:end]
        clipped[rows] = shapely.clip_by_rect(clipped[rows], *boxes[tile_indices[rows[0]]].tolist())
    parts, rows = shapely.get_parts(clipped, return_index=True)
    return _TilePieces(parts, source_indices[owners[rows]], tile_indices[rows], tiles)


def _encode_paths(pieces: _TilePieces, precision: int) -> tuple[IntArray, list[list[int]]]:
    """Delta-encode the lines or rings of `pieces` in steps of `precision`, sorted by tile index."""
    paths, tile_indices = pieces.geometries, pieces.tile_indices
    rings, piece_indices = shapely.get_rings(paths, return_index=True)
    if len(rings):
        paths, tile_indices = rings, tile_indices[piece_indices]
    # In rows from left to right, each path starts near the end of the previous one.
    west, north = shapely.bounds(paths)[:, :2].T
    order = np.lexsort((west, north // SORT_ROW_HEIGHT, tile_indices))
    xy, path_indices = shapely.get_coordinates(paths[order], return_index=True)
    vertex_tiles = tile_indices[order][path_indices]
    offsets = xy - pieces.tiles[vertex_tiles] * TILE_EXTENT
    vertices = np.rint(offsets / precision).astype(int) * precision
    is_first = mark_run_starts(vertex_tiles)
    deltas = np.where(is_first[:, None], vertices, np.diff(vertices, axis=0, prepend=0))
    values = deltas.ravel().tolist()
    features = [values[2 * start : 2 * end] for start, end in list_runs(path_indices)]
    return vertex_tiles[mark_run_starts(path_indices)], features


def _encode_labels(
    pieces: _TilePieces, texts: Sequence[str], min_length: float
) -> tuple[IntArray, list[list[int | str]]]:
    """Return a label per segment of at least `min_length`, by tile index and then longest first."""
    xy, piece_indices = shapely.get_coordinates(pieces.geometries, return_index=True)
    vertex_tiles = pieces.tile_indices[piece_indices]
    vertices = np.rint(xy - pieces.tiles[vertex_tiles] * TILE_EXTENT).astype(int)
    lengths = np.linalg.norm(np.diff(vertices, axis=0), axis=1)
    starts = np.flatnonzero((np.diff(piece_indices) == 0) & (lengths >= min_length))
    starts = starts[np.lexsort((-lengths[starts], vertex_tiles[starts]))]
    segments = np.hstack([vertices[starts], vertices[starts + 1]]).tolist()
    text_indices = pieces.source_indices[piece_indices[starts]].tolist()
    return vertex_tiles[starts], [
        [*segment, texts[index]] for segment, index in zip(segments, text_indices, strict=True)
    ]


def _format_tile_key(zoom: int, x: int, y: int) -> str:
    """Return "zoom/x/y", with `x` wrapped at the antimeridian."""
    return f"{zoom}/{x % 2**zoom}/{y}"


def _compress_text(text: str) -> bytes:
    return zlib.compress(text.encode(), COMPRESSION_LEVEL)
