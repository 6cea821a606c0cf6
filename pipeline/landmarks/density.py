"""Public photo density: a multi-resolution grid in which every cell has several photographers."""

import numpy as np
import polars as pl

from pipeline.core.arrays import (
    FloatArray,
    IntArray,
    count_distinct_per_group,
    factorize_integers,
    find_sorted_indices,
    get_coordinates,
    get_coordinates_and_photographers,
)
from pipeline.core.photo_schema import MIN_PHOTOGRAPHERS_PUBLIC
from pipeline.landmarks.config import LandmarkConfig
from pipeline.landmarks.coordinate_precision import jitter_rounded_coordinates

DENSITY_SCHEMA = pl.Schema(
    {
        "x": pl.Float64,  # the cell's centre, in metres
        "y": pl.Float64,
        "size": pl.UInt32,  # the cell's side, in metres
        "photographer_count": pl.UInt32,
    }
)

THUMBNAIL_SHAPE = (15, 9)
"""Columns and rows of a density thumbnail."""
THUMBNAIL_PIXEL_SIZE_M = 25
THUMBNAIL_THRESHOLDS = (0, 1 / 8, 1 / 2)
"""A pixel's level is the number of these shares of the thumbnail's maximum that it exceeds."""

_COLUMN_STRIDE = 1 << 32
"""A cell's key is its column times this, plus its row. Both may be negative."""


def compute_public_density(
    photos: pl.DataFrame,
    reliable_photo_indices: IntArray | slice = np.s_[:],
    config: LandmarkConfig = LandmarkConfig(),
) -> pl.DataFrame:
    """Aggregate the `photos` at `reliable_photo_indices` into cells, largest size first.

    A photo counts once, in the smallest cell that reaches `MIN_PHOTOGRAPHERS_PUBLIC`. Large cells
    can therefore overlap small ones, and no difference of counts isolates a photographer.
    """
    xy, photographers = get_coordinates_and_photographers(photos)
    if (jittered_xy := jitter_rounded_coordinates(photos, config.precision)) is not None:
        xy = jittered_xy
    xy, photographers = xy[reliable_photo_indices], photographers[reliable_photo_indices]
    layers = [np.empty((0, len(DENSITY_SCHEMA)))]
    cell_budget = config.density.max_cells
    for size_m in config.density.cell_sizes_m:
        if len(xy) < MIN_PHOTOGRAPHERS_PUBLIC:
            break
        cell_keys, cell_indices = factorize_integers(_encode_cell_keys(xy, size_m))
        counts = count_distinct_per_group(cell_indices, photographers)
        # One size uses at most two thirds of the budget, which leaves cells for the outskirts.
        cell_count = min(int((counts >= MIN_PHOTOGRAPHERS_PUBLIC).sum()), cell_budget * 2 // 3)
        cell_budget -= cell_count
        published = np.argsort(-counts, kind="stable")[:cell_count]
        centres = _decode_cell_centres(cell_keys[published], size_m)
        layers.append(np.column_stack([centres, np.full(cell_count, size_m), counts[published]]))
        is_unpublished = np.ones(len(cell_keys), dtype=bool)
        is_unpublished[published] = False
        is_remaining = is_unpublished[cell_indices]
        xy, photographers = xy.compress(is_remaining, axis=0), photographers.compress(is_remaining)
    columns = dict(zip(DENSITY_SCHEMA, np.vstack(layers[::-1]).T, strict=True))
    return pl.DataFrame(columns).cast(DENSITY_SCHEMA)


def compute_density_thumbnails(density: pl.DataFrame, landmarks: pl.DataFrame) -> list[str]:
    """Rasterize `density` around each of `landmarks`.

    A thumbnail is a string with one digit (0 to 3) per pixel, row by row from the north-west.
    """
    column_count, row_count = THUMBNAIL_SHAPE
    rows, columns = np.indices((row_count, column_count)).reshape(2, -1)
    offsets = np.column_stack([columns - column_count // 2, row_count // 2 - rows])
    peaks = get_coordinates(landmarks)
    pixel_xy = (peaks[:, None] + offsets * THUMBNAIL_PIXEL_SIZE_M).reshape(-1, 2)

    x, y, sizes_m, counts = (density[column].to_numpy() for column in DENSITY_SCHEMA)
    pixel_values = np.zeros(len(pixel_xy))
    # A cell larger than the thumbnail would only add a uniform background.
    for size_m in np.unique(sizes_m[sizes_m <= THUMBNAIL_PIXEL_SIZE_M * row_count]).tolist():
        is_in_layer = sizes_m == size_m
        cell_keys = _encode_cell_keys(np.column_stack([x[is_in_layer], y[is_in_layer]]), size_m)
        order = np.argsort(cell_keys)
        cell_indices = find_sorted_indices(cell_keys[order], _encode_cell_keys(pixel_xy, size_m))
        counts_per_area = np.append(counts[is_in_layer][order] / size_m**2, 0)  # 0 for no cell
        pixel_values = np.maximum(pixel_values, counts_per_area[cell_indices])

    thumbnails = pixel_values.reshape(-1, row_count * column_count)
    maxima = thumbnails.max(axis=1, keepdims=True)
    levels = sum(thumbnails > maxima * threshold for threshold in THUMBNAIL_THRESHOLDS)
    digits = (np.asarray(levels) + ord("0")).astype(np.uint8)
    return [thumbnail.tobytes().decode() for thumbnail in digits]


def _encode_cell_keys(xy: FloatArray, size_m: int) -> IntArray:
    columns, rows = np.floor(xy / size_m).astype(np.int64).T
    return np.asarray(columns * _COLUMN_STRIDE + rows)


def _decode_cell_centres(cell_keys: IntArray, size_m: int) -> FloatArray:
    row_bias = _COLUMN_STRIDE // 2
    columns, biased_rows = np.divmod(cell_keys + row_bias, _COLUMN_STRIDE)
    return np.asarray((np.column_stack([columns, biased_rows - row_bias]) + 0.5) * size_m)
