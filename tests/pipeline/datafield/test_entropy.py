import numpy as np
import pytest
from scipy.spatial.distance import cdist

from pipeline.datafield.config import SigmaSearchConfig
from pipeline.datafield.entropy import compute_entropy, compute_entropy_curve, detect_rounding_step


def make_blobs(std_m):
    """Return blobs of very unequal point counts, whose entropy is lowest at a σ near `std_m`."""
    rng = np.random.default_rng(0)
    centres = np.repeat(np.arange(40) * 5_000.0, [100, 50, *[2] * 38])
    return rng.normal(np.column_stack([centres, centres]), std_m)


def test_entropy_matches_the_analytic_value():
    assert compute_entropy(np.array([2.0, 1, 1])) == pytest.approx(1.5 * np.log(2))


def test_entropy_curve_matches_the_direct_sum():
    points = np.random.default_rng(0).normal(0, 150, (200, 2))
    curve, distances = compute_entropy_curve(points), cdist(points, points)
    expected = [
        compute_entropy(np.exp(-((distances / sigma) ** 2)).sum(axis=1)) for sigma in curve.sigmas
    ]
    assert curve.entropies == pytest.approx(expected, abs=0.003)


def test_sigma_grows_with_blob_size_within_its_bounds():
    narrow_sigma, wide_sigma = (
        compute_entropy_curve(make_blobs(std_m)).best_sigma for std_m in (3, 200)
    )
    assert 20 <= narrow_sigma < wide_sigma <= 120


def test_duplicate_points_count_once():
    points = make_blobs(30)
    stacked = np.vstack([points, np.repeat(points[:3], 500, axis=0)])
    assert np.array_equal(
        compute_entropy_curve(stacked).entropies, compute_entropy_curve(points).entropies
    )


def test_sigma_is_at_least_the_coordinate_rounding_step():
    points = np.random.default_rng(0).normal(0, 500, (2000, 2))
    assert detect_rounding_step(points[:, 1], (20, 120), SigmaSearchConfig()) == 0
    points[:, 1] = (points[:, 1] / 110).round() * 110
    assert compute_entropy_curve(points).sigmas.min() == 110
