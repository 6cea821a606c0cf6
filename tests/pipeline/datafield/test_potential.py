import numpy as np
import pytest
from scipy.spatial.distance import cdist

from pipeline.datafield.potential import PotentialField, compute_potentials


def sum_potentials(queries, points, masses, sigma):
    return np.exp(-cdist(queries, points, "sqeuclidean") / sigma**2) @ masses


def test_potential_matches_the_analytic_value():
    points, masses = np.array([[0.0, 0], [40, 0], [0, 80]]), np.array([1.0, 2, 3])
    expected = 1 + 2 * np.exp(-1) + 3 * np.exp(-4)
    at_origin = compute_potentials(np.zeros((1, 2)), points, masses, sigma=40)
    assert at_origin == pytest.approx([expected], rel=0.05)


@pytest.mark.parametrize("sigma", [10, 120])
@pytest.mark.parametrize("origin", [0, -5_000_000])
def test_potential_matches_the_direct_sum_across_tiles(sigma, origin):
    rng = np.random.default_rng(0)
    points, queries = (origin + rng.normal(0, 6 * sigma, (count, 2)) for count in (3000, 500))
    masses = rng.uniform(0.5, 2, len(points))
    expected = sum_potentials(queries, points, masses, sigma)
    assert compute_potentials(queries, points, masses, sigma) == pytest.approx(
        expected, abs=0.02 * expected.max()
    )
    expected = sum_potentials(points, points, masses, sigma)
    relative_errors = abs(
        PotentialField(points, masses, sigma).interpolate_at_points() / expected - 1
    )
    assert relative_errors.mean() < 0.01
    assert relative_errors.max() < 0.1


def test_outlier_allocates_one_tile():
    points = np.random.default_rng(0).normal(0, 200, (500, 2))
    baseline = PotentialField(points, np.ones(500), 40)
    with_outlier = PotentialField(np.vstack([points, [2e7, -2e7]]), np.ones(501), 40)
    assert with_outlier.tiles.count == baseline.tiles.count + 1
    assert with_outlier.interpolate_at_points()[:500] == pytest.approx(
        baseline.interpolate_at_points()
    )
