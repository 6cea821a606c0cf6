"""Detours that straight lines miss, such as around a bay, inferred from photographers' trips."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from pipeline.core.arrays import ComplexArray, FloatArray, IntArray
from pipeline.routing.config import DetourConfig


@dataclass(frozen=True, eq=False)
class RegionDetours:
    """Groups of sights with wide gaps between them. A point belongs to its nearest sight's."""

    sights: ComplexArray
    region_indices: IntArray
    """By sight."""
    factors: FloatArray
    """By region: multiplies the estimated length of a leg that enters or leaves it."""

    def compute_factors(self, origins: ComplexArray, targets: ComplexArray) -> FloatArray:
        """Return the factor of each leg from `origins` (rows) to `targets`."""
        rows, columns = self._find_regions(origins)[:, None], self._find_regions(targets)
        return np.where(rows == columns, 1, np.maximum(self.factors[rows], self.factors[columns]))

    def _find_regions(self, points: ComplexArray) -> IntArray:
        nearest_indices: IntArray = np.abs(points[:, None] - self.sights).argmin(axis=1)
        return self.region_indices[nearest_indices]


def fit_region_detours(
    sights: ComplexArray, stops: pl.DataFrame, config: DetourConfig = DetourConfig()
) -> RegionDetours | None:
    """Compare the pace of trips to each region with that within the top sight's region.

    `sights` are in rank order, and `stops` are the photographers' trip stops. Return None if no
    region is clearly slower to reach.
    """
    sights = sights[: config.max_sight_count]
    if len(sights) < 3 or np.abs(sights - sights[0]).max() <= config.min_gap_m:
        return None
    regions = _label_regions(sights, config.min_gap_m)
    paces = _compute_fast_paces(sights, regions, stops, config)
    main_region = int(regions[0])
    if main_region not in paces:
        return None
    factors = np.ones(regions.max() + 1)
    for region, pace in paces.items():
        if (factor := pace / paces[main_region]) >= config.min_factor:
            factors[region] = min(factor, config.max_factor)
    return RegionDetours(sights, regions, factors) if factors.max() > 1 else None


def _label_regions(sights: ComplexArray, min_gap_m: float) -> IntArray:
    """Label the single-linkage clusters of `sights` at `min_gap_m`, each by its first sight."""
    # Importing SciPy's `linkage` takes 0.13 s, and this loop under a millisecond.
    is_linked = np.abs(sights[:, None] - sights) <= min_gap_m
    regions = np.arange(len(sights))
    while not np.array_equal(merged := np.where(is_linked, regions, len(sights)).min(1), regions):
        regions = merged
    return regions


def _compute_fast_paces(
    sights: ComplexArray, regions: IntArray, stops: pl.DataFrame, config: DetourConfig
) -> dict[int, float]:
    """Return seconds per straight-line metre between the top sight's region and each region.

    The time between two photos includes idle time, so only the fastest trips measure travel.
    """
    legs = stops.select(
        "photographer_index",
        origin="landmark_rank",
        target=pl.col("landmark_rank").shift(-1),
        seconds=pl.col("arrived").shift(-1) - pl.col("left"),
        is_same_trip=pl.col("trip") == pl.col("trip").shift(-1),
    ).filter("is_same_trip", pl.max_horizontal("origin", "target") < len(sights))
    origins, targets = legs["origin"].to_numpy(), legs["target"].to_numpy()
    is_outward, is_inward = regions[origins] == regions[0], regions[targets] == regions[0]
    paces = (
        legs.with_columns(
            metres=np.abs(sights[origins] - sights[targets]),
            region=np.where(is_outward, regions[targets], regions[origins]),
        )
        .filter(pl.Series(is_outward | is_inward), pl.col("metres") > config.min_gap_m)
        .group_by("region", "photographer_index")
        .agg(pace=(pl.col("seconds") / pl.col("metres")).median())
        .group_by("region")
        .agg(pl.col("pace").quantile(config.fast_quantile), photographer_count=pl.len())
        .filter(pl.col("photographer_count") >= config.min_photographer_count, pl.col("pace") > 0)
    )
    return dict(paces.select("region", "pace").iter_rows())
