"""Diagnostics of landmark detection: the entropy curve, the field's contours and the baseline."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
lazy from contourpy import contour_generator

from pipeline.core.arrays import FloatArray
from pipeline.core.photo_schema import MIN_PHOTOGRAPHERS_PUBLIC
from pipeline.datafield.entropy import EntropyCurve
from pipeline.datafield.potential import KERNEL_RADIUS_NODES, NODES_PER_SIGMA, compute_potentials
from pipeline.landmarks.clustering import (
    WeightedPoints,
    compute_axis_scales,
    compute_weighted_points,
    evaluate_sigma_candidates,
    get_fixed_sigma_m,
)
from pipeline.landmarks.config import LandmarkConfig
from pipeline.landmarks.detection import detect_landmarks
from pipeline.tags.vocabulary import Tags

CONTOUR_GRID_SIZE = 400
"""Nodes per side of the contoured square. They are σ/2 apart, so it spans 4 km at σ = 20 m."""
CONTOUR_LEVEL_COUNT = 6

BASELINE_SCHEMA = pl.Schema(
    {
        "landmark_rank": pl.UInt32,  # among the baseline's landmarks
        "x": pl.Float64,
        "y": pl.Float64,
        "photographer_count": pl.UInt32,
        "matched_rank": pl.UInt32,  # the guide's landmark with most of its photos, or null
        "is_fragment": pl.Boolean,  # a higher-ranked row has the same `matched_rank`
    }
)


@dataclass(frozen=True)
class Contour:
    """The isolines of one potential."""

    level: float
    """The potential, in photographers, or in photos if masses are equal."""
    lines: list[FloatArray]
    """Arrays of shape (n, 2) with x and y in metres."""


@dataclass(frozen=True)
class FieldInspection:
    """The data field of one destination."""

    entropy_curve: EntropyCurve
    sigma_m: float
    contours: list[Contour]


def inspect_field(
    photos: pl.DataFrame, tags: Tags, config: LandmarkConfig = LandmarkConfig()
) -> FieldInspection:
    """Compute the entropy curve and the contours of the field that clusters `photos`."""
    points = compute_weighted_points(photos, tags, config)
    curve = evaluate_sigma_candidates(points, config)
    sigma_m = get_fixed_sigma_m(config) or curve.best_sigma
    contours = _compute_contours(points, sigma_m, compute_axis_scales(photos, config))
    return FieldInspection(curve, sigma_m, contours)


def compare_with_mean_shift(
    photos: pl.DataFrame, tags: Tags, config: LandmarkConfig = LandmarkConfig()
) -> pl.DataFrame:
    """Detect landmarks with mean shift, and match them to the `landmark_rank` of `photos`.

    Return a `BASELINE_SCHEMA` table in rank order.
    """
    baseline = detect_landmarks(photos, tags, config=replace(config, method="meanshift"))
    matched_rank = pl.col("matched_rank")
    matches = (
        pl.DataFrame({"landmark_rank": baseline.labels, "matched_rank": photos["landmark_rank"]})
        .group_by("landmark_rank")
        .agg(matched_rank.mode().min())
    )
    return (
        baseline.landmarks.join(matches, on="landmark_rank", how="left", maintain_order="left")
        .with_columns(is_fragment=matched_rank.is_not_null() & ~matched_rank.is_first_distinct())
        .select(BASELINE_SCHEMA.names())
        .cast(BASELINE_SCHEMA)
    )


def _compute_contours(
    points: WeightedPoints, sigma_m: float, axis_scales: FloatArray
) -> list[Contour]:
    """Contour a square around the median point, from the privacy threshold up to the maximum."""
    step_m = sigma_m / NODES_PER_SIGMA
    centre = np.quantile(points.xy, 0.5, axis=0, method="nearest")
    max_offset_m = (CONTOUR_GRID_SIZE / 2 + KERNEL_RADIUS_NODES) * step_m
    is_in_range = abs(points.xy - centre).max(axis=1) <= max_offset_m
    offsets_m = (np.arange(CONTOUR_GRID_SIZE) - CONTOUR_GRID_SIZE / 2) * step_m
    x, y = np.meshgrid(*(centre[:, None] + offsets_m))
    nodes = np.column_stack([x.ravel(), y.ravel()])
    potentials = compute_potentials(
        nodes * axis_scales,
        points.xy[is_in_range] * axis_scales,
        points.weights[is_in_range],
        sigma_m,
    )
    if potentials.max() <= MIN_PHOTOGRAPHERS_PUBLIC:
        return []
    generator = contour_generator(x, y, potentials.reshape(x.shape))
    levels = np.geomspace(
        MIN_PHOTOGRAPHERS_PUBLIC, potentials.max(), CONTOUR_LEVEL_COUNT, endpoint=False
    )
    return [
        Contour(level, [np.asarray(line) for line in generator.lines(level)])
        for level in levels.tolist()
    ]
