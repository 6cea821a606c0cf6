"""A trip as a team orienteering problem with time windows, solved by PyVRP. A day is a vehicle."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import pyvrp
lazy from pyvrp.stop import MaxIterations

from pipeline.core.arrays import IntArray
from pipeline.itinerary.multiday.models import MINUTES_PER_DAY, Interval, Routes
from pipeline.itinerary.multiday.problem import BASE_INDEX, TripProblem

COST_PER_MINUTE = 100
"""In the solver's integer units, in which a metre of effort costs 1."""
VIOLATION_PENALTY = 1e8
"""Per unit of a violated constraint. Exceeds every prize, so the search stays feasible."""
SEED = 0


@dataclass(frozen=True)
class _Option:
    """One time window of a sight, and the days on which it applies. It is a PyVRP client."""

    rank: int
    window: Interval
    day_indices: frozenset[int]


def solve_routes(problem: TripProblem, values_minutes: Mapping[int, float]) -> Routes:
    """Choose and order each day's stops, to maximize `values_minutes` (by rank) minus travel."""
    routes: list[tuple[int, ...]] = [()] * problem.request.day_count
    ranks = sorted(values_minutes, key=lambda rank: -values_minutes[rank])
    options = [option for rank in ranks for option in _list_options(problem, rank)]
    if not options:
        return tuple(routes)
    data = _create_problem_data(problem, options, values_minutes)
    penalties = pyvrp.PenaltyParams(min_penalty=VIOLATION_PENALTY, max_penalty=VIOLATION_PENALTY)
    result = pyvrp.solve(
        data,
        MaxIterations(problem.config.solver.iteration_count),
        SEED,
        collect_stats=False,
        params=pyvrp.SolveParams(penalty=penalties),
        # The best solution is replaced only by a feasible one, so the result is feasible.
        initial_solution=_construct_solution(data, options),
    )
    for route in result.best.routes():
        clients = (activity.idx for activity in route if activity.is_client())
        routes[route.vehicle_type()] = tuple(options[index].rank for index in clients)
    return tuple(routes)


def _construct_solution(data: pyvrp.ProblemData, options: list[_Option]) -> pyvrp.Solution:
    """Insert `options` in order, each at its cheapest feasible position.

    Local search alone cannot make room for a valuable sight that would displace several others.
    """
    visits_by_day: list[list[int]] = [[] for _ in range(data.num_vehicle_types)]
    costs_by_day = [0.0] * len(visits_by_day)
    planned_ranks: set[int] = set()
    for index, option in enumerate(options):
        if option.rank in planned_ranks:
            continue
        insertions: list[tuple[float, int, list[int]]] = []
        for day_index in option.day_indices:
            visits = visits_by_day[day_index]
            for position in range(len(visits) + 1):
                extended = [*visits[:position], index, *visits[position:]]
                route = pyvrp.Route(data, extended, day_index)
                if route.has_excess_load():
                    break
                if route.is_feasible():
                    cost = route.distance_cost() + route.duration_cost()
                    insertions.append((cost - costs_by_day[day_index], day_index, extended))
        added_cost, day_index, extended = min(insertions, default=(math.inf, 0, []))
        if added_cost <= data.client(index).prize:
            visits_by_day[day_index] = extended
            costs_by_day[day_index] += added_cost
            planned_ranks.add(option.rank)
    routes = [pyvrp.Route(data, visits, day) for day, visits in enumerate(visits_by_day) if visits]
    return pyvrp.Solution(data, routes)


def _list_options(problem: TripProblem, rank: int) -> list[_Option]:
    days_by_window = defaultdict(set)
    for day_index in range(problem.request.day_count):
        for window in problem.list_feasible_windows(rank, day_index):
            days_by_window[window].add(day_index)
    return [_Option(rank, window, frozenset(days)) for window, days in days_by_window.items()]


def _create_problem_data(
    problem: TripProblem, options: list[_Option], values_minutes: Mapping[int, float]
) -> pyvrp.ProblemData:
    request = problem.request
    indices_by_rank = defaultdict(list)
    for index, option in enumerate(options):
        indices_by_rank[option.rank].append(index)
    alternatives = {rank: indices for rank, indices in indices_by_rank.items() if len(indices) > 1}
    group_indices = {rank: index for index, rank in enumerate(alternatives)}
    # Few sights are spread over all days instead of filling the first ones.
    loads = _compute_loads(problem, list(indices_by_rank))
    capacity = min(problem.max_stop_count, math.ceil(sum(loads.values()) / request.day_count))

    clients = []
    for location, option in enumerate(options, start=1):
        stay_minutes = problem.visits[option.rank].stay_minutes
        clients.append(
            pyvrp.Client(
                location,
                delivery=[min(loads[option.rank], capacity)],
                service_duration=stay_minutes,
                tw_early=option.window[0],
                tw_late=option.window[1],
                # The solver charges for the whole duration of a day, so the stay is refunded.
                prize=round((values_minutes[option.rank] + stay_minutes) * COST_PER_MINUTE),
                required=False,
                group=group_indices.get(option.rank),
            )
        )
    vehicle_types = [
        pyvrp.VehicleType(
            capacity=[capacity],
            tw_early=request.start_minute,
            tw_late=problem.net_end_minute,
            max_distance=problem.pace.max_walk_m,
            unit_duration_cost=COST_PER_MINUTE,
            profile=day_index,
        )
        for day_index in range(request.day_count)
    ]
    indices = [BASE_INDEX, *(problem.visits[option.rank].index for option in options)]
    # The type stubs of PyVRP declare its matrices with an invalid shape type.
    distances: Any = [problem.effort_m[np.ix_(indices, indices)]] * request.day_count
    durations: Any = _create_duration_matrices(problem, options, indices)
    return pyvrp.ProblemData(
        locations=[pyvrp.Location(0, 0) for _ in indices],  # PyVRP uses coordinates only in plots.
        clients=clients,
        depots=[pyvrp.Depot(BASE_INDEX)],
        vehicle_types=vehicle_types,
        distance_matrices=distances,
        duration_matrices=durations,
        groups=[pyvrp.ClientGroup(group, required=False) for group in alternatives.values()],
    )


def _compute_loads(problem: TripProblem, ranks: list[int]) -> dict[int, int]:
    """Return how many of a day's stops each of `ranks` counts for.

    An excursion also takes the share of them that its journey takes of the day, up to half in all,
    unless it is a walk from an earlier one in `ranks`.
    """
    loads, stop_count = dict.fromkeys(ranks, 1), problem.max_stop_count
    excursion_indices: list[int] = []
    for rank in ranks:
        visit = problem.visits[rank]
        if visit.is_excursion:
            if not problem.costs.is_walked[visit.index, excursion_indices].any():
                journey_minutes = 2 * problem.travel_minutes[BASE_INDEX, visit.index]
                journey_load = math.ceil(
                    stop_count * journey_minutes / (problem.request.hours * 60)
                )
                loads[rank] = max(min(1 + journey_load, stop_count // 2), 1)
            excursion_indices.append(visit.index)
    return loads


def _create_duration_matrices(
    problem: TripProblem, options: list[_Option], indices: list[int]
) -> list[IntArray]:
    """Return each day's travel minutes between `indices`. A forbidden leg takes a whole day."""
    minutes = problem.travel_minutes[np.ix_(indices, indices)]
    # Excursions open a day, so that they never interrupt the visits near the base.
    is_excursion = np.array([problem.visits[option.rank].is_excursion for option in options])
    minutes[1:, 1:][np.ix_(~is_excursion, is_excursion)] = MINUTES_PER_DAY
    matrices = []
    for day_index in range(problem.request.day_count):
        is_closed = [False, *(day_index not in option.day_indices for option in options)]
        matrix = np.where(is_closed, MINUTES_PER_DAY, minutes)
        np.fill_diagonal(matrix, 0)
        matrices.append(matrix)
    return matrices
