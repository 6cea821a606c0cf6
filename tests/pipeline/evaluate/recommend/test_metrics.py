import numpy as np
import pytest

from pipeline.evaluate.recommend.metrics import (
    METRICS,
    average_per_photographer,
    estimate_mean,
    estimate_ratio,
    find_target_positions,
)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Precision", [1 / 3, 1 / 3, 0, 0]),
        ("Recall", [1, 1, 0, 0]),
        ("MAP", [1, 1 / 3, 0, 0]),
        ("nDCG", [1, 1 / 2, 0, 0]),
    ],
)
def test_metric_at_3_for_targets_at_positions_1_3_4_and_missing(name, expected):
    positions = find_target_positions(np.array([7, 5, 4, 0]), np.tile([7, 6, 5, 4], (4, 1)))
    assert METRICS[name](positions, 3) == pytest.approx(expected)


def test_values_are_averaged_per_photographer():
    means = average_per_photographer(np.array([9, 2, 9]), np.array([1.0, 0.2, 0]))
    assert means.tolist() == [0.2, 0.5]


def test_mean_weights_samples_equally():
    samples = [np.array([0.0, 1]), np.full(9, 0.1)]
    assert estimate_mean(samples) == pytest.approx((0.3, 1.96 * 0.5 / 2))


def test_ratio_of_proportional_paired_samples_has_zero_margin():
    values = np.array([0.1, 0.9, 0.5])
    assert estimate_ratio([2 * values], [values]) == pytest.approx((2, 0))


def test_ratio_with_zero_denominator_is_nan():
    assert np.isnan(estimate_ratio([np.ones(3)], [np.zeros(3)])).all()
