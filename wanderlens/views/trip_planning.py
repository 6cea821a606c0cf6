"""Planning of the requested trip, with its ranks resolved to records."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pipeline.core.errors import VisitorError
from pipeline.core.geo import compute_distance_m
from pipeline.itinerary.multiday.models import TripDay, TripPlan, TripRequest, TripStop
from pipeline.itinerary.multiday.planner import TripPlanner
from pipeline.itinerary.multiday.sight_table import SightTable
from wanderlens.store import landmark_queries
from wanderlens.store.destination_queries import Destination
from wanderlens.store.landmark_queries import Landmark
from wanderlens.views.context import get_guide_connection
from wanderlens.views.localized_names import format_landmark_name
from wanderlens.views.model_cache import load_model
from wanderlens.views.recommendations import RecommendationRequest, recommend_for_visitor
from wanderlens.views.template_filters import format_clock_time
from wanderlens.views.travel import DestinationTravel
from wanderlens.views.trip_parameters import DAY_SEPARATOR, Point, TripParameters
from wanderlens.views.visitor_selections import VisitorSelections

MAX_BASE_DISTANCE_M = 200_000
"""From the destination's centre. Its projection folds the far side of the Earth onto itself."""


@dataclass(frozen=True)
class ResolvedTrip:
    """A plan, and everything that its page, JSON and downloads show."""

    request: TripRequest
    plan: TripPlan
    base: Landmark | Point
    selections: VisitorSelections
    landmarks: Mapping[int, Landmark]
    """The stops and omissions, by rank."""
    sights: SightTable
    travel: DestinationTravel

    @property
    def query(self) -> dict[str, str]:
        """The query parameters that reproduce this plan without running the solver."""
        request, base = self.request, self.base
        days = [
            ",".join(str(self.landmarks[rank].id) for rank in route) for route in self.plan.routes
        ]
        query = {
            "date": request.first_date.isoformat() if request.first_date else "",
            "start_time": format_clock_time(request.start_minute),
            "hours": f"{request.hours:g}",
            "base": f"{base.lat},{base.lon}" if isinstance(base, Point) else str(base.id),
            "mode": request.mode,
            "pace": request.pace,
            "plan": DAY_SEPARATOR.join(days) or ",",  # An empty value would request a new plan.
        }
        return {name: value for name, value in query.items() if value} | self.selections.query

    @property
    def stop_numbers(self) -> dict[int, int]:
        """The number of each stop by rank, counted from 1 over all days."""
        ranks = (rank for route in self.plan.routes for rank in route)
        return {rank: number for number, rank in enumerate(ranks, start=1)}

    def serialize(self) -> dict[str, Any]:
        """Return the response of the JSON route."""
        return {
            "base": {"lat": self.base.lat, "lon": self.base.lon},
            "mode": self.request.mode,
            "timezone": self.sights.timezone,
            "plan": self.query["plan"],
            "days": [self._serialize_day(day) for day in self.plan.days],
            "left_out": [
                {"id": self.landmarks[omission.landmark_rank].id, "reason": omission.reason}
                for omission in self.plan.omissions
            ],
        }

    def _serialize_day(self, day: TripDay) -> dict[str, Any]:
        return {
            "date": day.date and day.date.isoformat(),
            "start": format_clock_time(day.start_minute),
            "end": format_clock_time(day.end_minute),
            "lunch": day.lunch
            and {
                "start": format_clock_time(day.lunch.start_minute),
                "end": format_clock_time(day.lunch.end_minute),
            },
            "stops": [self._serialize_stop(stop) for stop in day.stops],
            "return": self.travel.serialize_leg(day.return_leg),
        }

    def _serialize_stop(self, stop: TripStop) -> dict[str, Any]:
        landmark = self.landmarks[stop.landmark_rank]
        return {
            "id": landmark.id,
            "name": format_landmark_name(landmark),
            "lat": landmark.lat,
            "lon": landmark.lon,
            "arrive": format_clock_time(stop.start_minute),
            "leave": format_clock_time(stop.end_minute),
            "stay_source": stop.stay_source,
            "open": not stop.is_closed if stop.opening.is_known else None,
        } | self.travel.serialize_leg(stop.leg)


def plan_requested_trip(destination: Destination) -> ResolvedTrip:
    """Plan the trip that the query parameters describe, or schedule the plan that they hold."""
    parameters = TripParameters.from_request(destination)
    if not destination.sight_count:
        raise VisitorError(
            "%(destination)s has no sights to plan a trip around yet.", destination=destination.name
        )
    db, slug = get_guide_connection(), destination.slug
    travel = DestinationTravel.load(destination)
    planner = TripPlanner(load_model(SightTable, slug, "sight_table"), travel.costs)
    base = parameters.base
    if base is None:
        [base] = landmark_queries.get_landmarks_by_rank(db, slug, [planner.choose_base()]).values()
    liked_ranks, seen_ranks = parameters.selections.get_ranks(slug)
    request = TripRequest(
        base=_project_base(base, travel, planner.sights),
        mode=parameters.mode or planner.choose_mode(),
        day_count=parameters.day_count or planner.choose_day_count(),
        first_date=parameters.first_date,
        start_minute=parameters.start_minute,
        hours=parameters.hours,
        pace=parameters.pace,
        liked=frozenset(liked_ranks),
        seen=frozenset(seen_ranks),
    )
    if parameters.routes:
        plan = planner.schedule_trip(request, parameters.routes, parameters.edit)
    else:
        scores = _score_sights(
            destination, parameters.selections, planner.count_candidates(request)
        )
        plan = planner.plan_trip(request, scores)
    ranks = [rank for route in plan.routes for rank in route]
    ranks += [omission.landmark_rank for omission in plan.omissions]
    landmarks = landmark_queries.get_landmarks_by_rank(db, slug, ranks)
    return ResolvedTrip(
        request, plan, base, parameters.selections, landmarks, planner.sights, travel
    )


def _project_base(base: Landmark | Point, travel: DestinationTravel, sights: SightTable) -> complex:
    if isinstance(base, Landmark) and base.is_sight:
        return complex(sights.coordinates[base.rank])
    destination = travel.destination
    distance_m = compute_distance_m(base.lat, base.lon, destination.lat, destination.lon)
    if distance_m > MAX_BASE_DISTANCE_M:
        raise VisitorError(
            "Choose a base within %(distance_km)s km of %(destination)s.",
            distance_km=MAX_BASE_DISTANCE_M // 1000,
            destination=destination.name,
        )
    return travel.to_point(base.lat, base.lon)


def _score_sights(
    destination: Destination, selections: VisitorSelections, limit: int
) -> dict[int, float]:
    parameters = RecommendationRequest(selections, themes=[], novelty=0, limit=limit)
    recommendations = recommend_for_visitor(destination, parameters)
    return {item.landmark.rank: item.score for item in recommendations if item.score > 0}
