"""The data of one trip request that the solver, the scheduler and the editor share."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pipeline.core.arrays import BoolArray, IntArray
from pipeline.itinerary.multiday.config import PaceConfig, TripPlanningConfig
from pipeline.itinerary.multiday.models import Interval, OpeningWindows, TripRequest
from pipeline.routing.travel_costs import CostMatrix

BASE_INDEX = 0


@dataclass(frozen=True)
class Visit:
    """The constraints of visiting one sight."""

    index: int
    """Its row and column in the cost matrix."""
    stay_minutes: int
    stay_source: str
    """That of the sight, or `excursion` if the distance lengthens the stay."""
    openings: tuple[OpeningWindows, ...]
    """One per day."""
    is_excursion: bool


@dataclass(frozen=True, eq=False)
class TripProblem:
    """A request with the costs and constraints of its candidate sights.

    The solver has no notion of a break, so it works in *net time*, a clock that stops for lunch.
    Lunch precedes the first visit that starts at or after a fixed time, which makes the conversion
    between the two clocks exact for the start of every visit.
    """

    request: TripRequest
    visits: Mapping[int, Visit]
    """By landmark rank."""
    costs: CostMatrix
    """Between the base, at `BASE_INDEX`, and the `visits`."""
    config: TripPlanningConfig

    @cached_property
    def travel_minutes(self) -> IntArray:
        """`costs.minutes`, rounded up as a plan displays them."""
        return np.ceil(self.costs.minutes).astype(np.int64)

    @cached_property
    def effort_m(self) -> IntArray:
        """The share of the day's walking limit that each leg uses."""
        riding_effort_m = self.config.solver.transfer_effort_m * (self.request.mode == "walk")
        is_walked: BoolArray = self.costs.is_walked
        return np.where(is_walked, np.ceil(self.costs.metres), riding_effort_m).astype(np.int64)

    @property
    def pace(self) -> PaceConfig:
        return self.config.get_pace(self.request.pace)

    @property
    def max_stop_count(self) -> int:
        return compute_max_stop_count(self.request, self.config)

    @property
    def lunch_minutes(self) -> int:
        """The duration of the break; 0 if the day does not span lunchtime."""
        request, lunch = self.request, self.config.lunch
        has_lunch = (
            request.start_minute < lunch.start_minute
            and request.end_minute >= lunch.min_day_end_minute
        )
        return lunch.duration_minutes if has_lunch else 0

    @property
    def net_end_minute(self) -> int:
        return self.request.end_minute - self.lunch_minutes

    def to_clock_minute(self, net_minute: int) -> int:
        """Convert `net_minute`, the start of a visit, to local time."""
        return net_minute + self.lunch_minutes * (net_minute >= self.config.lunch.start_minute)

    def list_start_windows(self, rank: int, day_index: int) -> list[Interval]:
        """Return the net times at which a visit to `rank` can start and end before closing."""
        visit, lunch_start = self.visits[rank], self.config.lunch.start_minute
        windows = []
        for opens, closes in visit.openings[day_index].intervals:
            earliest, latest = opens, closes - visit.stay_minutes
            if earliest >= lunch_start:
                earliest = max(earliest - self.lunch_minutes, lunch_start)
            if latest >= lunch_start:
                latest = max(latest - self.lunch_minutes, lunch_start - 1)
            if earliest <= latest:
                windows.append((earliest, latest))
        return windows

    def get_reachable_window(self, rank: int) -> Interval:
        """Return the net start times that allow travel from the base to `rank` and back."""
        visit = self.visits[rank]
        outward_minutes = int(self.travel_minutes[BASE_INDEX, visit.index])
        return_minutes = int(self.travel_minutes[visit.index, BASE_INDEX])
        return (
            self.request.start_minute + outward_minutes,
            self.net_end_minute - return_minutes - visit.stay_minutes,
        )

    def list_feasible_windows(self, rank: int, day_index: int) -> list[Interval]:
        """Return the parts of `list_start_windows` that are within `get_reachable_window`."""
        first_minute, last_minute = self.get_reachable_window(rank)
        windows = [
            (max(earliest, first_minute), min(latest, last_minute))
            for earliest, latest in self.list_start_windows(rank, day_index)
        ]
        return [(earliest, latest) for earliest, latest in windows if earliest <= latest]


def compute_max_stop_count(request: TripRequest, config: TripPlanningConfig) -> int:
    """Return the number of stops per day that the pace and hours of `request` allow."""
    pace = config.get_pace(request.pace)
    return min(math.ceil(request.hours * pace.stops_per_hour), pace.max_stop_count)
