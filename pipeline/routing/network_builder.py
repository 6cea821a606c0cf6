"""The conversion of OpenStreetMap ways to street networks, at build time."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array
lazy from scipy.sparse.csgraph import connected_components

from pipeline.core.arrays import (
    BoolArray,
    ComplexArray,
    FloatArray,
    IntArray,
    expand_ranges,
    factorize_integers,
    find_representative_rows,
    mark_run_starts,
    to_int_array,
)
from pipeline.core.geo import LocalProjection
from pipeline.routing import way_profiles
from pipeline.routing.config import NetworkConfig, RoutingConfig
from pipeline.routing.detours import fit_region_detours
from pipeline.routing.network import StreetNetwork, create_point_index, encode_weights
from pipeline.routing.squares import add_square_crossings
from pipeline.routing.travel_costs import TravelCosts, TravelMode, get_search_limit_minutes


@dataclass(frozen=True, eq=False)
class _Vertices:
    """The vertices of all ways, concatenated in way order."""

    coordinates: ComplexArray
    way_indices: IntArray
    node_indices: IntArray
    """Dense identifiers, equal where ways connect."""
    is_mapped: BoolArray
    """False for a vertex that subdivides a segment."""


def build_travel_costs(
    streets: pl.DataFrame,
    projection: LocalProjection,
    sights: ComplexArray,
    config: RoutingConfig = RoutingConfig(),
    stops: pl.DataFrame | None = None,
) -> TravelCosts:
    """Build both networks from `streets` (`STREET_SCHEMA`) for `sights`, in rank order.

    The photographers' trip `stops` improve the estimates of legs that cannot be routed.
    """
    travel = config.travel
    detours = None if stops is None else fit_region_detours(sights, stops, config.detours)
    if streets.is_empty() or not len(sights):
        return TravelCosts(detours=detours, config=travel)
    streets = streets.sort("way_id", pl.col("node_ids").list.first())
    has_footways = way_profiles.compute_footway_share(streets) >= travel.min_footway_share
    walkable_ways = add_square_crossings(
        way_profiles.select_walkable_ways(streets, config), config.network.max_square_entrances
    )

    def build(ways: pl.DataFrame, mode: TravelMode, is_complete: bool) -> StreetNetwork | None:
        max_detour_factor = (
            travel.max_detour_factor if is_complete else travel.max_detour_factor_without_footways
        )
        network = _build_network(ways, projection, sights, max_detour_factor, config.network)
        top_sights = sights[: config.network.precomputed_sight_count]
        max_minutes = get_search_limit_minutes(mode, travel)
        return network and network.precompute_weights(top_sights, max_minutes)

    return TravelCosts(
        walking_network=build(walkable_ways, "walk", is_complete=has_footways),
        driving_network=build(
            way_profiles.select_drivable_ways(streets, config), "drive", is_complete=True
        ),
        detours=detours,
        config=travel,
    )


def _build_network(
    ways: pl.DataFrame,
    projection: LocalProjection,
    sights: ComplexArray,
    max_detour_factor: float,
    config: NetworkConfig,
) -> StreetNetwork | None:
    """Contract `ways` to junctions and the vertices nearest to `sights`; None if unusable."""
    if ways.is_empty():
        return None
    vertices = _subdivide_ways(ways, projection, config.vertex_spacing_m)
    directions = to_int_array(ways["direction"])[vertices.way_indices]
    is_accessible = ways["is_accessible"].to_numpy()[vertices.way_indices]
    is_accessible &= _mark_large_components(vertices, directions, config.min_component_share)
    if not is_accessible.any():
        return None

    # Consecutive ways are joined here too, but no edge spans two ways.
    offsets_m = np.cumsum(np.abs(np.diff(vertices.coordinates, prepend=0)))
    is_node = mark_run_starts(vertices.way_indices)
    is_node |= np.roll(is_node, -1)
    is_node |= np.bincount(vertices.node_indices)[vertices.node_indices] > 1
    is_node |= _mark_regular_spacing(offsets_m, is_node, config.max_edge_length_m)
    index = create_point_index(vertices.coordinates[is_accessible])
    is_node[np.flatnonzero(is_accessible)[index.query(np.c_[sights.real, sights.imag])[1]]] = True

    node_rows = np.flatnonzero(is_node)
    _, node_indices = factorize_integers(vertices.node_indices[node_rows])
    tails, heads = _list_edges(vertices.way_indices[node_rows], directions[node_rows])
    tail_rows, head_rows = node_rows[tails], node_rows[heads]
    edge_rows = np.c_[tail_rows, head_rows]
    metres = np.abs(offsets_m[head_rows] - offsets_m[tail_rows])
    way_indices = vertices.way_indices[tail_rows]
    speeds = ways["speed"].to_numpy()[way_indices]
    weights = encode_weights(metres / speeds, metres)

    node_count = int(node_indices.max()) + 1
    keys = node_indices[tails] * node_count + node_indices[heads]
    order = np.lexsort((weights, keys))
    order = order[mark_run_starts(keys[order])]  # The fastest of parallel edges.
    row_starts = keys[order].searchsorted(np.arange(node_count + 1) * node_count)
    columns = keys[order] % node_count
    is_stored = is_node | vertices.is_mapped
    coordinates = vertices.coordinates.astype(np.complex64)
    return StreetNetwork(
        graph=csr_array(
            (weights[order], columns.astype(np.int32), row_starts.astype(np.int32)),
            shape=(node_count, node_count),
        ),
        edge_vertices=(np.cumsum(is_stored) - 1)[edge_rows[order]].astype(np.int32),
        vertices=coordinates[is_stored],
        node_coordinates=coordinates[node_rows[find_representative_rows(node_indices)]],
        access_nodes=np.unique(node_indices[is_accessible[node_rows]]),
        max_detour_factor=max_detour_factor,
        hub_nodes=np.zeros(0, np.int64),
        hub_weights=np.zeros((0, 0)),
    )


def _subdivide_ways(ways: pl.DataFrame, projection: LocalProjection, spacing_m: float) -> _Vertices:
    """Project the nodes of `ways`, and interpolate vertices at most `spacing_m` apart."""
    xy = projection.to_metres(ways["lat"].explode().to_numpy(), ways["lon"].explode().to_numpy())
    coordinates = xy[:, 0] + 1j * xy[:, 1]
    way_indices = np.repeat(np.arange(ways.height), to_int_array(ways["node_ids"].list.len()))
    unique_ids, node_indices = factorize_integers(to_int_array(ways["node_ids"].explode()))
    has_segment = np.diff(way_indices, append=-1) == 0
    segments = np.diff(coordinates, append=0) * has_segment
    part_counts = np.maximum(np.ceil(np.abs(segments) / spacing_m).astype(np.int64), 1)
    rows, positions = expand_ranges(np.zeros_like(part_counts), part_counts)
    is_mapped = positions == 0
    return _Vertices(
        coordinates[rows] + segments[rows] * positions / part_counts[rows],
        way_indices[rows],
        np.where(is_mapped, node_indices[rows], len(unique_ids) - 1 + np.cumsum(~is_mapped)),
        is_mapped,
    )


def _list_edges(way_indices: IntArray, directions: IntArray) -> tuple[IntArray, IntArray]:
    """Return the tail and head rows of each permitted step between neighbouring rows of a way."""
    rows = np.flatnonzero(way_indices[:-1] == way_indices[1:])
    forward_rows, backward_rows = rows[directions[rows] >= 0], rows[directions[rows] <= 0]
    return np.r_[forward_rows, backward_rows + 1], np.r_[forward_rows + 1, backward_rows]


def _mark_large_components(
    vertices: _Vertices, directions: IntArray, min_share: float
) -> BoolArray:
    """Mark the vertices of strongly connected components with `min_share` of the largest's size."""
    nodes = vertices.node_indices
    tails, heads = _list_edges(vertices.way_indices, directions)
    node_count = nodes.max() + 1
    graph = csr_array((np.ones(len(tails)), (nodes[tails], nodes[heads])), (node_count,) * 2)
    _, labels = connected_components(graph, connection="strong")
    sizes = np.bincount(labels)
    return np.asarray(sizes[labels[nodes]] >= max(min_share * sizes.max(), 2))


def _mark_regular_spacing(offsets_m: FloatArray, is_node: BoolArray, spacing_m: float) -> BoolArray:
    """Mark a vertex every `spacing_m` after each node. `offsets_m` is the cumulative length."""
    node_offsets_m = np.maximum.accumulate(offsets_m * is_node)
    section_indices = (offsets_m - node_offsets_m) // spacing_m
    return np.asarray(np.diff(section_indices, prepend=0) > 0)
