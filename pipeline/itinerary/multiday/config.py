"""Tunable parameters of trip planning. They apply per request and do not affect a build."""

from dataclasses import dataclass
from typing import Literal

type Pace = Literal["relaxed", "normal", "brisk"]


@dataclass(frozen=True)
class PaceConfig:
    """The limits of one day."""

    stay_factor: float
    """Multiplies typical visit durations."""
    stops_per_hour: float
    max_stop_count: int
    max_walk_m: int


@dataclass(frozen=True)
class LunchConfig:
    """The break that precedes the first visit from `start_minute` on."""

    start_minute: int = 12 * 60
    duration_minutes: int = 60
    min_day_end_minute: int = 14 * 60
    """A day that ends earlier has no break."""


@dataclass(frozen=True)
class SolverConfig:
    """The objective and the search. A sight's value is the travel time that it justifies."""

    iteration_count: int = 120
    candidates_per_stop: float = 2
    min_candidate_count: int = 40
    max_candidate_count: int = 200
    marginal_value_minutes: float = 35
    """Value of the last sight that would fit if travel took no time."""
    score_exponent: float = 0.8
    """Value is proportional to this power of the recommender's score."""
    highlight_share: float = 0.55
    """The best sights, up to this share of the trip's stops, are its highlights."""
    highlight_value_minutes: float = 300
    """Added for a highlight, so that it justifies an excursion at the expense of minor stops."""
    max_value_minutes: float = 600
    like_value_minutes: float = 20_000
    """Added for a liked sight. Exceeds the value of a whole day of other sights."""
    transfer_effort_m: int = 2500
    """A transfer uses this much of the day's walking limit, which keeps days compact."""


@dataclass(frozen=True)
class TripPlanningConfig:
    """All parameters of trip planning."""

    relaxed: PaceConfig = PaceConfig(1.25, stops_per_hour=0.75, max_stop_count=7, max_walk_m=8000)
    normal: PaceConfig = PaceConfig(1, stops_per_hour=1.1, max_stop_count=10, max_walk_m=12_000)
    brisk: PaceConfig = PaceConfig(0.8, stops_per_hour=1.5, max_stop_count=14, max_walk_m=16_000)
    lunch: LunchConfig = LunchConfig()
    solver: SolverConfig = SolverConfig()
    excursion_minutes: float = 30
    """A sight is an excursion if the ride from the base takes longer than this."""
    excursion_factor: float = 1.5
    """It must also take this many times as long as to the median top sight."""
    min_excursion_stay_minutes: int = 45
    """Nobody rides that far to leave after ten minutes."""
    top_sight_count: int = 15
    """Sights that determine the default base and mode, and whose absence is explained."""
    min_transit_population: int = 100_000
    """A town of this size has public transport, so its default mode is on foot."""
    base_tolerance: float = 1.4
    """A square or town is the default base up to this multiple of the least total distance."""

    def get_pace(self, pace: Pace) -> PaceConfig:
        """Return the limits named `pace`."""
        return {"relaxed": self.relaxed, "normal": self.normal, "brisk": self.brisk}[pace]
