"""Ranking metrics for one relevant item per query (Chen et al. 2014, Eq. 18–21)."""

from collections.abc import Callable, Sequence

import numpy as np

from pipeline.core.arrays import FloatArray, IntArray

Z_SCORE_95 = 1.96

type Metric = Callable[[FloatArray, int], FloatArray]
"""Maps the position of each query's target and the cutoff K to one value per query."""


def find_target_positions(targets: IntArray, rankings: IntArray) -> FloatArray:
    """Return the 1-based position of each of `targets` in its row of `rankings`, or infinity."""
    is_hit = rankings == targets[:, None]
    return np.where(is_hit.any(axis=1), is_hit.argmax(axis=1) + 1, np.inf)


def compute_recall(positions: FloatArray, cutoff: int) -> FloatArray:
    return (positions <= cutoff).astype(float)


def compute_precision(positions: FloatArray, cutoff: int) -> FloatArray:
    return compute_recall(positions, cutoff) / cutoff


def compute_average_precision(positions: FloatArray, cutoff: int) -> FloatArray:
    return compute_recall(positions, cutoff) / positions


def compute_ndcg(positions: FloatArray, cutoff: int) -> FloatArray:
    """Compute nDCG with the standard discount; Eq. 21 gives positions 1 and 2 the same gain."""
    return np.asarray(compute_recall(positions, cutoff) / np.log2(positions + 1))


METRICS: dict[str, Metric] = {
    "Precision": compute_precision,
    "Recall": compute_recall,
    "MAP": compute_average_precision,
    "nDCG": compute_ndcg,
}


def average_per_photographer(photographer_indices: IntArray, values: FloatArray) -> FloatArray:
    """Average `values` per distinct element of `photographer_indices`, in ascending order."""
    groups = np.unique(photographer_indices, return_inverse=True)[1]
    return np.asarray(np.bincount(groups, values) / np.bincount(groups))


def estimate_mean(samples: Sequence[FloatArray]) -> tuple[float, float]:
    """Return the macro-average of `samples` and the half-width of its 95% confidence interval."""
    means = [sample.mean() for sample in samples]
    variance = sum(sample.var() / max(len(sample) - 1, 1) for sample in samples)
    return float(np.mean(means)), float(Z_SCORE_95 * np.sqrt(variance) / len(samples))


def estimate_ratio(
    numerators: Sequence[FloatArray], denominators: Sequence[FloatArray]
) -> tuple[float, float]:
    """Return the ratio of two macro-averages and the half-width of its 95% confidence interval.

    `numerators` and `denominators` are paired. Both results are NaN if the denominator is zero.
    """
    denominator_mean = estimate_mean(denominators)[0]
    if not denominator_mean:
        return np.nan, np.nan
    ratio = estimate_mean(numerators)[0] / denominator_mean
    residuals = [
        numerator - ratio * denominator
        for numerator, denominator in zip(numerators, denominators, strict=True)
    ]
    return ratio, estimate_mean(residuals)[1] / denominator_mean
