"""Data field clustering beside its fastest peer and its baseline, at the paper's size."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl
from dbscan import DBSCAN  # type: ignore[import-untyped]
from sklearn.cluster import MeanShift

from benchmarks.datasets import PAPER_PHOTO_COUNT, REAL_DATA_DIRECTORY, SEED, Datasets
from benchmarks.timing import Row, report_speedup, time_best_run
from pipeline.core.arrays import FloatArray
from pipeline.core.geo import LocalProjection
from pipeline.field import DataFieldClustering

SIGMA_M = 40.0
MIN_SAMPLES = 10
"""Points that a baseline needs to form a cluster."""
CITY_RADII_M = {"a compact simulated city": 1_500.0, "a wide simulated city": 5_000.0}
"""The typical distance of a sight from the centre, in metres."""


def run(datasets: Datasets) -> Iterator[Row]:
    point_sets = {name: simulate_city(radius_m) for name, radius_m in CITY_RADII_M.items()}
    if REAL_DATA_DIRECTORY.is_dir():
        lat, lon = (
            pl.read_csv(datasets.get_resampled_photos(PAPER_PHOTO_COUNT), columns=["lat", "lon"])
            .to_numpy()
            .T
        )
        point_sets["resampled from Lyon"] = LocalProjection(lat.mean(), lon.mean()).to_metres(
            lat, lon
        )
    for index, (name, xy) in enumerate(point_sets.items()):
        label = f"{PAPER_PHOTO_COUNT:,} points, {name}"
        our_seconds = time_best_run(partial(DataFieldClustering(sigma=SIGMA_M).fit, xy))
        baseline_seconds = time_best_run(partial(DBSCAN, xy, eps=SIGMA_M, min_samples=MIN_SAMPLES))
        yield report_speedup(label, our_seconds, "`dbscan`", baseline_seconds, 2)
        if index == 0:  # MeanShift takes a minute.
            baseline = MeanShift(
                bandwidth=SIGMA_M * 2**0.5, bin_seeding=True, min_bin_freq=MIN_SAMPLES
            )
            yield report_speedup(
                label, our_seconds, "MeanShift", time_best_run(partial(baseline.fit, xy), 1), 300
            )


def simulate_city(
    radius_m: float, point_count: int = PAPER_PHOTO_COUNT, landmark_count: int = 3_000
) -> FloatArray:
    """Return (x, y) in metres: Zipf-distributed landmarks, and 10% background noise."""
    random = np.random.default_rng(SEED)

    def sample_coordinates(count: int) -> FloatArray:
        offsets = random.exponential(radius_m, count) * np.exp(2j * np.pi * random.random(count))
        return np.column_stack([offsets.real, offsets.imag])

    popularity = 1 / np.arange(1, landmark_count + 1)
    landmark_indices = random.choice(landmark_count, point_count, p=popularity / popularity.sum())
    spread = random.uniform(10, 60, (landmark_count, 1))[landmark_indices]
    xy = sample_coordinates(landmark_count)[landmark_indices] + spread * random.normal(
        size=(point_count, 2)
    )
    xy[::10] = sample_coordinates(len(xy[::10]))
    return xy
