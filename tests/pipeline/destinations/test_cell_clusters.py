import numpy as np
import polars as pl

from pipeline.core.geo import compute_cell_ids
from pipeline.destinations import cluster_cells


def find_peak_indices(lat, longitudes, counts):
    cells = compute_cell_ids(np.full(len(longitudes), lat), np.array(longitudes))
    cell_counts = pl.DataFrame({"cell": cells, "photo_count": counts, "photographer_count": counts})
    cluster_by_cell = dict(cluster_cells(cell_counts)["cell", "cell_cluster"].rows())
    return [cells.tolist().index(cluster_by_cell[cell]) for cell in cells]


def test_cells_are_assigned_to_their_local_maximum():
    longitudes = 5.005 + np.arange(9) / 100
    assert find_peak_indices(0, longitudes, [9, 8, 7, 2, 1, 2, 3, 4, 5]) == [0] * 5 + [8] * 4


def test_cluster_spans_the_antimeridian():
    assert find_peak_indices(-17, [179.995, -179.995], [1, 2]) == [1, 1]


def test_window_width_in_metres_is_independent_of_latitude():
    assert find_peak_indices(80, [15.005, 15.095], [2, 1]) == [0, 0]
    assert find_peak_indices(0, [15.005, 15.095], [2, 1]) == [0, 1]


def test_long_plateau_is_split_into_many_clusters():
    assert len(set(find_peak_indices(40, 5.005 + np.arange(200) / 100, [1] * 200))) > 20
