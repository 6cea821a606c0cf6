import numpy as np
import pytest

from pipeline.core.conditional_logit import ChoiceData, fit_conditional_logit

# Alternative 0 is chosen three times as often as alternative 1; alternative 2 is unavailable.
CHOICES = ChoiceData(
    features=np.tile([1.0, 0, 9], (1, 2, 1)),
    is_available=np.tile([True, True, False], (2, 1)),
    targets=np.array([[3000.0, 0, 0], [0, 1000, 0]]),
)


@pytest.mark.parametrize("initial_weight", [0.0, -20.0, 20.0])
def test_flat_prior_gives_log_odds_of_choices(initial_weight):
    weights = fit_conditional_logit(CHOICES, np.array([initial_weight]), prior_precision=0)
    assert weights == pytest.approx([np.log(3)], abs=1e-4)


def test_strong_prior_keeps_prior_weights():
    weights = fit_conditional_logit(CHOICES, np.array([0.5]), prior_precision=np.array([1e7]))
    assert weights == pytest.approx([0.5], abs=1e-3)


def test_fractional_targets_equal_separate_examples():
    merged = ChoiceData(
        CHOICES.features[:, :1], CHOICES.is_available[:1], np.array([[3000.0, 1000, 0]])
    )
    expected = fit_conditional_logit(CHOICES, np.zeros(1), 500)
    assert fit_conditional_logit(merged, np.zeros(1), 500) == pytest.approx(expected, abs=1e-4)
