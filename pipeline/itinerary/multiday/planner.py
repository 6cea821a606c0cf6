"""Trip planning for one destination: defaults, candidates, values and omissions."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from pipeline.core.arrays import IntArray
from pipeline.core.errors import VisitorError
from pipeline.itinerary.multiday.config import TripPlanningConfig
from pipeline.itinerary.multiday.editing import TripEdit, apply_edit, insert_stop
from pipeline.itinerary.multiday.models import (
    MAX_STOPS_PER_DAY,
    Omission,
    OmissionReason,
    Routes,
    TripPlan,
    TripRequest,
)
from pipeline.itinerary.multiday.problem import (
    BASE_INDEX,
    TripProblem,
    Visit,
    compute_max_stop_count,
)
from pipeline.itinerary.multiday.schedule import schedule_day
from pipeline.itinerary.multiday.sight_table import SightTable
from pipeline.itinerary.multiday.solver import solve_routes
from pipeline.itinerary.visit_durations import round_stay_minutes
from pipeline.routing.travel_costs import TravelCosts, TravelMode


@dataclass(frozen=True, eq=False)
class TripPlanner:
    """Plans trips among `sights`. Equal arguments give equal plans."""

    sights: SightTable
    costs: TravelCosts
    config: TripPlanningConfig = TripPlanningConfig()

    @property
    def top_ranks(self) -> IntArray:
        """The best sights that may be suggested."""
        return np.flatnonzero(self.sights.is_suggested)[: self.config.top_sight_count]

    def choose_base(self) -> int:
        """Return the rank of the most central top sight, preferring a square or a town."""
        ranks = self.top_ranks
        if not len(ranks):
            return 0
        points = self.sights.coordinates[ranks]
        distances_m = np.abs(points[:, None] - points).sum(axis=1)
        is_central = distances_m <= self.config.base_tolerance * distances_m.min()
        is_preferred = is_central & self.sights.is_meeting_point[ranks]
        return int(ranks[np.lexsort((distances_m, ~is_preferred))[0]])

    def choose_mode(self) -> TravelMode:
        """Return `drive` if most top sights are too far to walk to, except in a city."""
        if self.sights.population >= self.config.min_transit_population:
            return "walk"
        base = self.sights.coordinates[[self.choose_base()]]
        costs = self.costs.compute_matrix(base, self.sights.coordinates[self.top_ranks])
        return "drive" if costs.is_walked.sum() < len(self.top_ranks) / 2 else "walk"

    def choose_day_count(self) -> int:
        """Return the default length of a trip: one day if it can hold every sight."""
        is_small = self.sights.is_suggested.sum() <= self.config.normal.max_stop_count
        return 1 if is_small else TripRequest.day_count

    def count_candidates(self, request: TripRequest) -> int:
        """Return how many of the best scores `plan_trip` uses for `request`."""
        solver = self.config.solver
        stop_count = request.day_count * compute_max_stop_count(request, self.config)
        candidate_count = max(stop_count * solver.candidates_per_stop, solver.min_candidate_count)
        return min(math.ceil(candidate_count), solver.max_candidate_count)

    def plan_trip(self, request: TripRequest, scores: Mapping[int, float]) -> TripPlan:
        """Plan `request` from its likes and the recommender's positive `scores` by rank."""
        values_minutes = self.compute_values(request, scores)
        problem = self.create_problem(request, values_minutes)
        routes = solve_routes(problem, values_minutes)
        if all(len(set(problem.visits[rank].openings)) == 1 for route in routes for rank in route):
            # The days are interchangeable, so the best comes first.
            day_values = {route: sum(values_minutes[rank] for rank in route) for route in routes}
            routes = tuple(sorted(routes, key=lambda route: -day_values[route]))
        return self._create_plan(problem, routes)

    def schedule_trip(
        self, request: TripRequest, routes: Routes, edit: TripEdit | None = None
    ) -> TripPlan:
        """Compute the times of the given `routes`, one per day, after an optional `edit`."""
        ranks = [rank for route in routes for rank in route]
        problem = self.create_problem(request, [*ranks, edit.landmark_rank] if edit else ranks)
        if edit:
            routes = apply_edit(problem, routes, edit)
        if max(map(len, routes)) > MAX_STOPS_PER_DAY:
            raise VisitorError(
                "A day takes at most %(maximum)s stops; remove one.",
                maximum=MAX_STOPS_PER_DAY,
            )
        return self._create_plan(problem, routes)

    def compute_values(self, request: TripRequest, scores: Mapping[int, float]) -> dict[int, float]:
        """Return the travel minutes that each candidate justifies, by rank, in descending order."""
        solver, candidate_count = self.config.solver, self.count_candidates(request)
        liked_ranks = sorted(request.liked - request.seen)[:candidate_count]
        values = {
            rank: solver.like_value_minutes + solver.max_value_minutes / (1 + position)
            for position, rank in enumerate(liked_ranks)
        }
        excluded_ranks = request.liked | request.seen
        ranks = [
            rank
            for rank in sorted(scores, key=lambda rank: (-scores[rank], rank))
            if self.sights.is_suggested[rank] and rank not in excluded_ranks
        ][: max(candidate_count - len(values), solver.min_candidate_count)]
        if ranks:
            stop_count = request.day_count * compute_max_stop_count(request, self.config)
            marginal_score = scores[ranks[:stop_count][-1]]
            highlight_count = math.ceil(solver.highlight_share * stop_count)
            # With no likes, a visitor expects the sights that the guide lists first.
            highlights = set((ranks if request.liked else sorted(ranks))[:highlight_count])
            for rank in ranks:
                factor = (scores[rank] / marginal_score) ** solver.score_exponent
                values[rank] = min(solver.marginal_value_minutes * factor, solver.max_value_minutes)
                values[rank] += solver.highlight_value_minutes * (rank in highlights)
        return values

    def create_problem(self, request: TripRequest, ranks: Iterable[int]) -> TripProblem:
        """Collect the costs and constraints of `ranks`, the top sights and the first likes."""
        config, sights = self.config, self.sights
        liked_ranks = sorted(request.liked - request.seen)[: self.count_candidates(request)]
        ranks = list(dict.fromkeys([*self.top_ranks.tolist(), *liked_ranks, *ranks]))
        points = np.append(request.base, sights.coordinates[ranks])
        costs = self.costs.compute_matrix(points, points, request.mode)
        base_minutes = costs.minutes[BASE_INDEX]
        # From a remote base, every sight is far and none is an excursion.
        typical_minutes = np.median(base_minutes[: len(self.top_ranks) + 1])
        min_minutes = max(config.excursion_minutes, config.excursion_factor * typical_minutes)
        is_excursion = (base_minutes > min_minutes) & ~costs.is_walked[BASE_INDEX]
        stay_factor = config.get_pace(request.pace).stay_factor
        stay_minutes = round_stay_minutes(stay_factor * sights.stay_minutes[ranks])
        is_extended = is_excursion[1:] & (stay_minutes < config.min_excursion_stay_minutes)
        is_extended &= np.array([sights.stay_sources[rank] != "curator" for rank in ranks], bool)
        stay_minutes[is_extended] = config.min_excursion_stay_minutes
        dates = request.dates
        visits = {
            rank: Visit(
                index,
                int(stay_minutes[index - 1]),
                "excursion" if is_extended[index - 1] else sights.stay_sources[rank],
                tuple(sights.compute_openings(rank, dates)),
                bool(is_excursion[index]),
            )
            for index, rank in enumerate(ranks, start=1)
        }
        return TripProblem(request, visits, costs, config)

    def _create_plan(self, problem: TripProblem, routes: Routes) -> TripPlan:
        request = problem.request
        days = []
        for day_index, route in enumerate(routes):
            points = [request.base, *self.sights.coordinates[list(route)], request.base]
            legs = self.costs.find_legs(points, request.mode)
            days.append(schedule_day(problem, day_index, route, legs))
        planned_ranks = {rank for route in routes for rank in route}
        expected_ranks = dict.fromkeys([*sorted(request.liked), *self.top_ranks.tolist()])
        omissions = [
            Omission(rank, _explain_omission(problem, routes, rank))
            for rank in expected_ranks
            if rank not in planned_ranks
        ]
        return TripPlan(tuple(days), tuple(omissions))


def _explain_omission(problem: TripProblem, routes: Routes, rank: int) -> OmissionReason:
    if rank in problem.request.seen:
        return "seen"
    if rank not in problem.visits:  # It is beyond the likes that any plan could hold.
        return "no_time"
    first_minute, last_minute = problem.get_reachable_window(rank)
    if first_minute > last_minute:
        return "too_far" if problem.visits[rank].is_excursion else "no_time"
    open_days = [
        index for index in range(len(routes)) if problem.list_feasible_windows(rank, index)
    ]
    if not open_days:
        return "closed"
    for day_index in open_days:
        if len(routes[day_index]) < problem.max_stop_count:
            route = insert_stop(problem, day_index, routes[day_index], rank)
            day = schedule_day(problem, day_index, route)
            is_in_time = day.end_minute <= problem.request.end_minute
            if is_in_time and not any(stop.is_closed for stop in day.stops):
                return "not_chosen"
    return "no_time"
