"""What trip planning knows about a destination's sights, stored at build time."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass

lazy import polars as pl

from pipeline.core.arrays import (
    BoolArray,
    ComplexArray,
    IntArray,
    get_complex_coordinates,
    to_int_array,
)
from pipeline.core.destination_info import DestinationInfo
from pipeline.core.model_serialization import SerializableModel
from pipeline.itinerary.multiday.models import OpeningWindows
from pipeline.itinerary.multiday.opening_windows import compute_opening_windows

MEETING_POINT_TYPES = "square", "market square", "quarter", "town", "harbour"
"""The place types that have lodging or cafés around them, and so make a default base."""


@dataclass(frozen=True, eq=False)
class SightTable(SerializableModel):
    """The first six fields are indexed by landmark rank."""

    coordinates: ComplexArray
    stay_minutes: IntArray
    stay_sources: tuple[str, ...]
    """See `estimate_visit_durations`."""
    is_suggested: BoolArray
    is_meeting_point: BoolArray
    opening_hours: tuple[str, ...]
    """OpenStreetMap expressions; empty if unknown."""
    centre: tuple[float, float]
    """The latitude and longitude of the destination."""
    population: int
    """0 if the destination is not a town."""
    timezone: str | None
    country_code: str | None

    def compute_openings(
        self, rank: int, dates: Sequence[datetime.date | None]
    ) -> list[OpeningWindows]:
        """Return the opening windows of sight `rank` on each of `dates`."""
        return compute_opening_windows(
            self.opening_hours[rank], dates, self.centre, self.timezone, self.country_code
        )


def build_sight_table(sights: pl.DataFrame, destination: DestinationInfo) -> SightTable:
    """Extract the table from the `sights` of `destination`, which are in rank order."""
    return SightTable(
        get_complex_coordinates(sights),
        stay_minutes=to_int_array(sights["stay_minutes"]),
        stay_sources=tuple(sights["stay_source"]),
        is_suggested=sights["is_suggested"].to_numpy(),
        is_meeting_point=sights["place_type"].is_in(MEETING_POINT_TYPES).to_numpy(),
        opening_hours=tuple(sights["opening_hours"].fill_null("")),
        centre=(destination.lat, destination.lon),
        population=destination.population or 0,
        timezone=destination.timezone,
        country_code=destination.country_code,
    )
