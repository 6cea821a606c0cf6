"""Simulated trips: each stop is sampled by popularity, distance, preference and time of day."""

import numpy as np
import polars as pl
from numpy.random import Generator
from scipy.spatial import KDTree

from pipeline.core.arrays import FloatArray, IntArray
from pipeline.core.geo import to_cartesian
from pipeline.simulation.config import TripConfig
from pipeline.simulation.photographers import get_preference_matrix
from pipeline.simulation.sampling import sample_per_row

NO_SIGHT = -1


class TripGenerator:
    """Generates routes through `sights`, advancing all trips by one stop per iteration."""

    def __init__(self, sights: pl.DataFrame, config: TripConfig) -> None:
        self._config = config
        self._points = to_cartesian(sights["lat"].to_numpy(), sights["lon"].to_numpy())
        self._destinations = sights["destination"].to_numpy()
        self._interests = sights["interest"].to_physical().to_numpy()
        self._popularity = sights["popularity"].to_numpy()
        self._peak_hours = sights["hour"].to_numpy()
        self._mean_dwell_hours = sights["minutes"].to_numpy() / 60
        self._is_event = sights["date"].is_not_null().to_numpy()
        self._event_days = sights["date"].cast(pl.Int64).fill_null(0).to_numpy()
        neighbor_ranks = list(range(1, min(config.nearby_candidate_count + 1, sights.height) + 1))
        self._neighbors = np.asarray(KDTree(self._points).query(self._points, neighbor_ranks)[1])
        # The popularity CDF of destination d is offset by d, so one array serves all of them.
        cdf = (pl.col("popularity").cum_sum() / pl.sum("popularity")).over("destination")
        self._offset_cdf = self._destinations + sights.select(cdf).to_numpy()[:, 0]

    def generate_stops(
        self, rng: Generator, trips: pl.DataFrame, photographers: pl.DataFrame
    ) -> pl.DataFrame:
        """Return one row per stop of `trips`, in order.

        The columns are those of `trips`, and `trip_index, sight, previous_sight, travel_hours,
        arrival_hour, dwell_hours`. A trip that starts at an event has one stop, on its date.
        """
        config = self._config
        log_preferences = np.log(get_preference_matrix(photographers))[trips["photographer_index"]]
        candidates = self._sample_popular_sights(rng, trips["destination"].to_numpy())
        log_weights = np.take_along_axis(log_preferences, self._interests[candidates], axis=1)
        first_sights = sample_per_row(rng, candidates, log_weights)
        is_event = self._is_event[first_sights]
        days = np.where(is_event, self._event_days[first_sights], trips["day"])
        stop_counts = np.where(
            is_event, 1, 1 + rng.binomial(config.max_stops - 1, 0.42, trips.height)
        )
        hours = rng.normal(self._peak_hours[first_sights] - 2, 1.2)
        hours = hours.clip(6, config.latest_arrival_hour)

        active_trips, routes = np.arange(trips.height), first_sights[:, None]
        travel_hours = np.zeros(trips.height)
        steps: list[pl.DataFrame] = []
        while len(active_trips):
            dwell_factors = rng.uniform(0.5, 1.5, len(active_trips))
            dwell_hours = self._mean_dwell_hours[routes[:, -1]] * dwell_factors
            step = {
                "trip_index": active_trips,
                "sight": routes[:, -1],
                "previous_sight": routes[:, -2:][:, 0],
                "travel_hours": travel_hours,
                "arrival_hour": hours,
                "dwell_hours": dwell_hours,
            }
            steps.append(pl.DataFrame(step))
            hours = hours + dwell_hours
            next_sights = self._sample_next_sights(
                rng, routes, hours, log_preferences[active_trips]
            )
            travel_hours = self._compute_travel_hours(routes[:, -1], next_sights)
            hours = hours + travel_hours
            is_active = (
                (next_sights != NO_SIGHT)
                & (stop_counts[active_trips] > len(steps))
                & (hours < config.latest_arrival_hour)
            )
            routes = np.column_stack([routes, next_sights])[is_active]
            active_trips = active_trips[is_active]
            hours, travel_hours = hours[is_active], travel_hours[is_active]
        stops = pl.concat(steps).sort("trip_index", maintain_order=True)
        return stops.hstack(trips.with_columns(day=days)[stops["trip_index"]])

    def _sample_popular_sights(self, rng: Generator, destinations: IntArray) -> IntArray:
        """Sample a row of sights from each of `destinations`, in proportion to popularity."""
        shape = (len(destinations), self._config.popular_candidate_count)
        quantiles = rng.uniform(1e-9, 1 - 1e-9, shape)
        return np.searchsorted(self._offset_cdf, destinations[:, None] + quantiles)

    def _sample_next_sights(
        self, rng: Generator, routes: IntArray, hours: FloatArray, log_preferences: FloatArray
    ) -> IntArray:
        """Sample the next sight of each of `routes`, or `NO_SIGHT` if no candidate is eligible."""
        current = routes[:, -1]
        destinations = self._destinations[current]
        candidates = np.hstack(
            [self._neighbors[current], self._sample_popular_sights(rng, destinations)]
        )
        offsets_m = self._points[candidates] - self._points[current, None]
        log_weights = (
            np.take_along_axis(log_preferences, self._interests[candidates], axis=1)
            + 0.5 * np.log(self._popularity[candidates])
            - 2 * np.log1p(np.linalg.norm(offsets_m, axis=-1) / self._config.distance_scale_m)
            - np.square((hours[:, None] - self._peak_hours[candidates]) / 5)
        )
        is_eligible = (
            (self._destinations[candidates] == destinations[:, None])
            & ~self._is_event[candidates]
            & (candidates[:, :, None] != routes[:, None, :]).all(axis=2)
        )
        return sample_per_row(
            rng,
            np.where(is_eligible, candidates, NO_SIGHT),
            np.where(is_eligible, log_weights, -np.inf),
        )

    def _compute_travel_hours(self, origins: IntArray, targets: IntArray) -> FloatArray:
        config = self._config
        distances_m = np.linalg.norm(self._points[targets] - self._points[origins], axis=-1)
        transit_hours = config.transit_wait_hours + distances_m / config.transit_speed_m_per_hour
        return np.asarray(np.minimum(distances_m / config.walking_speed_m_per_hour, transit_hours))
