"""Tunable values of the search for σ."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SigmaSearchConfig:
    """Parameters of the entropy minimization that selects σ."""

    candidate_count: int = 7
    """Values of σ to evaluate, spaced geometrically between the bounds."""
    max_sample_size: int = 10_000
    """Unique points, nearest to the median, on which the entropy is evaluated."""
    min_rounding_gap_count: int = 5
    """Wide gaps between sorted coordinates that are needed to detect rounding."""
    min_rounding_gap_coverage: float = 0.95
    """The share of the coordinates' range that those gaps must cover."""
    rounding_step_tolerance: float = 0.05
    """The relative deviation from the median below which a gap is regular."""
    min_regular_gap_share: float = 0.75
    """The share of the wide gaps that must be regular."""


@dataclass(frozen=True)
class RandomSigmaSearchConfig:
    """Parameters of the search for σ on a random sample, as in Algorithm 1."""

    sample_share: float = 0.1
    """α, the share of the points that is sampled. The paper requires more than 0.05."""
    min_sample_size: int = 1000
    """Points that are sampled regardless of α. Fewer say little about the density."""
    bounds_m: tuple[float, float] = (5.0, 10_240.0)
    """From the error of a GPS receiver to beyond the paper's 0.036°."""
    candidate_count: int = 23
    """Values of σ to evaluate, each √2 times the previous one."""
    seed: int = 0
    """Seed of the random number generator."""
