"""The grid cells of the catalog that each destination reads."""

from collections.abc import Sequence

import numpy as np
lazy from scipy.spatial import KDTree

from pipeline.catalog.config import CoverageConfig
from pipeline.core.arrays import BoolArray, IntArray
from pipeline.core.geo import CELLS_PER_ROW, compute_cell_centres, to_cartesian


def dilate_cells(cell_ids: IntArray, radius_cells: int) -> IntArray:
    """Return, sorted, the cells within `radius_cells` rows and columns of any of `cell_ids`."""
    offsets = np.arange(-radius_cells, radius_cells + 1)
    rows, columns = np.divmod(cell_ids[:, None], CELLS_PER_ROW)
    widened = np.unique(rows * CELLS_PER_ROW + (columns + offsets) % CELLS_PER_ROW)
    return np.unique(widened[:, None] + offsets * CELLS_PER_ROW)


def assign_catalog_cells(
    catalog_cells: IntArray, destination_cells: Sequence[IntArray], config: CoverageConfig
) -> list[tuple[IntArray, BoolArray]]:
    """Return the indices of the sorted `catalog_cells` that each of `destination_cells` reads.

    Each comes with a mask of the local cells, to which no other destination is nearer.
    """
    if not len(catalog_cells) or not destination_cells:
        return [(np.empty(0, np.int64), np.empty(0, bool))] * len(destination_cells)
    photo_cells = np.concatenate(destination_cells)
    photo_owners = np.repeat(range(len(destination_cells)), list(map(len, destination_cells)))
    photo_points = to_cartesian(*compute_cell_centres(photo_cells))
    catalog_points = to_cartesian(*compute_cell_centres(catalog_cells))
    _, nearest = KDTree(photo_points).query(
        catalog_points, distance_upper_bound=config.max_local_distance_m
    )
    owners = np.append(photo_owners, -1)[nearest]  # The index of no neighbour is the length.
    by_owner = np.argsort(owners, kind="stable")
    offsets = owners[by_owner].searchsorted(np.arange(len(destination_cells) + 1))
    assignments = []
    for index, cells in enumerate(destination_cells):
        adjacent_cells = dilate_cells(cells, config.margin_cells)
        positions = catalog_cells.searchsorted(adjacent_cells)
        is_adjacent = catalog_cells.take(positions, mode="clip") == adjacent_cells
        indices = np.union1d(by_owner[offsets[index] : offsets[index + 1]], positions[is_adjacent])
        assignments.append((indices, owners[indices] == index))
    return assignments
