"""Matching of a build's landmarks to the permanent ids of earlier builds."""

import itertools
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import polars as pl

from pipeline.core.arrays import (
    FloatArray,
    IntArray,
    count_distinct_per_group,
    get_coordinates,
    get_coordinates_and_photographers,
    mark_run_starts,
    to_int_array,
)
from pipeline.core.geo import (
    CELLS_PER_DEGREE,
    LocalProjection,
    compute_cell_centres,
    compute_cell_ids,
)
from pipeline.core.landmark_ids import STEPS_PER_DEGREE, encode_position_id
from pipeline.core.overrides import LandmarkOverrides
from pipeline.core.spatial_index import find_pairs_within
from pipeline.landmarks.config import IdMatchingConfig

ANCHOR_SCHEMA = pl.Schema(
    {
        "id": pl.Int64,
        "cell": pl.Int64,  # a grid cell of the cluster's destination
        "lat": pl.Float64,
        "lon": pl.Float64,
        "radius": pl.Float64,  # metres
        "photographer_count": pl.Int64,
    }
)
"""A cluster with its id. The row of the build that issued the id is the id's anchor."""


def assign_landmark_ids(
    landmarks: pl.DataFrame,
    photos: pl.DataFrame,
    anchors: pl.DataFrame,
    projection: LocalProjection,
    config: IdMatchingConfig,
) -> tuple[pl.DataFrame, pl.Series]:
    """Return `landmarks` in `ANCHOR_SCHEMA`, and the rank to which each of `anchors` leads.

    `anchors` is ordered by age, and `photos` has a `landmark_rank` column. A landmark takes the
    oldest id that is anchored near its peak, or else a new one. Anchors never move and newer ones
    never take precedence, so ids cannot drift, and reverting a change restores them.
    """
    anchor_xy = projection.to_metres(anchors["lat"].to_numpy(), anchors["lon"].to_numpy())
    radii_m = anchors["radius"].to_numpy()
    former_counts = to_int_array(anchors["photographer_count"])
    anchor_ranks = locate_landmarks(landmarks, photos, anchor_xy, radii_m, former_counts, config)
    matched_peaks = landmarks.select(pl.col("x", "y").gather(anchor_ranks)).to_numpy()
    shifts_m = np.linalg.norm(matched_peaks - anchor_xy, axis=1)
    is_near = shifts_m <= np.maximum(radii_m, config.max_named_shift_m)
    near_anchors = anchors.select(anchor_ranks, "id").filter(is_near)
    id_by_rank = dict(near_anchors.reverse().iter_rows())

    lat, lon = projection.to_degrees(get_coordinates(landmarks))
    cells = _choose_cells(compute_cell_ids(lat, lon), photos)
    issued_ids = set(anchors["id"])
    for rank, position in enumerate(_clip_to_cells(lat, lon, cells)):
        if rank not in id_by_rank:
            candidates = itertools.count(encode_position_id(*position))
            id_by_rank[rank] = next(itertools.filterfalse(issued_ids.__contains__, candidates))
            issued_ids.add(id_by_rank[rank])
    ids = pl.Series([id_by_rank[rank] for rank in range(landmarks.height)], dtype=pl.Int64)
    clusters = landmarks.with_columns(id=ids, cell=cells, lat=lat, lon=lon)
    return clusters.select(ANCHOR_SCHEMA.names()).cast(ANCHOR_SCHEMA), anchor_ranks


def locate_landmarks(
    landmarks: pl.DataFrame,
    photos: pl.DataFrame,
    xy: FloatArray,
    radii_m: FloatArray,
    former_counts: IntArray,
    config: IdMatchingConfig,
) -> pl.Series:
    """Return the rank of the landmark at each former peak in `xy`, or null if there is none.

    That is the nearest peak within `max_peak_shift_m`, or else the landmark with the most
    photographers within the former radius in `radii_m`. The latter also replaces a stationary peak
    that has fallen below its `former_counts` of photographers, if it is the major part of a split.
    """
    if landmarks.is_empty() or not len(xy):
        return pl.Series("landmark_rank", [None] * len(xy), pl.UInt32)
    ranks = _find_nearest_landmarks(landmarks, xy, config.max_peak_shift_m).alias("landmark_rank")
    current_counts = landmarks["photographer_count"].gather(ranks).fill_null(0).to_numpy()
    changed = np.flatnonzero(config.unchanged_size_factor * current_counts <= former_counts)
    if not len(changed):
        return ranks
    peaks = get_coordinates(landmarks)
    local_counts = count_photographers_in_circles(photos, xy[changed], radii_m[changed], config)
    for index, counts in zip(changed.tolist(), local_counts, strict=True):
        distances_m = np.linalg.norm(peaks[: len(counts)] - xy[index], axis=1)
        ranks[index] = _choose_successor(ranks[index], counts, distances_m, radii_m[index], config)
    return ranks


def _choose_successor(
    stationary_rank: int | None,
    local_counts: IntArray,
    distances_m: FloatArray,
    radius_m: float,
    config: IdMatchingConfig,
) -> int | None:
    """Return the rank that succeeds a cluster of `radius_m`. Both arrays are indexed by rank."""
    # The fringe of a large neighbour can outnumber the successor, so distant peaks count less.
    search_radius_m = max(radius_m, config.min_search_radius_m)
    scores = local_counts / np.maximum(distances_m, search_radius_m)
    scores[local_counts < config.min_photographers] = 0
    if not scores.any():
        return stationary_rank
    rank = int(scores.argmax())
    if stationary_rank is None:
        return rank
    stationary_count = local_counts[stationary_rank : stationary_rank + 1].sum()
    is_major_part = local_counts[rank] > config.min_split_ratio * stationary_count
    return rank if is_major_part and distances_m[rank] <= radius_m else stationary_rank


def _choose_cells(peak_cells: IntArray, photos: pl.DataFrame) -> IntArray:
    """Return `peak_cells`, with a landmark's modal cell in place of one that has no photo."""
    cells = peak_cells.copy()
    for rank in np.flatnonzero(~np.isin(cells, photos["cell"].unique().to_numpy())):
        cells[rank] = photos.filter(landmark_rank=rank)["cell"].mode().sort()[0]
    return cells


def _clip_to_cells(lat: FloatArray, lon: FloatArray, cells: IntArray) -> list[list[float]]:
    """Move each position into its cell, so that adjacent destinations derive different ids."""
    centres = np.column_stack(compute_cell_centres(cells))
    margin = (1 / CELLS_PER_DEGREE - 1 / STEPS_PER_DEGREE) / 2
    positions = np.column_stack([lat, lon]).clip(centres - margin, centres + margin)
    return list(positions.tolist())


def _find_nearest_landmarks(landmarks: pl.DataFrame, xy: FloatArray, radius_m: float) -> pl.Series:
    """Return the rank of the peak nearest to each of `xy`, or null if none is within `radius_m`."""
    peaks = get_coordinates(landmarks)
    query_indices, ranks, distances_m = find_pairs_within(xy, peaks, radius_m)
    sort_order = np.lexsort((distances_m, query_indices))
    nearest = sort_order[mark_run_starts(query_indices[sort_order])]
    nearest_ranks = pl.repeat(None, len(xy), dtype=pl.UInt32, eager=True)
    return nearest_ranks.scatter(query_indices[nearest], ranks[nearest].tolist())


def count_photographers_in_circles(
    photos: pl.DataFrame, centres: FloatArray, radii_m: FloatArray, config: IdMatchingConfig
) -> Iterator[IntArray]:
    """Yield, for each circle, the photographer count inside it by landmark rank.

    Trailing ranks with no photographer are omitted. No radius is below `min_search_radius_m`.
    """
    photos = photos.select("x", "y", "photographer_index", "landmark_rank").drop_nulls()
    xy, photographers = get_coordinates_and_photographers(photos)
    ranks = to_int_array(photos["landmark_rank"])
    radii_m = np.maximum(radii_m, config.min_search_radius_m)
    centre_indices, photo_rows, _ = find_pairs_within(centres, xy, radii_m)
    for rows in np.split(photo_rows, np.searchsorted(centre_indices, np.arange(1, len(centres)))):
        yield count_distinct_per_group(ranks[rows], photographers[rows], 1)


def resolve_merge_targets(
    landmark_ids: Sequence[int], overrides: Mapping[int, LandmarkOverrides]
) -> list[int]:
    """Convert `overrides`, keyed by id, to the `merge_targets` of `apply_landmark_merges`.

    `landmark_ids` holds the id at each rank. Hiding a landmark also hides those merged into it.
    """
    rank_by_id = {landmark_id: rank for rank, landmark_id in enumerate(landmark_ids)}
    targets = list(range(len(landmark_ids)))
    hidden_ranks = set()
    for landmark_id, override in overrides.items():
        if landmark_id not in rank_by_id:
            continue
        if override.hidden:
            hidden_ranks.add(rank_by_id[landmark_id])
        if override.merged_into in rank_by_id:
            old_target = targets[rank_by_id[landmark_id]]
            new_target = targets[rank_by_id[override.merged_into]]
            targets = [new_target if target == old_target else target for target in targets]
    return [
        -1 if rank in hidden_ranks or target in hidden_ranks else target
        for rank, target in enumerate(targets)
    ]
