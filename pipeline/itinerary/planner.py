"""A destination's walk planner, fitted at build time and queried per request."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from pipeline.core.arrays import (
    BoolArray,
    ComplexArray,
    FloatArray,
    IntArray,
    get_complex_coordinates,
    to_int_array,
)
from pipeline.core.errors import VisitorError
from pipeline.core.model_serialization import SerializableModel
from pipeline.itinerary.config import ItineraryConfig, StopFeatureConfig, WalkPlanningConfig
from pipeline.itinerary.landmark_costs import LandmarkCosts
from pipeline.itinerary.models import MAX_HOURS, Stop, Walk, WalkRequest
from pipeline.itinerary.route_builder import RouteBuilder
from pipeline.itinerary.stop_scoring import Legs, compute_stop_features, fit_stop_weights
from pipeline.itinerary.trip_statistics import (
    TripStatistics,
    compute_trip_statistics,
    select_first_visits,
)
from pipeline.itinerary.visit_durations import round_stay_minutes
from pipeline.routing.travel_costs import Leg, TravelCosts


@dataclass(frozen=True, eq=False)
class WalkPlanner(SerializableModel):
    """A fitted planner. Its first four arrays are indexed by landmark rank."""

    coordinates: ComplexArray
    stay_minutes: IntArray
    is_unnamed: BoolArray
    is_suggested: BoolArray
    statistics: TripStatistics
    feature_weights: FloatArray
    feature_config: StopFeatureConfig

    def plan_walk(
        self,
        start: int,
        end: int | None = None,
        stop_count: int | None = None,
        hours: float | None = None,
        liked: Iterable[int] = (),
        seen: Iterable[int] = (),
        costs: TravelCosts = TravelCosts(),
        config: WalkPlanningConfig = WalkPlanningConfig(),
    ) -> Walk:
        """Plan a walk of exactly `stop_count` stops, endpoints included, in at most `hours`.

        `start`, `end`, `liked` and `seen` are landmark ranks. `liked` landmarks are inserted first
        and `seen` ones are excluded. A round trip, with `end == start`, counts that landmark
        twice. `costs` gives the legs. Raise `VisitorError` if the request is invalid or infeasible.
        """
        request = WalkRequest(start, end, stop_count, hours, frozenset(liked), frozenset(seen))
        unsuggested_ranks = frozenset(np.flatnonzero(~self.is_suggested).tolist())
        request.validate(len(self.coordinates), unsuggested_ranks)
        for builder in self._generate_routes(request, costs, config):
            if len(builder.route) >= (stop_count or request.min_stop_count):
                return _convert_to_walk(builder, request)
        if stop_count in (None, request.min_stop_count):
            raise VisitorError("There is no time to see another place; allow more hours.")
        raise VisitorError(
            "There is no time for %(stop_count)s stops; allow more hours or ask for fewer.",
            stop_count=stop_count,
        )

    def _generate_routes(
        self, request: WalkRequest, costs: TravelCosts, config: WalkPlanningConfig
    ) -> Iterator[RouteBuilder]:
        """Yield the highest-scoring route, then fallbacks that trade score for more stops."""
        max_stay_minutes = np.clip(
            config.max_stay_share * request.budget_minutes,
            config.min_shortened_stay_minutes,
            MAX_HOURS * 60,
        )
        base = RouteBuilder(
            LandmarkCosts(costs, self.coordinates),
            np.minimum(self.stay_minutes, round_stay_minutes(max_stay_minutes)),
            route=request.endpoints,
            is_open_ended=request.end is None,
            budget_minutes=request.budget_minutes,
            config=config,
        )
        if base.remaining_minutes < 0 and len(set(request.endpoints)) > 1:
            raise VisitorError(
                "Seeing just the start and the end takes about %(total_minutes)s "
                "minutes; allow more hours or choose a nearer end.",
                total_minutes=math.ceil(base.total_minutes),
            )
        is_candidate = self.is_suggested.copy()
        is_candidate[request.priority_ranks] = True
        is_candidate[[*request.endpoints, *request.seen]] = False
        all_candidates = np.flatnonzero(is_candidate)
        priority_candidates = np.array(request.priority_ranks, dtype=np.int64)
        is_candidate[priority_candidates] = False
        other_candidates = np.flatnonzero(is_candidate)
        max_stop_count = request.compute_max_stop_count(config)
        detour_penalty = config.detour_penalty_per_minute if request.hours else 0
        max_detour_minutes = config.long_detour_minutes if request.hours else np.inf

        for fraction in config.reserve_fractions if request.stop_count and request.hours else [0]:
            builder = replace(base, route=request.endpoints)
            missing_count = max_stop_count - len(base.route)
            reserve_minutes = 0.0
            if fraction:
                reserve_minutes = fraction * base.remaining_minutes / missing_count
            for candidates, detour_limit in (
                (priority_candidates, np.inf),
                (other_candidates, max_detour_minutes),
            ):
                if len(candidates) and len(builder.route) < max_stop_count:
                    preselected = self._preselect_candidates(builder, candidates)
                    scores = self._score_candidates(builder, preselected, request)
                    builder.insert_stops(
                        preselected,
                        scores,
                        max_stop_count,
                        detour_penalty,
                        reserve_minutes,
                        detour_limit,
                    )
            yield builder

        # Last fallback: ignore the model, and minimize the stay plus the detour.
        scores = -base.stay_minutes[all_candidates].astype(float)
        base.insert_stops(
            all_candidates, scores, max_stop_count, detour_penalty_per_minute=1, reserve_minutes=0
        )
        yield base

    def _preselect_candidates(self, builder: RouteBuilder, candidates: IntArray) -> IntArray:
        """Keep the `candidates` with most photographers per squared distance from the route."""
        if len(candidates) <= builder.config.max_candidates:
            return candidates
        offsets = self.coordinates[builder.route, None] - self.coordinates[candidates]
        distances_m = np.abs(offsets).min(axis=0) + self.feature_config.distance_scale_m
        gravity_scores = (self.statistics.photographer_counts[candidates] + 1) / distances_m**2
        order = np.argsort(-gravity_scores, kind="stable")
        return candidates[order[: builder.config.max_candidates]]

    def _score_candidates(
        self, builder: RouteBuilder, candidates: IntArray, request: WalkRequest
    ) -> FloatArray:
        """Return each candidate's highest model score over all legs, with bonus and penalty."""
        config = builder.config
        # An open end is a leg of length zero at the last stop.
        route = np.array(builder.route + builder.route[-1:] * builder.is_open_ended)[:, None]
        interior_count = max(request.estimate_stop_count(config) - len(builder.route), 1)
        legs = Legs(route[:-1], route[1:], interior_count)
        features = compute_stop_features(
            self.statistics, self.coordinates, legs, candidates, self.feature_config
        )
        scores: FloatArray = (features @ self.feature_weights).max(axis=0)
        if request.hours:
            photographer_counts = self.statistics.photographer_counts[candidates]
            scores += config.popularity_bonus * np.log1p(photographer_counts)
        scores -= config.unnamed_penalty * self.is_unnamed[candidates]
        return scores


def fit_walk_planner(
    photos: pl.DataFrame,
    stops: pl.DataFrame,
    landmarks: pl.DataFrame,
    config: ItineraryConfig = ItineraryConfig(),
) -> WalkPlanner:
    """Fit a planner to a destination's `photos` and trip `stops`, in linear time and memory."""
    coordinates = get_complex_coordinates(landmarks)
    landmark_count = len(coordinates)
    if landmark_count < 2:  # Common in large guides. No walk exists, so skip the counting.
        statistics = TripStatistics(*np.zeros((4, landmark_count), np.int64))
        feature_weights = np.array(config.training.prior_weights)
    else:
        visits = select_first_visits(stops)
        statistics = compute_trip_statistics(
            photos, visits, landmark_count, config.features.covisit_window
        )
        feature_weights = fit_stop_weights(statistics, coordinates, visits, config)
    return WalkPlanner(
        coordinates,
        stay_minutes=to_int_array(landmarks["stay_minutes"]),
        is_suggested=landmarks["is_suggested"].to_numpy(),
        is_unnamed=~landmarks["is_named"].to_numpy(),
        statistics=statistics,
        feature_weights=feature_weights,
        feature_config=config.features,
    )


def _convert_to_walk(builder: RouteBuilder, request: WalkRequest) -> Walk:
    stay_minutes = builder.stay_minutes[builder.route]
    if request.is_round_trip:
        stay_minutes[-1] = 0
    points = builder.costs.coordinates[builder.route].tolist()
    legs = [Leg(), *builder.costs.travel_costs.find_legs(points)]
    # Round the cumulative time down, so that the sum of the legs stays within the budget.
    leg_minutes = np.diff(np.floor(np.cumsum([0, *builder.leg_minutes])), prepend=0)
    rows = zip(builder.route, legs, leg_minutes.tolist(), stay_minutes.tolist(), strict=True)
    return Walk(
        stops=tuple(
            Stop(rank, replace(leg, minutes=round(minutes)), stay)
            for rank, leg, minutes, stay in rows
        ),
        omitted_ranks=tuple(rank for rank in request.priority_ranks if rank not in builder.route),
    )
