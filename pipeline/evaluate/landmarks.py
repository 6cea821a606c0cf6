"""Recall of reference sights among the top landmarks, against tuned scikit-learn baselines."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching
from scipy.spatial.distance import cdist
from sklearn.base import ClusterMixin
from sklearn.cluster import DBSCAN, HDBSCAN, MeanShift

from pipeline.core.arrays import (
    FloatArray,
    IntArray,
    count_distinct_per_group,
    get_coordinates_and_photographers,
)
from pipeline.core.errors import UserError
from pipeline.core.geo import compute_distance_m
from pipeline.core.photo_schema import MIN_PHOTOGRAPHERS_PUBLIC
from pipeline.core.progress import ProgressCallback, ignore_progress
from pipeline.sources.columns import select_known_columns

RANK_CUTOFFS = (20, 50)
MAX_MATCH_DISTANCE_M = 100.0
MAX_DESTINATION_DISTANCE_M = 50_000
"""A sight farther than this from a destination's centre does not belong to it."""


@dataclass(frozen=True)
class DetectionScore:
    """The result of one clustering method at one parameter setting."""

    method: str
    setting: str
    match_counts: tuple[int, ...]
    """Matched reference sights for each of `RANK_CUTOFFS`."""


def read_reference_sights(path: Path) -> pl.DataFrame:
    """Read `lat` and `lon` from the CSV file at `path`, skipping rows without coordinates."""
    try:
        sights = select_known_columns(pl.read_csv(path, infer_schema=False, glob=False), {})
        return sights.select("lat", "lon").cast(pl.Float64).drop_nulls().drop_nans()
    except pl.exceptions.PolarsError:
        raise UserError(
            f"{path.name} must be a CSV file with numeric columns lat and lon."
        ) from None


def find_nearest_destination(
    sights: pl.DataFrame, coordinates_by_slug: Mapping[str, tuple[float, float]]
) -> str:
    """Return the slug whose (lat, lon) is the nearest for the largest number of `sights`."""
    lat, lon = np.array(list(coordinates_by_slug.values())).T
    distances_m = compute_distance_m(
        sights["lat"].to_numpy()[:, None], sights["lon"].to_numpy()[:, None], lat, lon
    )
    nearest = distances_m.argmin(axis=1)[distances_m.min(axis=1) <= MAX_DESTINATION_DISTANCE_M]
    if not len(nearest):
        raise UserError(
            f"No sight is within {MAX_DESTINATION_DISTANCE_M // 1000} km of a destination; "
            "import its photos and build."
        )
    return list(coordinates_by_slug)[np.bincount(nearest).argmax()]


def count_matched_sights(ranked_xy: FloatArray, sight_xy: FloatArray) -> tuple[int, ...]:
    """Return the size of a maximum matching of landmarks to sights at each of `RANK_CUTOFFS`."""
    distances_m = cdist(ranked_xy[: max(RANK_CUTOFFS)], sight_xy)
    adjacency = csr_array(distances_m <= MAX_MATCH_DISTANCE_M)
    return tuple(
        int((maximum_bipartite_matching(adjacency[:cutoff]) >= 0).sum()) for cutoff in RANK_CUTOFFS
    )


def score_baselines(
    photos: pl.DataFrame, sight_xy: FloatArray, progress: ProgressCallback = ignore_progress
) -> Iterator[DetectionScore]:
    """Score every baseline at every setting against the reference sights at `sight_xy`.

    Baselines get one point per photographer and coordinate, and rank by photographer count.
    """
    unique_photos = photos.unique(["photographer_index", "x", "y"], maintain_order=True)
    xy, photographers = get_coordinates_and_photographers(unique_photos)
    baselines = list(_create_baselines())
    for index, (setting, model) in enumerate(baselines):
        progress("Tuning baseline clusterers", index, len(baselines))
        if len(xy) <= getattr(model, "min_cluster_size", 0):
            continue
        labels = model.fit_predict(xy)
        centres = getattr(model, "cluster_centers_", None)
        ranked_xy = _rank_cluster_centres(xy, photographers, labels, centres)
        match_counts = count_matched_sights(ranked_xy, sight_xy)
        yield DetectionScore(type(model).__name__, setting, match_counts)


def select_best_settings(scores: Iterable[DetectionScore]) -> list[DetectionScore]:
    """Return each method's best score at each of `RANK_CUTOFFS`, an oracle choice of setting."""
    scores_by_method: dict[str, list[DetectionScore]] = {}
    for score in scores:
        scores_by_method.setdefault(score.method, []).append(score)
    best_scores = [
        max(candidates, key=lambda score: (score.match_counts[index], sum(score.match_counts)))
        for candidates in scores_by_method.values()
        for index in range(len(RANK_CUTOFFS))
    ]
    return list(dict.fromkeys(best_scores))


def _create_baselines() -> Iterator[tuple[str, ClusterMixin]]:
    """Yield a description and an unfitted estimator for each setting of the parameter grid."""
    for bandwidth_m in (30, 50, 75, 100):
        yield f"bandwidth {bandwidth_m} m", MeanShift(bandwidth=bandwidth_m, bin_seeding=True)
    for eps_m in (10, 15, 20, 30, 60):
        for min_samples in (5, 10, 20):
            setting = f"eps {eps_m} m, min_samples {min_samples}"
            yield setting, DBSCAN(eps_m, min_samples=min_samples)
    for min_cluster_size in (10, 20, 40):
        yield f"min_cluster_size {min_cluster_size}", HDBSCAN(min_cluster_size, copy=True)


def _rank_cluster_centres(
    xy: FloatArray, photographers: IntArray, labels: IntArray, centres: FloatArray | None
) -> FloatArray:
    """Sort public clusters by photographer count. `centres` defaults to the centroids."""
    is_clustered = labels >= 0
    xy, photographers, labels = xy[is_clustered], photographers[is_clustered], labels[is_clustered]
    if centres is None:
        sums = np.column_stack([np.bincount(labels, axis) for axis in xy.T])
        centres = sums / np.bincount(labels)[:, None]
    counts = count_distinct_per_group(labels, photographers)
    public_count = np.count_nonzero(counts >= MIN_PHOTOGRAPHERS_PUBLIC)
    return centres[np.argsort(-counts, kind="stable")[:public_count]]
