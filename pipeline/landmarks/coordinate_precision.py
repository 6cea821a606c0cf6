"""Detection of coordinates that are rounded, or snapped to a list of known places."""

from hashlib import blake2b

import numpy as np
import polars as pl

from pipeline.core.arrays import (
    FloatArray,
    IntArray,
    assign_grid_cells,
    factorize_strings,
    get_coordinates,
    repeat_group_per_member,
)
from pipeline.core.geo import EARTH_RADIUS_M
from pipeline.landmarks.config import PrecisionConfig


def jitter_rounded_coordinates(photos: pl.DataFrame, config: PrecisionConfig) -> FloatArray | None:
    """Return the x and y of `photos` with rounded values spread over their rounding step.

    Return None if neither axis is rounded. Without jitter, rounding produces ridges in the field
    and stripes in the density map. The offset depends only on the photographer, so adding or
    removing one moves no other.
    """
    steps = np.column_stack([photos["lon"].to_numpy(), photos["lat"].to_numpy()])
    steps = steps / config.rounding_step_degrees
    is_round = abs(steps - steps.round()) < 1e-6
    if is_round.sum() < max(config.min_rounded_count, config.min_rounded_photo_share * len(steps)):
        return None
    is_unique = photos.select(pl.struct("lat", "lon").is_first_distinct()).to_series().to_numpy()
    min_count = max(config.min_rounded_count, config.min_rounded_share * is_unique.sum())
    needs_jitter = is_round & (is_round[is_unique].sum(axis=0) >= min_count)
    if not needs_jitter.any():
        return None
    xy = get_coordinates(photos)
    axis_scales = np.column_stack([np.cos(np.radians(photos["lat"].to_numpy())), np.ones(len(xy))])
    step_sizes_m = EARTH_RADIUS_M * np.radians(config.rounding_step_degrees) * axis_scales
    names, name_indices = factorize_strings(photos["photographer"])
    digests = b"".join(blake2b(name.encode(), digest_size=8).digest() for name in names)
    offsets = np.frombuffer(digests, "<u4").reshape(-1, 2)[name_indices] / 2**32 - 0.5
    return np.asarray(xy + needs_jitter * step_sizes_m * offsets)


def detect_snapping(
    unique_xy: FloatArray,
    coordinate_indices: IntArray,
    photographers: IntArray,
    config: PrecisionConfig,
    *,
    is_rounded: bool,
) -> bool:
    """Return whether photos carry the coordinates of known places instead of their own.

    `coordinate_indices` holds each photo's row in `unique_xy`.
    """
    visits = repeat_group_per_member(coordinate_indices, photographers)
    if np.mean(np.bincount(visits)[visits] > 1) < config.min_snapped_share:
        return False
    spacing_m = config.rounded_place_spacing_m if is_rounded else config.place_spacing_m
    place_count = len(unique_xy)
    close_count = place_count - len(np.unique(assign_grid_cells(unique_xy, spacing_m)))
    return close_count <= max(
        config.max_close_place_count, config.max_close_place_share * place_count
    )
