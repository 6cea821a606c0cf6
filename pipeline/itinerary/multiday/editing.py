"""A visitor's changes to the stops of a plan."""

from dataclasses import dataclass
from typing import Literal

from pipeline.itinerary.multiday.models import Routes, TripDay
from pipeline.itinerary.multiday.problem import TripProblem
from pipeline.itinerary.multiday.schedule import schedule_day

type TripEditAction = Literal["earlier", "later", "remove", "insert"]


@dataclass(frozen=True)
class TripEdit:
    """Swap a stop with its neighbour, remove it, or insert it into a day from anywhere."""

    action: TripEditAction
    landmark_rank: int
    day_index: int = 0
    """The target of `insert`."""


def apply_edit(problem: TripProblem, routes: Routes, edit: TripEdit) -> Routes:
    """Return `routes` after `edit`. The order of all other stops is kept."""
    rank = edit.landmark_rank
    edited_routes = []
    for day_index, route in enumerate(routes):
        others = tuple(other for other in route if other != rank)
        if edit.action == "insert" and day_index == edit.day_index:
            edited_routes.append(insert_stop(problem, day_index, others, rank))
        elif edit.action in ("earlier", "later") and rank in route:
            position = max(route.index(rank) + (1 if edit.action == "later" else -1), 0)
            edited_routes.append((*others[:position], rank, *others[position:]))
        else:
            edited_routes.append(others)
    return tuple(edited_routes)


def insert_stop(
    problem: TripProblem, day_index: int, route: tuple[int, ...], rank: int
) -> tuple[int, ...]:
    """Insert `rank` into `route` where the fewest stops are closed and the day ends first."""
    options = [(*route[:position], rank, *route[position:]) for position in range(len(route) + 1)]
    return min(options, key=lambda option: _rate_day(schedule_day(problem, day_index, option)))


def _rate_day(day: TripDay) -> tuple[int, int, float]:
    closed_count = sum(stop.is_closed for stop in day.stops)
    return closed_count, day.end_minute, sum(leg.minutes for leg in day.legs)
