"""A sparse, unbounded grid that allocates only the tiles that contain points.

Grid values are arrays of shape (x, y, tile). The tile axis is last, so an operation on the same
part of every tile reads contiguous memory. A halo is a border of extra nodes around each tile.
"""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipeline.core.arrays import IntArray, factorize_dense_integers, find_sorted_indices

GridArray = NDArray[Any]
type Window = tuple[slice, slice]

TILE_SIZE_BITS = 4
TILE_SIZE = 1 << TILE_SIZE_BITS
"""Nodes along each side of a tile."""
PADDED_TILE_SIZE = TILE_SIZE + 2
"""Nodes along each side of a tile with a one-node halo."""
TILE_INTERIOR = np.s_[1:-1, 1:-1]


class SparseTileGrid:
    """The tiles that contain the nodes (`node_x`, `node_y`).

    `x` and `y` are the tiles' coordinates, and `tile_indices` is the tile of each input node.
    `count` includes a final sentinel tile, which represents every unallocated tile.
    """

    def __init__(self, node_x: IntArray, node_y: IntArray) -> None:
        # Factorizing each axis first keeps the keys dense, however far away an outlier is.
        columns, column_codes = factorize_dense_integers(node_x >> TILE_SIZE_BITS)
        rows, row_codes = factorize_dense_integers(node_y >> TILE_SIZE_BITS)
        keys, self.tile_indices = factorize_dense_integers(column_codes * len(rows) + row_codes)
        self.count = len(keys) + 1
        self.x, self.y = columns[keys // len(rows)], rows[keys % len(rows)]

        offsets = np.arange(-1, 2)[:, None]
        neighbor_columns = find_sorted_indices(columns, self.x + offsets)[:, None]
        neighbor_rows = find_sorted_indices(rows, self.y + offsets)
        is_missing = (neighbor_columns < 0) | (neighbor_rows < 0)
        neighbor_keys = np.where(is_missing, -1, neighbor_columns * len(rows) + neighbor_rows)
        self._neighbors = np.full((3, 3, self.count), -1)
        self._neighbors[..., :-1] = find_sorted_indices(keys, neighbor_keys)

    def add_overlaps(self, values: GridArray, halo_width: int) -> GridArray:
        """Overlap-add the tiles of `values`, and crop their halos to `halo_width` nodes."""
        input_halo_width = (len(values) - TILE_SIZE) // 2
        crop = input_halo_width - halo_width
        sums = values[crop:-crop, crop:-crop].copy()
        for target, source, neighbors in self._iter_overlaps(halo_width, input_halo_width):
            sums[target] += values[source].take(neighbors, axis=2)
        return sums

    def add_halo(self, values: GridArray) -> GridArray:
        """Pad each tile of `values` with a one-node halo that is copied from its neighbours."""
        padded = np.empty((PADDED_TILE_SIZE, PADDED_TILE_SIZE, self.count), dtype=values.dtype)
        padded[TILE_INTERIOR] = values
        for target, source, neighbors in self._iter_overlaps(1, 0):
            padded[target] = values[source].take(neighbors, axis=2)
        return padded

    def _iter_overlaps(
        self, target_halo_width: int, source_halo_width: int
    ) -> Iterator[tuple[Window, Window, IntArray]]:
        """Yield, per direction, the shared window in a tile, in its neighbour, and that tile."""
        targets, sources = [], []
        for origin in (-TILE_SIZE, 0, TILE_SIZE):
            start = max(-target_halo_width, origin - source_halo_width)
            end = TILE_SIZE + min(target_halo_width, origin + source_halo_width)
            source_offset = source_halo_width - origin
            targets.append(slice(start + target_halo_width, end + target_halo_width))
            sources.append(slice(start + source_offset, end + source_offset))
        for i, j in product(range(3), repeat=2):
            if (i, j) != (1, 1):
                yield (targets[i], targets[j]), (sources[i], sources[j]), self._neighbors[i, j]
