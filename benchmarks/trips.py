"""Three-day plans in real cities: against a long solver run, and against planning day by day."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from benchmarks.datasets import REAL_DATA_DIRECTORY, Datasets
from benchmarks.timing import Row, format_target, report_speedup, run_wanderlens
from pipeline.itinerary.multiday.models import Routes, TripRequest
from pipeline.itinerary.multiday.planner import TripPlanner
from pipeline.itinerary.multiday.problem import BASE_INDEX, TripProblem
from pipeline.itinerary.multiday.sight_table import SightTable
from pipeline.itinerary.multiday.solver import COST_PER_MINUTE, solve_routes
from pipeline.recommend.recommender import Recommender
from pipeline.routing.travel_costs import TravelCosts
from wanderlens.store.artifacts import read_artifact
from wanderlens.store.data_directory import DataDirectory
from wanderlens.store.destination_queries import list_largest_destinations

CITIES = ("lyon", "dresden")
DAY_COUNT = 3
REFERENCE_ITERATION_COUNT = 5000
MIN_TOP_SIGHT_COUNT = 13


def run(datasets: Datasets) -> Iterator[Row]:
    for city in CITIES:
        data_directory = datasets.get_path(f"{city}-trips")
        if not data_directory.exists():
            run_wanderlens(data_directory, "import", REAL_DATA_DIRECTORY / city)
            catalog_paths = sorted(REAL_DATA_DIRECTORY.glob(f"osm/{city}*.pbf"))
            run_wanderlens(data_directory, "places", "import", *catalog_paths)
        run_wanderlens(data_directory, "build")
        yield from measure_city(city.title(), *load_models(data_directory))


def load_models(data_directory: Path) -> tuple[TripPlanner, Recommender]:
    with DataDirectory(data_directory).real.guide.open_read_transaction() as db:
        [destination] = list_largest_destinations(db, limit=1)
        sights, costs, recommender = (
            read_artifact(db, destination.slug, name)
            for name in ("sight_table", "travel_costs", "recommender")
        )
    planner = TripPlanner(SightTable.from_bytes(sights), TravelCosts.from_bytes(costs))
    return planner, Recommender.from_bytes(recommender)


def measure_city(name: str, planner: TripPlanner, recommender: Recommender) -> Iterator[Row]:
    base = planner.sights.coordinates[planner.choose_base()]
    request = TripRequest(base, planner.choose_mode(), day_count=DAY_COUNT)
    recommendations = recommender.recommend_landmarks([], limit=planner.count_candidates(request))
    scores = {item.landmark_rank: item.score for item in recommendations}
    values = planner.compute_values(request, scores)
    problem = planner.create_problem(request, values)
    daily_routes = plan_day_by_day(problem, values)  # Also imports PyVRP before the timings.
    routes, seconds = time_solver(problem, values)
    long_run = replace(problem.config.solver, iteration_count=REFERENCE_ITERATION_COUNT)
    reference_problem = replace(problem, config=replace(problem.config, solver=long_run))
    reference_routes, reference_seconds = time_solver(reference_problem, values)
    score, reference_score, daily_score = (
        compute_score(problem, values, plan) for plan in (routes, reference_routes, daily_routes)
    )
    baseline, share = f"{REFERENCE_ITERATION_COUNT:,} iterations", score / reference_score
    yield Row(
        f"{name}: score of three days",
        f"{score:.0f}",
        f"{baseline}: {reference_score:.0f}",
        f"{share:.1%}",
        format_target("98%", share >= 0.98),
    )
    yield report_speedup(f"{name}: solver CPU time", seconds, baseline, reference_seconds, 25)
    gain = f"{score / daily_score - 1:+.1%}"
    yield Row(f"{name}: gain of joint planning", f"{score:.0f}", f"by day: {daily_score:.0f}", gain)
    top_count = len({rank for route in routes for rank in route} & {*planner.top_ranks})
    target = format_target(str(MIN_TOP_SIGHT_COUNT), top_count >= MIN_TOP_SIGHT_COUNT)
    yield Row(f"{name}: top {len(planner.top_ranks)} sights planned", str(top_count), target=target)


def time_solver(problem: TripProblem, values: Mapping[int, float]) -> tuple[Routes, float]:
    start = time.process_time()
    return solve_routes(problem, values), time.process_time() - start


def plan_day_by_day(problem: TripProblem, values: Mapping[int, float]) -> Routes:
    """Solve one day at a time, each among the sights that the earlier days left."""
    one_day = replace(problem, request=replace(problem.request, day_count=1))
    routes = []
    for _ in range(problem.request.day_count):
        routes += solve_routes(one_day, values)
        values = {rank: value for rank, value in values.items() if rank not in routes[-1]}
    return tuple(routes)


def compute_score(problem: TripProblem, values: Mapping[int, float], routes: Routes) -> float:
    """Return the solver's objective in minutes: the value of the stops minus time and effort."""
    costs = problem.travel_minutes + problem.effort_m / COST_PER_MINUTE
    score = 0.0
    for route in routes:
        indices = [BASE_INDEX, *(problem.visits[rank].index for rank in route), BASE_INDEX]
        score += sum(values[rank] for rank in route) - costs[indices[:-1], indices[1:]].sum()
    return score
