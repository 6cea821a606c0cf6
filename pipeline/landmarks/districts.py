"""Districts: groups of several landmarks within walking distance of each other."""

import numpy as np

from pipeline.core.arrays import FloatArray, IntArray
from pipeline.datafield.basins import NOISE, Basins, build_merge_tree
from pipeline.datafield.potential import PotentialField
from pipeline.landmarks.config import DistrictConfig


def find_districts(
    peaks: FloatArray, photographer_counts: IntArray, config: DistrictConfig
) -> IntArray:
    """Return the district of each landmark, or NOISE, given `peaks` in rank order.

    Districts are subtrees of the merge tree of a field over the landmarks, limited in extent.
    They are numbered in the order of their top-ranked landmarks.
    """
    if len(peaks) < config.min_landmarks:
        return np.full(len(peaks), NOISE)
    # The square root keeps one very popular landmark from attracting all others.
    field = PotentialField(peaks, np.sqrt(photographer_counts), config.sigma_m)
    basins = Basins(field, 0)
    basin_labels = basins.label_nodes(field.nearest_nodes)
    box_minima, box_maxima = basins.peaks.copy(), basins.peaks.copy()
    np.minimum.at(box_minima, basin_labels, peaks)
    np.maximum.at(box_maxima, basin_labels, peaks)

    def try_merge_boxes(higher: int, lower: int, _saddle_potential: float) -> bool:
        minimum = np.minimum(box_minima[higher], box_minima[lower])
        maximum = np.maximum(box_maxima[higher], box_maxima[lower])
        if np.hypot(*(maximum - minimum)) > config.max_diagonal_m:
            return False
        box_minima[higher], box_maxima[higher] = minimum, maximum
        return True

    roots = build_merge_tree(basins, try_merge_boxes).cut_at_level()[basin_labels]
    _, top_ranks, subtree_indices, subtree_sizes = np.unique_all(roots)
    kept = np.flatnonzero(subtree_sizes >= config.min_landmarks)
    districts = np.full(len(subtree_sizes), NOISE)
    districts[kept[np.argsort(top_ranks[kept])]] = np.arange(len(kept))
    return np.asarray(districts[subtree_indices])
