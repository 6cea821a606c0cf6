import pytest

from pipeline.landmarks.clustering import compute_weighted_points, evaluate_sigma_candidates
from pipeline.landmarks.config import LandmarkConfig
from tests.factories.photo_clusters import (
    detect_photographer_counts,
    make_cluster_rows,
    prepare_photos_and_tags,
)


def make_weighted_points(rows):
    return compute_weighted_points(*prepare_photos_and_tags(rows), LandmarkConfig())


def test_weights_sum_to_one_per_photographer_and_cell():
    rows = make_cluster_rows("a", 1, x=30, y=30, spread_m=0) * 4
    rows += make_cluster_rows("a", 1, x=500) + make_cluster_rows("b", 1, x=31, y=31, spread_m=0)
    assert make_weighted_points(rows).weights.tolist() == [0.25, 0.25, 0.25, 0.25, 1, 1]


@pytest.mark.parametrize(
    ("photographer_count", "expected_min_sigma_m"), [(5, 50), (250, 20 * 2**0.5), (1200, 20)]
)
def test_few_photographers_raise_the_lower_sigma_bound(photographer_count, expected_min_sigma_m):
    points = make_weighted_points(make_cluster_rows("a", photographer_count, spread_m=100))
    curve = evaluate_sigma_candidates(points, LandmarkConfig())
    assert curve.sigmas[[0, -1]] == pytest.approx([expected_min_sigma_m, 120])


@pytest.mark.parametrize(("distance_m", "expected_counts"), [(72, [78]), (115, [40, 38])])
def test_peaks_merge_only_across_a_shallow_saddle(distance_m, expected_counts):
    rows = make_cluster_rows("a", 40, spread_m=3)
    rows += make_cluster_rows("b", 38, x=distance_m, spread_m=3)
    assert detect_photographer_counts(rows, sigma_m=40) == expected_counts


def test_photo_far_below_its_peak_potential_is_noise():
    rows = make_cluster_rows("a", 60) + make_cluster_rows("z", 1, x=80, spread_m=0)
    assert detect_photographer_counts(rows, sigma_m=40) == [60]
