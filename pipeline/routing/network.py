"""Shortest paths in the street graph of one mode of travel."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
lazy from scipy.sparse.csgraph import dijkstra
lazy from scipy.spatial import KDTree

from pipeline.core.arrays import ComplexArray, FloatArray, IntArray, look_up_sorted

TICKS_PER_MINUTE = 600
METRES_PER_TICK = 2**22
MAX_SEARCH_CELLS = 4_000_000
"""Sources × nodes per call of `dijkstra`, which bounds its memory."""


def encode_weights(minutes: FloatArray, metres: FloatArray) -> FloatArray:
    """Encode `minutes` in the integer part of a weight, and `metres` in the fraction.

    Both parts add up separately along a path, so one search yields a route's time and its length.
    """
    return np.round(minutes * TICKS_PER_MINUTE) + metres / METRES_PER_TICK


def decode_weights(weights: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the minutes and metres of `weights`. An infinite weight has infinite minutes."""
    fractions, ticks = np.modf(weights)
    return ticks / TICKS_PER_MINUTE, fractions * METRES_PER_TICK


@dataclass(frozen=True, eq=False)
class StreetNetwork:
    """A directed graph of junctions. Each edge follows a range of `vertices`."""

    graph: csr_array
    """Weights from `encode_weights`."""
    edge_vertices: NDArray[np.int32]
    """The first and last vertex index of each entry of `graph`; descending against the way."""
    vertices: NDArray[np.complex64]
    """The geometry of all ways, concatenated."""
    node_coordinates: NDArray[np.complex64]
    access_nodes: IntArray
    """The nodes at which a route can start or end; a car cannot stop in a tunnel."""
    max_detour_factor: float
    """See `TravelConfig`."""
    hub_nodes: IntArray
    """The sorted nodes whose mutual weights are precomputed."""
    hub_weights: FloatArray

    @cached_property
    def _access_index(self) -> KDTree:
        return create_point_index(self.node_coordinates[self.access_nodes])

    @cached_property
    def _reversed_graph(self) -> csr_array:
        return self.graph.T.tocsr()

    def snap_points(self, points: ComplexArray) -> tuple[IntArray, FloatArray]:
        """Return the access node nearest to each of `points`, and its distance in metres."""
        distances_m, indices = self._access_index.query(np.c_[points.real, points.imag])
        return self.access_nodes[indices], np.asarray(distances_m)

    def precompute_weights(self, points: ComplexArray, max_minutes: float) -> StreetNetwork:
        """Return a copy that stores the weights between `points`, up to `max_minutes`."""
        nodes = np.unique(self.snap_points(points)[0])
        weights = _search_graph(self.graph, nodes, nodes, max_minutes)
        return replace(self, hub_nodes=nodes, hub_weights=weights)

    def compute_weights(
        self, origins: IntArray, targets: IntArray, max_minutes: float
    ) -> FloatArray:
        """Return the weights from the nodes `origins` to `targets`; infinite over `max_minutes`."""
        hub_indices = np.arange(len(self.hub_nodes))
        rows = look_up_sorted(self.hub_nodes, hub_indices, origins, default=-1)
        columns = look_up_sorted(self.hub_nodes, hub_indices, targets, default=-1)
        is_new_row, is_new_column = rows < 0, columns < 0
        if is_new_row.sum() + is_new_column.sum() >= len(origins):
            return _search_graph(self.graph, origins, targets, max_minutes)
        weights: FloatArray = self.hub_weights[rows[:, None], columns]
        weights[is_new_row] = _search_graph(self.graph, origins[is_new_row], targets, max_minutes)
        if is_new_column.any():
            weights[:, is_new_column] = _search_graph(
                self._reversed_graph, targets[is_new_column], origins, max_minutes
            ).T
        return weights

    def find_path(self, origin: int, target: int, max_minutes: float) -> ComplexArray:
        """Return the geometry of the fastest route, which must take at most `max_minutes`."""
        _, predecessors = dijkstra(
            self.graph, indices=[origin], return_predecessors=True, limit=_to_limit(max_minutes)
        )
        nodes = [target]
        while nodes[-1] != origin:
            nodes.append(int(predecessors[0, nodes[-1]]))
        parts = [self.node_coordinates[[origin]]]
        for tail, head in pairwise(reversed(nodes)):
            start, end = self.graph.indptr[tail : tail + 2]
            edge_index = start + self.graph.indices[start:end].searchsorted(head)
            first, last = self.edge_vertices[edge_index]
            is_forward = first < last
            parts.append(
                self.vertices[first + 1 : last + 1]
                if is_forward
                else self.vertices[last:first][::-1]
            )
        return np.concatenate(parts).astype(np.complex128)


def create_point_index(points: NDArray[np.complexfloating]) -> KDTree:
    """Index `points` for a few nearest-neighbour queries; balancing would cost more than those."""
    return KDTree(np.c_[points.real, points.imag], balanced_tree=False, compact_nodes=False)


def _search_graph(
    graph: csr_array, sources: IntArray, targets: IntArray, max_minutes: float
) -> FloatArray:
    weights = np.empty((len(sources), len(targets)))
    batch_size = max(MAX_SEARCH_CELLS // graph.shape[0], 1)
    for start in range(0, len(sources), batch_size):
        batch = slice(start, start + batch_size)
        distances = dijkstra(graph, indices=sources[batch], limit=_to_limit(max_minutes))
        weights[batch] = distances[:, targets]
    return weights


def _to_limit(max_minutes: float) -> float:
    return max_minutes * TICKS_PER_MINUTE + 1
