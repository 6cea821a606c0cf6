"""Filtering of geotags that only identify the city: coarse ones, and default geotags.

A default geotag is an exact coordinate that many photographers share because a map or a gazetteer
offered it as the city's centre.
"""

import numpy as np
import polars as pl

from pipeline.core.arrays import BoolArray, FloatArray, IntArray, count_distinct_per_group
from pipeline.core.photo_schema import MIN_PHOTOGRAPHERS_PUBLIC
from pipeline.datafield.basins import NOISE
from pipeline.landmarks.config import GeotagFilterConfig
from pipeline.landmarks.term_occurrences import TermOccurrences


def find_unreliable_geotags(
    photos: pl.DataFrame,
    terms: TermOccurrences,
    unique_xy: FloatArray,
    coordinate_indices: IntArray,
    config: GeotagFilterConfig,
) -> BoolArray:
    """Return a mask of the `photos` that have a coarse or a default geotag.

    `coordinate_indices` holds each photo's row in `unique_xy`. Photos at a shared coordinate are
    kept, even if coarse, when their `terms` show a common subject.
    """
    is_coarse = _mark_coarse_geotags(photos, config)
    photographers = terms.photographer_by_photo
    total_count = int(photographers.max()) + 1
    counts_by_coordinate = count_distinct_per_group(coordinate_indices, photographers)
    candidates = _find_candidates(unique_xy, counts_by_coordinate, total_count, config)
    if not len(candidates):
        return is_coarse
    labels_by_coordinate = np.full(len(unique_xy), NOISE)
    labels_by_coordinate[candidates] = np.arange(len(candidates))
    labels = labels_by_coordinate[coordinate_indices]

    def count_photographers(photo_mask: BoolArray) -> IntArray:
        selected = photo_mask & (labels != NOISE)
        return count_distinct_per_group(labels[selected], photographers[selected], len(candidates))

    is_annotated = np.zeros(len(labels), dtype=bool)
    is_annotated[terms.annotated_photo_indices] = True
    candidate_counts = counts_by_coordinate[candidates]
    annotating_counts = count_photographers(is_annotated)
    imprecise_counts = count_photographers(is_coarse | _mark_whole_minutes(photos, config))
    is_well_annotated = annotating_counts >= config.min_annotating_photographers
    is_default = is_well_annotated | (2 * imprecise_counts > candidate_counts)

    term_labels, term_indices, term_counts = terms.count_shared_terms(labels)
    sample_sizes = np.where(is_well_annotated, annotating_counts, candidate_counts)
    local_shares = term_counts / sample_sizes[term_labels]
    global_shares = terms.photographer_count_by_term[term_indices] / total_count
    min_shares = np.clip(config.min_term_lift * global_shares, *config.term_share_bounds)
    is_subject_term = (term_counts >= MIN_PHOTOGRAPHERS_PUBLIC) & (local_shares >= min_shares)
    has_subject = np.bincount(term_labels[is_subject_term], minlength=len(candidates)) > 0

    # The label NOISE (-1) selects the appended element.
    is_unreliable = is_coarse | np.append(is_default, False)[labels]
    return np.asarray(is_unreliable & ~np.append(has_subject, False)[labels])


def _mark_coarse_geotags(photos: pl.DataFrame, config: GeotagFilterConfig) -> BoolArray:
    """Mark low accuracies, unless they are the majority and therefore uninformative."""
    accuracy = photos["accuracy"].fill_null(0).to_numpy()
    is_coarse = (accuracy > 0) & (accuracy <= config.max_coarse_accuracy)
    if 2 * is_coarse.sum() > len(is_coarse):
        is_coarse[:] = False
    return np.asarray(is_coarse)


def _mark_whole_minutes(photos: pl.DataFrame, config: GeotagFilterConfig) -> BoolArray:
    """Mark coordinates on whole minutes of arc, the precision of a gazetteer's town centres."""
    lat_minutes, lon_minutes = (60 * photos[column].to_numpy() for column in ("lat", "lon"))
    deviation = np.maximum(
        abs(lat_minutes - lat_minutes.round()), abs(lon_minutes - lon_minutes.round())
    )
    return np.asarray(deviation < config.whole_minute_tolerance)


def _find_candidates(
    unique_xy: FloatArray, counts: IntArray, total_count: int, config: GeotagFilterConfig
) -> IntArray:
    """Return the rows of `unique_xy` whose photographer `counts` far exceed their neighbours'.

    A coordinate that more than half of all `total_count` photographers share is not a candidate.
    """
    shared = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts > 1)]
    candidates = shared[: config.max_candidates]
    candidates = candidates[
        (counts[candidates] >= MIN_PHOTOGRAPHERS_PUBLIC) & (2 * counts[candidates] <= total_count)
    ]
    # The distance matrix is bounded by `max_candidates`, so it needs no spatial index.
    others = shared[: config.max_candidates**2]
    distances_m = np.linalg.norm(unique_xy[candidates, None] - unique_xy[others], axis=2)
    is_neighbor = (distances_m <= config.neighborhood_radius_m) & (candidates[:, None] != others)
    neighbor_counts = (counts[others] * is_neighbor).max(axis=1, initial=0)
    return np.asarray(candidates[counts[candidates] >= config.min_neighbor_ratio * neighbor_counts])
