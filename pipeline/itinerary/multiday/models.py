"""Trip requests and plans. Sights are identified by rank, and times are minutes after midnight."""

import datetime
from dataclasses import dataclass
from typing import Literal

from pipeline.core.errors import UserError
from pipeline.itinerary.multiday.config import Pace
from pipeline.routing.travel_costs import Leg, TravelMode

MAX_DAYS = 14
MIN_DAY_HOURS = 1
MAX_DAY_HOURS = 16
MAX_STOPS_PER_DAY = 30
"""Applies to edited plans; the pace limits a generated day."""
MINUTES_PER_DAY = 24 * 60

type Routes = tuple[tuple[int, ...], ...]
"""The landmark ranks of each day, in visiting order."""
type Interval = tuple[int, int]
type OmissionReason = Literal["seen", "closed", "too_far", "no_time", "not_chosen"]


@dataclass(frozen=True)
class TripRequest:
    """A visitor's input. Construction raises `UserError` for a value that is out of range."""

    base: complex
    """Where every day starts and ends, as x + iy in metres."""
    mode: TravelMode = "walk"
    day_count: int = 2
    first_date: datetime.date | None = None
    start_minute: int = 9 * 60
    hours: float = 8
    pace: Pace = "normal"
    liked: frozenset[int] = frozenset()
    seen: frozenset[int] = frozenset()

    def __post_init__(self) -> None:
        if not 1 <= self.day_count <= MAX_DAYS:
            raise UserError(f"day_count must be from 1 to {MAX_DAYS}, got {self.day_count}")
        if not MIN_DAY_HOURS <= self.hours <= MAX_DAY_HOURS:
            raise UserError(
                f"hours must be from {MIN_DAY_HOURS} to {MAX_DAY_HOURS}, got {self.hours}"
            )

    @property
    def end_minute(self) -> int:
        """The latest return to the base. A day ends before midnight."""
        return min(self.start_minute + int(self.hours * 60), MINUTES_PER_DAY - 1)

    @property
    def dates(self) -> list[datetime.date | None]:
        """The date of each day, or None for each if the trip has no date."""
        return [
            self.first_date and self.first_date + datetime.timedelta(days=day_index)
            for day_index in range(self.day_count)
        ]


@dataclass(frozen=True)
class OpeningWindows:
    """The intervals of one day in which a sight can be visited."""

    intervals: tuple[Interval, ...] = ((0, MINUTES_PER_DAY),)
    is_known: bool = False


@dataclass(frozen=True)
class TripStop:
    landmark_rank: int
    leg: Leg
    """From the previous stop or the base, in whole minutes."""
    start_minute: int
    """The start of the visit, after any lunch break or wait for the opening."""
    end_minute: int
    stay_source: str
    wait_minutes: int
    opening: OpeningWindows
    is_excursion: bool

    @property
    def is_closed(self) -> bool:
        """Whether the visit is outside the opening hours, which only an edit can cause."""
        return self.opening.is_known and not any(
            opens <= self.start_minute and self.end_minute <= closes
            for opens, closes in self.opening.intervals
        )


@dataclass(frozen=True)
class Lunch:
    position: int
    """The number of stops before it."""
    start_minute: int
    end_minute: int
    is_after_leg: bool
    """Whether it follows the leg to the next stop instead of preceding it."""


@dataclass(frozen=True)
class TripDay:
    date: datetime.date | None
    stops: tuple[TripStop, ...]
    lunch: Lunch | None
    return_leg: Leg
    start_minute: int
    """The departure from the base."""
    end_minute: int
    """The return to the base."""

    @property
    def legs(self) -> list[Leg]:
        return [*(stop.leg for stop in self.stops), self.return_leg]

    @property
    def local_stops(self) -> list[TripStop]:
        """The stops that a map should fit: an excursion by transfer would crowd the others."""
        stops = [stop for stop in self.stops if not stop.is_excursion]
        has_transfer = any(leg.mode == "transfer" for leg in self.legs)
        return stops if has_transfer and len(stops) > len(self.stops) / 2 else [*self.stops]

    def sum_distance_m(self, mode: str) -> int:
        """Return the length of the legs in `mode`."""
        return sum(leg.metres for leg in self.legs if leg.mode == mode)


@dataclass(frozen=True)
class Omission:
    """Why a liked or top sight is not in the plan.

    seen        the visitor has seen it
    closed      on no day is it open long enough during the requested hours
    too_far     the journey, the visit and the return exceed a day
    no_time     the days are full
    not_chosen  it would fit, but the plan was edited or other sights suit the visitor better
    """

    landmark_rank: int
    reason: OmissionReason


@dataclass(frozen=True)
class TripPlan:
    days: tuple[TripDay, ...]
    omissions: tuple[Omission, ...]

    @property
    def routes(self) -> Routes:
        return tuple(tuple(stop.landmark_rank for stop in day.stops) for day in self.days)
