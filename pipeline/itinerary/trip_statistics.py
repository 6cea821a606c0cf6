"""Aggregates of photographers' trips: co-visits and transitions.

Each counts distinct photographers, and keeps only values with `MIN_PHOTOGRAPHERS_PUBLIC` of them.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from pipeline.core.arrays import (
    IntArray,
    compute_index_within_group,
    count_pairs,
    factorize_integers,
    find_representative_rows,
    repeat_group_per_member,
    run_length_encode,
    to_int_array,
)
from pipeline.core.photo_schema import MIN_PHOTOGRAPHERS_PUBLIC
from pipeline.core.time_units import SECONDS_PER_DAY
from pipeline.itinerary.config import ItineraryConfig

VISIT_COLUMNS = "trip", "photographer_index", "landmark_rank"
TRANSITIONS_SCHEMA = pl.Schema(
    {
        "landmark_rank": pl.UInt32(),
        "next_landmark_rank": pl.UInt32(),  # The directly following stop in a trip.
        "photographer_count": pl.UInt32(),
    }
)


@dataclass(frozen=True, eq=False)
class TripStatistics:
    photographer_counts: IntArray
    """By landmark rank."""
    multi_stop_counts: IntArray
    """By landmark rank, the photographers who visited it on a trip with another landmark."""
    pair_keys: IntArray
    """Sorted `a * landmark_count + b` for ranks a < b, followed by a larger sentinel."""
    covisit_counts: IntArray
    """For each of `pair_keys`, the photographers who visited both landmarks on one trip."""

    def get_covisit_counts(self, first_ranks: IntArray, second_ranks: IntArray) -> IntArray:
        """Look up pairs of ranks, which broadcast. Return 0 below the privacy threshold."""
        keys = _encode_pairs(first_ranks, second_ranks, len(self.photographer_counts))
        indices = self.pair_keys.searchsorted(keys)
        return np.where(self.pair_keys[indices] == keys, self.covisit_counts[indices], 0)


def select_first_visits(stops: pl.DataFrame) -> pl.DataFrame:
    """Return the `VISIT_COLUMNS` of `stops`, without repeat visits to a landmark within a trip."""
    visit_key = pl.col("trip").cast(pl.UInt64) * 2**32 + pl.col("landmark_rank")
    return stops.select(VISIT_COLUMNS).filter(visit_key.is_first_distinct())


def compute_trip_statistics(
    photos: pl.DataFrame, visits: pl.DataFrame, landmark_count: int, covisit_window: int
) -> TripStatistics:
    """Count photographers by landmark, and by pair at most `covisit_window` stops apart.

    `visits` comes from `select_first_visits`. For `photos` without a time of day, one
    photographer's day counts as a trip.
    """
    photos = photos.select("photographer_index", "landmark_rank", "taken", "has_time")
    photos = photos.drop_nulls("landmark_rank")
    trip_ids, photographers, ranks = np.concatenate(
        [_stack_columns(visits, *VISIT_COLUMNS), _extract_untimed_visits(photos)], axis=1
    )
    has_previous_stop = np.diff(trip_ids, prepend=np.inf) == 0
    has_next_stop = np.diff(trip_ids, append=np.inf) == 0
    is_multi_stop = has_previous_stop | has_next_stop
    visited_ranks = repeat_group_per_member(
        *_stack_columns(photos, "landmark_rank", "photographer_index")
    )
    multi_stop_ranks = repeat_group_per_member(ranks[is_multi_stop], photographers[is_multi_stop])

    first_rows, second_rows = _pair_rows_within_window(trip_ids, covisit_window)
    pair_keys, covisit_counts = _count_photographers(
        _encode_pairs(ranks[first_rows], ranks[second_rows], landmark_count),
        photographers[first_rows],
    )
    return TripStatistics(
        photographer_counts=np.bincount(visited_ranks, minlength=landmark_count),
        multi_stop_counts=np.bincount(multi_stop_ranks, minlength=landmark_count),
        pair_keys=np.append(pair_keys, landmark_count**2),
        covisit_counts=np.append(covisit_counts, 0),
    )


def count_transitions(
    stops: pl.DataFrame, config: ItineraryConfig = ItineraryConfig()
) -> pl.DataFrame:
    """Return each landmark's most frequent next `stops`, as rows of `TRANSITIONS_SCHEMA`."""
    trip_ids, photographers, ranks = _stack_columns(stops, *VISIT_COLUMNS)
    rows = np.flatnonzero((trip_ids[1:] == trip_ids[:-1]) & (ranks[1:] != ranks[:-1]))
    landmark_count = ranks.max(initial=0) + 1
    transition_keys, photographer_counts = _count_photographers(
        ranks[rows] * landmark_count + ranks[rows + 1], photographers[rows]
    )
    origins, targets = np.divmod(transition_keys, landmark_count)
    order = np.lexsort((-photographer_counts, origins))
    order = order[compute_index_within_group(origins[order]) < config.max_transitions_per_landmark]
    columns = [column[order] for column in (origins, targets, photographer_counts)]
    return pl.DataFrame(columns, TRANSITIONS_SCHEMA, orient="col")


def _count_photographers(keys: IntArray, photographers: IntArray) -> tuple[IntArray, IntArray]:
    """Return the sorted unique `keys` that pass the privacy threshold, and their counts."""
    unique_keys, counts = run_length_encode(repeat_group_per_member(keys, photographers))
    is_public = counts >= MIN_PHOTOGRAPHERS_PUBLIC
    return unique_keys[is_public], counts[is_public]


def _extract_untimed_visits(photos: pl.DataFrame) -> IntArray:
    """Return `VISIT_COLUMNS` for date-only `photos`, with a negative id per photographer-day."""
    untimed_photos = photos.filter(~pl.col("has_time"), pl.col("taken").is_not_null())
    photographers, timestamps, ranks = _stack_columns(
        untimed_photos, "photographer_index", "taken", "landmark_rank"
    )
    _, day_indices = factorize_integers(timestamps // SECONDS_PER_DAY)
    _, trip_indices = factorize_integers(photographers << 32 | day_indices)
    photographer_by_trip = photographers[find_representative_rows(trip_indices)]
    trip_indices, ranks, _ = count_pairs(trip_indices, ranks)
    return np.array([-1 - trip_indices, photographer_by_trip[trip_indices], ranks])


def _pair_rows_within_window(trip_ids: IntArray, window: int) -> tuple[IntArray, IntArray]:
    """Return all pairs of row indices that are in one trip and at most `window` apart."""
    lags = range(1, window + 1)
    first_rows = [np.flatnonzero(trip_ids[lag:] == trip_ids[:-lag]) for lag in lags]
    second_rows = [rows + lag for rows, lag in zip(first_rows, lags, strict=True)]
    return np.concatenate(first_rows), np.concatenate(second_rows)


def _stack_columns(table: pl.DataFrame, *names: str) -> IntArray:
    return np.array([to_int_array(table[name]) for name in names])


def _encode_pairs(first_ranks: IntArray, second_ranks: IntArray, landmark_count: int) -> IntArray:
    lower_ranks = np.minimum(first_ranks, second_ranks)
    return np.asarray(lower_ranks * landmark_count + np.maximum(first_ranks, second_ranks))
