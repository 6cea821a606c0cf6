"""Map polygons. They derive from aggregates, so no vertex reveals a photo's coordinates."""

import numpy as np
import polars as pl

from pipeline.core.arrays import FloatArray, IntArray
from pipeline.landmarks.config import OutlineConfig

VERTEX_COUNT = 16
OUTLINE_DTYPE = pl.List(pl.List(pl.Float64))

_ANGLES = np.arange(VERTEX_COUNT) * 2 * np.pi / VERTEX_COUNT
_UNIT_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def fit_ellipses(
    labels: IntArray, xy: FloatArray, weights: FloatArray, config: OutlineConfig
) -> tuple[FloatArray, FloatArray]:
    """Fit a weighted covariance ellipse to the points `xy` of each label.

    Return the vertices, of shape (label count, `VERTEX_COUNT`, 2), and the geometric mean of each
    ellipse's semi-axes in metres.
    """

    def compute_means(*columns: FloatArray) -> FloatArray:
        sums = np.column_stack([np.bincount(labels, weights * column) for column in columns])
        return sums / np.bincount(labels, weights)[:, None]

    centres = compute_means(*xy.T)
    dx, dy = (xy - centres[labels]).T
    covariances = compute_means(dx * dx, dx * dy, dx * dy, dy * dy).reshape(-1, 2, 2)
    variances, directions = np.linalg.eigh(covariances)
    step_counts = np.round(
        config.standard_deviations * np.sqrt(abs(variances)) / config.axis_step_m
    )
    semi_axes = np.maximum(step_counts * config.axis_step_m, config.min_radius_m)
    offsets = np.einsum("nij,nj,cj->nci", directions, semi_axes, _UNIT_CIRCLE)
    return centres[:, None] + offsets, np.sqrt(semi_axes.prod(axis=1))


def compute_padded_hull(xy: FloatArray, margin_m: float) -> FloatArray:
    """Approximate the convex hull of `xy`, padded by `margin_m`, with `VERTEX_COUNT` vertices."""
    extreme_points = xy[(xy @ _UNIT_CIRCLE.T).argmax(axis=0)]
    return np.asarray(extreme_points + margin_m * _UNIT_CIRCLE)


def create_outline_column(outlines: FloatArray) -> pl.Series:
    """Convert `outlines`, of shape (n, `VERTEX_COUNT`, 2), to lists of [x, y] rounded to 0.1 m."""
    if not len(outlines):
        return pl.Series(dtype=OUTLINE_DTYPE)
    return pl.Series(outlines.round(1)).cast(OUTLINE_DTYPE)
