"""Neighbour searches, with SciPy's `KDTree`.

Importing `scipy.spatial` takes about 0.15 s beyond `scipy.sparse`, and a small city builds in about
1 s. Small inputs are therefore compared pairwise, and the import waits until a tree is needed.
"""

from itertools import chain

import numpy as np
lazy from scipy.spatial import KDTree

from pipeline.core.arrays import FloatArray, IntArray, count_pairs, expand_ranges
from pipeline.core.geo import convert_chord_to_arc

MAX_BRUTE_FORCE_PAIRS = 2_000_000
"""The largest number of distances that are computed instead of a tree."""


def find_pairs_within(
    queries: FloatArray, points: FloatArray, radius: float | FloatArray
) -> tuple[IntArray, IntArray, FloatArray]:
    """Find the pairs of `queries` (m, d) and `points` (n, d) that are at most `radius` apart.

    `radius` is one Euclidean distance, or one per query. Return the query indices, the point
    indices and the distances, sorted by query index and then by point index.
    """
    radii = np.broadcast_to(radius, len(queries))
    candidates = _find_candidates(queries, points, radii.max(initial=0))
    points = points[candidates]
    sort_order = points[:, 0].argsort()
    starts = points[sort_order, 0].searchsorted(queries[:, 0] - radii)
    ends = points[sort_order, 0].searchsorted(queries[:, 0] + radii, "right")
    if (ends - starts).sum() <= MAX_BRUTE_FORCE_PAIRS:  # Those within `radius` on the first axis.
        query_indices, positions = expand_ranges(starts, ends)
        point_indices = sort_order[positions]
        offsets = queries.take(query_indices, axis=0) - points.take(point_indices, axis=0)
        is_within = np.einsum("ij,ij->i", offsets, offsets) <= np.square(radii)[query_indices]
        query_indices, point_indices, _ = count_pairs(
            query_indices[is_within], point_indices[is_within]
        )
    else:
        tree = KDTree(points, balanced_tree=False)
        neighbor_lists = tree.query_ball_point(queries, radii, return_sorted=True)
        query_indices = np.repeat(np.arange(len(queries)), list(map(len, neighbor_lists)))
        point_indices = np.fromiter(chain.from_iterable(neighbor_lists), np.int64)
    distances = np.linalg.norm(queries[query_indices] - points[point_indices], axis=-1)
    return query_indices, candidates[point_indices], distances


def find_pairs_on_sphere(
    queries: FloatArray, points: FloatArray, radius_m: float
) -> tuple[IntArray, IntArray, FloatArray]:
    """Apply `find_pairs_within` to results of `to_cartesian`, with great-circle distances."""
    # A chord is never longer than its arc, so this search misses no pair.
    query_indices, point_indices, chords_m = find_pairs_within(queries, points, radius_m)
    distances_m = convert_chord_to_arc(chords_m)
    is_within = distances_m <= radius_m
    return query_indices[is_within], point_indices[is_within], distances_m[is_within]


def find_nearest_neighbors(points: FloatArray, count: int) -> tuple[FloatArray, IntArray]:
    """Return the distances to and indices of the `count` nearest of `points` to each of them.

    Each row is sorted by distance and includes the point itself. `count` is at most `len(points)`.
    """
    if len(points) ** 2 > MAX_BRUTE_FORCE_PAIRS:
        distances, indices = KDTree(points).query(points, list(range(1, count + 1)))
        return np.asarray(distances), np.asarray(indices)
    squared_distances = np.zeros((len(points), len(points)))
    for axis in points.T:
        squared_distances += np.square(axis - axis[:, None])
    nearest = np.argsort(squared_distances)[:, :count]
    return np.sqrt(np.take_along_axis(squared_distances, nearest, axis=1)), nearest


def _find_candidates(queries: FloatArray, points: FloatArray, radius: float) -> IntArray:
    """Return the indices of the points that are within `radius` of some query on every axis.

    For a few queries against the gazetteer's 235,000 towns, this avoids building a tree.
    """
    # Two comparisons reject most points ten times as fast as the binary searches below.
    lowest, highest = queries[:, 0].min(initial=np.inf), queries[:, 0].max(initial=-np.inf)
    first_axis = points[:, 0]
    candidates = np.flatnonzero((first_axis >= lowest - radius) & (first_axis <= highest + radius))
    for query_axis, point_axis in zip(queries.T, points.T, strict=True):
        sorted_queries = np.append(np.sort(query_axis), np.inf)
        values = point_axis[candidates]
        next_queries = sorted_queries[np.searchsorted(sorted_queries, values - radius)]
        candidates = candidates[next_queries <= values + radius]
    return candidates
