"""Selection of σ by minimizing the entropy of the potentials (Eq. 5) within bounds."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline.core.arrays import FloatArray
from pipeline.datafield.config import RandomSigmaSearchConfig, SigmaSearchConfig
from pipeline.datafield.potential import KERNEL_RADIUS_NODES, PotentialField

DEFAULT_SIGMA_BOUNDS_M = (20.0, 120.0)
"""From a building to a park. Below, GPS error splits a landmark; above, a district merges."""


@dataclass(frozen=True)
class EntropyCurve:
    """The potential entropy at each candidate σ, in metres."""

    sigmas: FloatArray
    entropies: FloatArray

    @property
    def best_sigma(self) -> float:
        """The σ with the minimum entropy."""
        return float(self.sigmas[self.entropies.argmin()])


def compute_entropy(potentials: FloatArray) -> float:
    """Return the Shannon entropy of the normalized `potentials` (Eq. 5), in nats."""
    probabilities = potentials / potentials.sum()
    return float(-(probabilities * np.log(probabilities)).sum())


def compute_entropy_curve(
    points: FloatArray,
    bounds: tuple[float, float] = DEFAULT_SIGMA_BOUNDS_M,
    config: SigmaSearchConfig = SigmaSearchConfig(),
) -> EntropyCurve:
    """Evaluate Eq. 5 on `points` (n, 2) for values of σ within `bounds`, all in metres.

    Duplicate points count once, because they would always favour the smallest σ. If the
    coordinates are rounded, no σ is below the rounding step.
    """
    sample = _sample_central_points(points, config.max_sample_size)
    rounding_step = max(detect_rounding_step(axis, bounds, config) for axis in sample.T)
    sigmas = np.unique(np.maximum(np.geomspace(*bounds, config.candidate_count), rounding_step))
    # One field evaluates every σ: it holds a copy of the sample per σ, scaled to σ = 1 and shifted
    # beyond the kernel radius of the other copies.
    copies = sample / sigmas[:, None, None]
    shift = np.ceil(np.ptp(copies[..., 0]) + 2 * KERNEL_RADIUS_NODES)
    copies[..., 0] += shift * np.arange(len(sigmas))[:, None]
    field = PotentialField(copies.reshape(-1, 2), np.ones(copies.size // 2), sigma=1)
    potentials_by_sigma = np.split(field.interpolate_at_points(), len(sigmas))
    return EntropyCurve(sigmas, np.array(list(map(compute_entropy, potentials_by_sigma))))


def compute_random_sample_entropy_curve(
    points: FloatArray, config: RandomSigmaSearchConfig
) -> EntropyCurve:
    """Evaluate Eq. 5 on a random sample of `points` (n, 2) in metres, as Algorithm 1 does.

    Duplicates in the sample count once, because they would always favour the smallest σ.
    """
    sample_size = max(math.ceil(config.sample_share * len(points)), config.min_sample_size)
    shuffled = np.random.default_rng(config.seed).permutation(points)
    sample = np.unique(shuffled[:sample_size], axis=0)
    sigmas, masses = np.geomspace(*config.bounds_m, config.candidate_count), np.ones(len(sample))
    fields = (PotentialField(sample, masses, sigma) for sigma in sigmas)
    entropies = [compute_entropy(field.interpolate_at_points()) for field in fields]
    return EntropyCurve(sigmas, np.array(entropies))


def detect_rounding_step(
    coordinates: FloatArray, bounds: tuple[float, float], config: SigmaSearchConfig
) -> float:
    """Return the step to which one axis of `coordinates` is rounded, or 0 if none is in `bounds`.

    Gaps above the upper bound are treated as gaps between separate clusters.
    """
    min_step, max_step = bounds
    trim_count = len(coordinates) // 10
    gaps = np.diff(np.sort(coordinates)[trim_count : len(coordinates) - trim_count])
    wide_gaps = gaps[gaps > min_step]
    if (
        len(wide_gaps) < config.min_rounding_gap_count
        or wide_gaps.sum() < config.min_rounding_gap_coverage * gaps.sum()
    ):
        return 0.0
    step = float(np.median(wide_gaps))
    regular_share = np.mean(abs(wide_gaps / step - 1) < config.rounding_step_tolerance)
    return step if regular_share > config.min_regular_gap_share and step <= max_step else 0.0


def _sample_central_points(points: FloatArray, sample_size: int) -> FloatArray:
    """Return about `sample_size` unique points, those nearest to the median.

    A random sample would lower the density and so bias σ upwards.
    """
    complex_points = points[:, 0] + 1j * points[:, 1]
    median = np.median(complex_points.real) + 1j * np.median(complex_points.imag)

    def select_nearest(candidates: NDArray[np.complex128], count: int) -> NDArray[np.complex128]:
        if len(candidates) <= count:
            return candidates
        distances = abs(candidates - median)
        return candidates.compress(distances <= np.partition(distances, count)[count])

    # The first selection only avoids sorting every point.
    sorted_points = np.sort(select_nearest(complex_points, 10 * sample_size))
    unique_points = sorted_points[np.append(True, np.diff(sorted_points) != 0)]
    sample = select_nearest(unique_points, sample_size)
    return np.column_stack([sample.real, sample.imag])
