import numpy as np
import pytest

from pipeline.core import spatial_index
from pipeline.core.geo import LocalProjection, compute_distance_m, to_cartesian
from pipeline.core.spatial_index import (
    find_nearest_neighbors,
    find_pairs_on_sphere,
    find_pairs_within,
)


@pytest.fixture(autouse=True, params=[0, 10**9], ids=["kd_tree", "brute_force"])
def search_method(request, monkeypatch):
    monkeypatch.setattr(spatial_index, "MAX_BRUTE_FORCE_PAIRS", request.param)


@pytest.mark.parametrize("centre", [(45, 5), (-17, 180), (78, -179.9), (90, 0), (-89.9, 40)])
def test_pairs_on_sphere_match_the_full_distance_matrix(centre):
    xy = np.random.default_rng(0).normal(0, 15_000, (300, 2))
    lat, lon = LocalProjection(*centre).to_degrees(xy)
    points = to_cartesian(lat, lon)
    query_indices, point_indices, distances_m = find_pairs_on_sphere(points[:20], points, 8_000)
    expected_m = compute_distance_m(lat[:20, None], lon[:20, None], lat, lon)
    assert np.c_[query_indices, point_indices].tolist() == np.argwhere(expected_m <= 8_000).tolist()
    assert distances_m == pytest.approx(expected_m[query_indices, point_indices])


def test_radius_is_inclusive_and_can_differ_per_query():
    queries, points = np.array([[0.0, 0], [10, 0]]), np.array([[3.0, 4], [10, 2], [10, 1]])
    pairs = find_pairs_within(queries, points, np.array([5.0, 1]))
    assert np.column_stack(pairs).tolist() == [[0, 0, 5], [1, 2, 1]]


@pytest.mark.parametrize(("query_count", "point_count"), [(0, 3), (3, 0), (0, 0)])
def test_empty_input_gives_no_pairs(query_count, point_count):
    pairs = find_pairs_within(np.zeros((query_count, 2)), np.zeros((point_count, 2)), 1)
    assert [len(column) for column in pairs] == [0, 0, 0]


def test_nearest_neighbors_are_sorted_by_distance_and_include_the_point_itself():
    distances, indices = find_nearest_neighbors(np.array([[0.0, 0], [3, 4], [3, 5]]), 2)
    assert indices.tolist() == [[0, 1], [1, 2], [2, 1]]
    assert distances.tolist() == [[0, 5], [0, 1], [0, 1]]
