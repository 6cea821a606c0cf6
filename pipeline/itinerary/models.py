"""Walk requests and planned walks. Landmarks are identified by rank."""

import math
from dataclasses import dataclass

from pipeline.core.errors import VisitorError
from pipeline.itinerary.config import WalkPlanningConfig
from pipeline.routing.travel_costs import Leg

MAX_STOPS = 40
MAX_HOURS = 24
MAX_SELECTED_LANDMARKS = 2000
"""Applies separately to liked and to seen landmarks."""


@dataclass(frozen=True)
class WalkRequest:
    """The arguments of `WalkPlanner.plan_walk`."""

    start: int
    end: int | None
    stop_count: int | None
    hours: float | None
    liked: frozenset[int]
    seen: frozenset[int]

    @property
    def endpoints(self) -> list[int]:
        return [self.start] if self.end is None else [self.start, self.end]

    @property
    def is_round_trip(self) -> bool:
        return self.end == self.start

    @property
    def priority_ranks(self) -> list[int]:
        """The liked landmarks that are neither seen nor endpoints, in ascending order."""
        return sorted(self.liked.difference(self.seen, self.endpoints))

    @property
    def min_stop_count(self) -> int:
        return 3 if self.is_round_trip else 2

    @property
    def budget_minutes(self) -> float:
        return self.hours * 60 if self.hours else math.inf

    def compute_max_stop_count(self, config: WalkPlanningConfig) -> int:
        """Return the stop count at which planning ends, even if time remains."""
        if self.stop_count:
            return self.stop_count
        if self.hours:
            return MAX_STOPS
        required_count = len(self.endpoints) + len(self.priority_ranks)
        return min(max(config.default_stop_count, required_count), MAX_STOPS)

    def estimate_stop_count(self, config: WalkPlanningConfig) -> int:
        """Predict the walk's stop count before it is planned."""
        count_by_time = self.budget_minutes / 60 * config.stops_per_hour
        return self.stop_count or math.ceil(min(self.compute_max_stop_count(config), count_by_time))

    def validate(self, landmark_count: int, unsuggested: frozenset[int]) -> None:
        """Raise `UserError` unless a destination of `landmark_count` landmarks allows the request.

        The ranks in `unsuggested` are available only if liked. Visitors see the messages.
        """
        if max(len(self.liked), len(self.seen)) > MAX_SELECTED_LANDMARKS:
            raise VisitorError(
                "A walk takes at most %(maximum)s liked or seen places; unmark some.",
                maximum=MAX_SELECTED_LANDMARKS,
            )
        ranks = [*self.endpoints, *self.liked, *self.seen]
        if not all(0 <= rank < landmark_count for rank in ranks):
            raise VisitorError("One of those places is not in this destination; choose another.")
        if self.hours is not None and not 0 < self.hours <= MAX_HOURS:
            raise VisitorError(
                "Choose a time above 0 and up to %(maximum)s hours.", maximum=MAX_HOURS
            )
        if self.stop_count is not None and not self.min_stop_count <= self.stop_count <= MAX_STOPS:
            raise VisitorError(
                "Choose from %(min_stop_count)s to %(maximum)s stops, counting both ends.",
                min_stop_count=self.min_stop_count,
                maximum=MAX_STOPS,
            )
        excluded_count = len(self.seen.difference(self.endpoints))
        unrequested_count = len(unsuggested.difference(self.liked, self.seen, self.endpoints))
        available_count = landmark_count - excluded_count - unrequested_count + self.is_round_trip
        if available_count < self.min_stop_count:
            if excluded_count:
                raise VisitorError(
                    "You have seen every other place here; unmark some to walk to them again."
                )
            raise VisitorError("There is only one landmark here, so there is no walk to plan.")
        if self.stop_count is not None and available_count < self.stop_count:
            if excluded_count:
                raise VisitorError(
                    "There are only enough places that you have not seen for "
                    "%(available_count)s stops; ask for fewer.",
                    available_count=available_count,
                )
            raise VisitorError(
                "There are only enough places here for %(available_count)s stops; ask for fewer.",
                available_count=available_count,
            )


@dataclass(frozen=True)
class Stop:
    landmark_rank: int
    leg: Leg
    """From the previous stop, in whole minutes; empty for the first."""
    stay_minutes: int
    """Typical stay; 0 for the last stop of a round trip."""


@dataclass(frozen=True)
class Walk:
    stops: tuple[Stop, ...]
    omitted_ranks: tuple[int, ...]
    """Liked landmarks that did not fit, in ascending order."""

    @property
    def landmark_ranks(self) -> list[int]:
        return [stop.landmark_rank for stop in self.stops]

    @property
    def walked_legs(self) -> list[Leg]:
        """The legs that are not transfers."""
        return [stop.leg for stop in self.stops[1:] if stop.leg.mode == "walk"]

    @property
    def distance_m(self) -> int:
        """The distance on foot."""
        return sum(leg.metres for leg in self.walked_legs)

    @property
    def walking_minutes(self) -> int:
        return round(sum(leg.minutes for leg in self.walked_legs))

    @property
    def total_minutes(self) -> int:
        return round(sum(stop.leg.minutes + stop.stay_minutes for stop in self.stops))
