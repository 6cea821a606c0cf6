from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.survey.statistics import (
    apply_holm_correction,
    compute_score_test_p_value,
    compute_sign_flip_p_value,
    compute_wilson_interval,
)


def test_interval_matches_worked_example():
    # Share 0.5, variance 4/3 × 17 / 400, so the effective size is 4.41; t(3) = 3.182.
    interval = compute_wilson_interval(np.array([4, 1, 5, 0]), np.array([5, 5, 5, 5]))
    assert interval == pytest.approx((0.0827, 0.9173), abs=1e-4)


def test_repeated_answers_do_not_narrow_interval():
    vote_counts, answer_counts = np.array([1] * 30 + [0] * 70), np.ones(100, int)
    assert compute_wilson_interval(5 * vote_counts, 5 * answer_counts) == pytest.approx(
        compute_wilson_interval(vote_counts, answer_counts)
    )


def test_interval_stays_wide_with_one_participant_or_zero_variance():
    assert compute_wilson_interval(np.array([3, 0]), np.array([5, 0])) == (0, 1)
    lower_bound, upper_bound = compute_wilson_interval(np.zeros(10, int), np.full(10, 5))
    assert (lower_bound, upper_bound) == pytest.approx((0, 0.3385), abs=1e-4)


@pytest.mark.parametrize("participant_count", [20, 113])
def test_intervals_and_tests_keep_nominal_level_with_correlated_answers(participant_count):
    rng, answer_counts, trial_count = np.random.default_rng(1), np.full(participant_count, 5), 1000
    coverage_count = false_lead_count = false_bias_count = 0
    for _ in range(trial_count):
        votes = rng.multinomial(5, rng.dirichlet([0.5] * 4, participant_count))
        lower_bound, upper_bound = compute_wilson_interval(votes[:, 0], answer_counts)
        coverage_count += lower_bound <= 0.25 <= upper_bound
        false_lead_count += compute_sign_flip_p_value(votes[:, 0] - votes[:, 1]) < 0.05
        false_bias_count += compute_score_test_p_value(votes - 1.25) < 0.05
    print(f"{coverage_count=}, {false_lead_count=}, {false_bias_count=} of {trial_count}")
    assert 930 <= coverage_count <= 980
    assert 20 <= false_lead_count <= 65
    assert 20 <= false_bias_count <= 80


@given(st.lists(st.integers(-5, 5), max_size=8))
def test_sign_flip_p_value_matches_enumeration(differences):
    totals = [
        abs(np.dot(signs, differences)) for signs in product([-1, 1], repeat=len(differences))
    ]
    expected = np.mean(np.array(totals) >= abs(sum(differences)))
    assert compute_sign_flip_p_value(np.array(differences, int)) == pytest.approx(expected)


def test_holm_correction_matches_worked_example():
    assert apply_holm_correction([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_score_test_matches_worked_example():
    # A 9-to-1 split between two positions: χ² = (9 − 1)² / 10, with one degree of freedom.
    residuals = np.array([[0.5, -0.5]] * 9 + [[-0.5, 0.5]])
    assert compute_score_test_p_value(residuals) == pytest.approx(0.01141, abs=1e-5)
