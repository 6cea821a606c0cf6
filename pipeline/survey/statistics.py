"""Intervals and tests on per-participant totals, since one participant's answers are correlated."""

import math
from collections.abc import Sequence

import numpy as np
lazy from scipy.special import chdtrc, stdtrit

from pipeline.core.arrays import FloatArray, IntArray

SIGNIFICANCE_LEVEL = 0.05


def compute_wilson_interval(vote_counts: IntArray, answer_counts: IntArray) -> tuple[float, float]:
    """Return the 95% Wilson interval of total `vote_counts` over total `answer_counts`.

    Both are per participant. The effective sample size follows from the cluster-robust variance.
    """
    vote_counts, answer_counts = vote_counts[answer_counts > 0], answer_counts[answer_counts > 0]
    participant_count, answer_total = len(answer_counts), answer_counts.sum()
    if participant_count < 2:
        return 0.0, 1.0
    share = vote_counts.sum() / answer_total
    squared_error = ((vote_counts - share * answer_counts) ** 2).sum()
    variance = participant_count / (participant_count - 1) * squared_error / answer_total**2
    # At most the number of answers. With zero variance, assume one answer per participant.
    effective_size = (
        min(share * (1 - share) / variance, answer_total) if variance else participant_count
    )
    critical_value = stdtrit(participant_count - 1, 1 - SIGNIFICANCE_LEVEL / 2)
    shrinkage = critical_value**2 / effective_size
    centre = (share + shrinkage / 2) / (1 + shrinkage)
    half_width = math.sqrt(shrinkage * share * (1 - share) + shrinkage**2 / 4) / (1 + shrinkage)
    return max(float(centre - half_width), 0.0), min(float(centre + half_width), 1.0)


def compute_sign_flip_p_value(differences: IntArray) -> float:
    """Return the exact two-sided p-value of a sign-flip permutation test on `differences`.

    With one answer per participant, this is the sign test.
    """
    magnitudes, frequencies = np.unique_counts(np.abs(differences))
    max_total = int(magnitudes @ frequencies)
    # Invert the characteristic function of the sum of the magnitudes with a positive sign.
    phases = np.exp(-2j * np.pi * np.outer(np.fft.rfftfreq(max_total + 1), magnitudes))
    probabilities = np.fft.irfft((((1 + phases) / 2) ** frequencies).prod(axis=1), max_total + 1)
    minority_total = (max_total - abs(int(differences.sum()))) // 2
    return float(np.clip(2 * probabilities[: minority_total + 1].sum(), 0, 1))


def apply_holm_correction(p_values: Sequence[float]) -> list[float]:
    """Adjust `p_values` for multiple comparisons by Holm's step-down method."""
    order = np.argsort(p_values)
    scaled = np.array(p_values)[order] * np.arange(len(order), 0, -1)
    return list(map(float, np.maximum.accumulate(scaled).clip(max=1)[order.argsort()]))


def compute_score_test_p_value(residuals: FloatArray) -> float:
    """Test that every column of `residuals`, which has a row per participant, has mean zero."""
    coefficients, _, degrees_of_freedom, _ = np.linalg.lstsq(
        residuals, np.ones(len(residuals)), rcond=1e-9
    )
    if not degrees_of_freedom:
        return 1.0
    return float(chdtrc(degrees_of_freedom, max(residuals.sum(axis=0) @ coefficients, 0)))
