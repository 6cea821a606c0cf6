"""The stop-choice model: a conditional logit over the landmarks between two stops."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from pipeline.core.arrays import ComplexArray, FloatArray, IntArray, to_int_array
from pipeline.core.conditional_logit import ChoiceData, fit_conditional_logit
from pipeline.core.photo_schema import MIN_PHOTOGRAPHERS_PUBLIC
from pipeline.itinerary.config import ItineraryConfig, StopFeatureConfig
from pipeline.itinerary.trip_statistics import TripStatistics


@dataclass(frozen=True, eq=False)
class Legs:
    """Route segments into which stops are inserted. Each array has the shape (legs, 1)."""

    start_ranks: IntArray
    end_ranks: IntArray
    interior_counts: IntArray | int
    """Stops to insert."""


def compute_stop_features(
    statistics: TripStatistics,
    coordinates: ComplexArray,
    legs: Legs,
    candidates: IntArray,
    config: StopFeatureConfig,
    trip_positions: IntArray | None = None,
) -> FloatArray:
    """Return a legs × candidates × features array for the landmark ranks in `candidates`.

    In training, each leg is a trip that `statistics` includes. `trip_positions` then holds each
    candidate's position in that trip, or 0 if absent, so that the trip is left out of the counts.
    """
    is_training = trip_positions is not None
    positions = np.zeros((1, 1), dtype=np.int64) if trip_positions is None else trip_positions
    is_in_trip = positions > 0
    log_covisits, covisit_share = np.zeros((2, len(legs.start_ranks), len(candidates)))
    for endpoint_ranks, lags in [
        (legs.start_ranks, positions),
        (legs.end_ranks, legs.interior_counts + 1 - positions),
    ]:
        is_counted = is_in_trip & (lags <= config.covisit_window)
        covisit_counts = statistics.get_covisit_counts(endpoint_ranks, candidates) - is_counted
        covisit_counts *= covisit_counts >= MIN_PHOTOGRAPHERS_PUBLIC
        endpoint_counts = statistics.multi_stop_counts[endpoint_ranks] - is_training
        log_covisits += np.log1p(covisit_counts / MIN_PHOTOGRAPHERS_PUBLIC)
        covisit_share += covisit_counts / (endpoint_counts + config.share_pseudocount)

    starts, ends = coordinates[legs.start_ranks], coordinates[legs.end_ranks]
    start_distances_m = np.abs(coordinates[candidates] - starts)
    end_distances_m = np.abs(coordinates[candidates] - ends)
    leg_lengths_m = np.abs(starts - ends)
    detours_m = start_distances_m + end_distances_m - leg_lengths_m
    scale_m = config.distance_scale_m
    log_min_distance = np.log1p(np.minimum(start_distances_m, end_distances_m) / scale_m)
    features: list[ArrayLike] = [
        np.log1p(statistics.photographer_counts[candidates] - is_in_trip),
        log_covisits,
        np.log1p(covisit_share / config.share_scale),
        log_min_distance,
        np.log1p(np.maximum(start_distances_m, end_distances_m) / scale_m),
        np.log1p(detours_m / (leg_lengths_m + scale_m)),
        # Interaction terms: short trips stay closer to their endpoints than long ones.
        np.log1p(detours_m / scale_m) / legs.interior_counts,
        log_min_distance / legs.interior_counts,
    ]
    return np.stack(np.broadcast_arrays(*features), axis=-1)


def fit_stop_weights(
    statistics: TripStatistics,
    coordinates: ComplexArray,
    visits: pl.DataFrame,
    config: ItineraryConfig,
) -> FloatArray:
    """Fit the feature weights that predict each trip's interior stops from its endpoints.

    `visits` comes from `select_first_visits`. Return the prior weights if too few trips have an
    interior stop.
    """
    trip_ids, ranks = to_int_array(visits["trip"]), to_int_array(visits["landmark_rank"])
    _, first_rows, trip_indices, stop_counts = np.unique_all(trip_ids)
    positions = np.arange(len(trip_ids)) - first_rows[trip_indices]
    candidates = np.arange(min(len(coordinates), config.training.max_landmarks))
    is_interior = (positions > 0) & (positions < stop_counts[trip_indices] - 1)
    is_target = is_interior & (ranks < len(candidates))
    usable_trips = np.unique(trip_indices[is_target])
    if len(usable_trips) < config.training.min_trips:
        return np.array(config.training.prior_weights)

    sample_size = min(len(usable_trips), config.training.max_matrix_size // len(candidates))
    sampled_trips = usable_trips[np.arange(sample_size) * len(usable_trips) // sample_size]
    is_target &= np.isin(trip_indices, sampled_trips)
    trip_positions = np.zeros((sample_size, len(candidates)), dtype=np.int64)
    sample_indices = sampled_trips.searchsorted(trip_indices[is_target])
    trip_positions[sample_indices, ranks[is_target]] = positions[is_target]
    first_rows, stop_counts = first_rows[sampled_trips, None], stop_counts[sampled_trips, None]
    legs = Legs(ranks[first_rows], ranks[first_rows + stop_counts - 1], stop_counts - 2)

    features = compute_stop_features(
        statistics, coordinates, legs, candidates, config.features, trip_positions
    )
    is_available = (candidates != legs.start_ranks) & (candidates != legs.end_ranks)
    is_chosen = trip_positions > 0
    targets = is_chosen / is_chosen.sum(axis=1, keepdims=True)  # Each trip has weight 1.
    choices = ChoiceData(np.moveaxis(features, -1, 0), is_available, targets)
    prior_weights = np.array(config.training.prior_weights)
    return fit_conditional_logit(choices, prior_weights, config.training.prior_strength)
