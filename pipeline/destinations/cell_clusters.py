"""Mode seeking on the cell grid: clusters, a few kilometres wide, that make up destinations."""

import numpy as np
import polars as pl

from pipeline.core.arrays import IntArray, expand_ranges, find_roots
from pipeline.core.geo import (
    CELLS_PER_DEGREE,
    CELLS_PER_ROW,
    METRES_PER_DEGREE,
    compute_cell_centres,
)
from pipeline.destinations.config import DestinationConfig

FIBONACCI_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def cluster_cells(
    cells: pl.DataFrame, config: DestinationConfig = DestinationConfig()
) -> pl.DataFrame:
    """Cluster `cells`, which has `cell`, `photo_count` and `photographer_count`, by hill climbing.

    Return `cells` sorted by cell, with `cell_cluster`: the id of the peak cell that it reaches.
    """
    cells = cells.sort("cell")
    cell_ids = cells["cell"].cast(pl.Int64).to_numpy()
    # Ties are broken by hash. In id order, one photographer's road trip would be one long cluster.
    hashes = cell_ids.astype(np.uint64) * FIBONACCI_HASH_MULTIPLIER
    density_order = np.lexsort(
        (hashes, cells["photo_count"].to_numpy(), cells["photographer_count"].to_numpy())
    )
    density_ranks = np.argsort(density_order)
    parents = density_order[_apply_maximum_filter(cell_ids, density_ranks, config.peak_radius_m)]
    return cells.with_columns(cell_cluster=cell_ids[find_roots(parents)])


def _apply_maximum_filter(cell_ids: IntArray, values: IntArray, radius_m: float) -> IntArray:
    """Return the maximum of `values` in a window of `radius_m` around each sorted cell id.

    The window is a rectangle of whole cells whose width depends on the latitude, so this is a
    filter on a sparse grid, which a radius query on a k-d tree cannot express.
    """
    rows, columns = np.divmod(cell_ids, CELLS_PER_ROW)
    half_height = int(np.ceil(radius_m / METRES_PER_DEGREE * CELLS_PER_DEGREE))
    lat, _ = compute_cell_centres(cell_ids)
    min_aspect = np.cos(np.radians(np.minimum(np.abs(lat) + half_height / CELLS_PER_DEGREE, 90)))
    half_widths = np.minimum(np.round(half_height / min_aspect), CELLS_PER_ROW // 2).astype(int)
    west = (columns - half_widths) % CELLS_PER_ROW
    east = west + np.minimum(2 * half_widths + 1, CELLS_PER_ROW)

    # Split each window that crosses the antimeridian in two.
    crossing = np.flatnonzero(east > CELLS_PER_ROW)
    targets = np.r_[np.arange(len(rows)), crossing]
    west = np.r_[west, np.zeros_like(crossing)]
    east = np.r_[np.minimum(east, CELLS_PER_ROW), east[crossing] - CELLS_PER_ROW]

    # Each row of a window is a contiguous range of `cell_ids`. Scan all ranges in parallel.
    windows, window_rows = expand_ranges(
        rows[targets] - half_height, rows[targets] + half_height + 1
    )
    starts = np.searchsorted(cell_ids, window_rows * CELLS_PER_ROW + west[windows])
    ends = np.searchsorted(cell_ids, window_rows * CELLS_PER_ROW + east[windows])
    targets, maxima = targets[windows], values.copy()
    while (is_active := starts < ends).any():
        targets, starts, ends = targets[is_active], starts[is_active], ends[is_active]
        np.maximum.at(maxima, targets, values[starts])
        starts += 1
    return maxima
