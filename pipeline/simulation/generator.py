"""The simulation's entry point, which generates photos in batches.

The order of all random draws is part of the output: a seed must always give the same photos.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from pipeline.core.photo_schema import PHOTO_SCHEMA
from pipeline.core.progress import ProgressCallback, ignore_progress
from pipeline.simulation.captions import add_captions
from pipeline.simulation.config import SimulationConfig
from pipeline.simulation.destinations import generate_geography
from pipeline.simulation.photographers import generate_photographers, schedule_trips
from pipeline.simulation.photos import generate_photos
from pipeline.simulation.trips import TripGenerator

DEFAULT_PHOTO_COUNT = 40_000
MAX_PHOTOGRAPHERS_PER_BATCH = 5_000
ASSUMED_PHOTOS_PER_PHOTOGRAPHER = 20
"""Below the mean, so that a small collection needs only one batch."""
GROUND_TRUTH_SCHEMA = pl.Schema(
    {
        "key": pl.String,
        "destination": pl.UInt32,  # a row of `Simulation.destinations`
        "sight": pl.UInt32,  # a row of `Simulation.sights`; null between two sights
    }
)


@dataclass(frozen=True)
class SimulatedBatch:
    """A set of photographers and their photos. No photographer is in two batches."""

    photos: pl.DataFrame
    """A table with `PHOTO_SCHEMA`."""
    ground_truth: pl.DataFrame
    """A table with `GROUND_TRUTH_SCHEMA`, aligned with `photos`."""
    photographers: pl.DataFrame
    """`photographer`, `home` (a resident's destination) and `preferences` (shares by interest)."""


@dataclass(frozen=True)
class Simulation:
    """The destinations and sights of a simulation, from which photos are generated on demand."""

    destinations: pl.DataFrame
    """`destination` (the row index), `name, local_name, country, lat, lon, peak_month, tags`."""
    sights: pl.DataFrame
    """`sight` (the row index), `destination, name, local_name, lat, lon, theme, interest, tags,
    radius, popularity, is_synthetic`, `date` for a one-day event, and `place_type` and
    `description` for a real sight."""
    photo_count: int
    seed: int
    config: SimulationConfig

    def generate_batches(
        self, progress: ProgressCallback = ignore_progress
    ) -> Iterator[SimulatedBatch]:
        """Yield the photos in deterministic batches, and report the count to `progress`."""
        destinations, sights, config = self.destinations, self.sights, self.config
        trip_generator = TripGenerator(sights, config.trips)
        photo_offset = photographer_offset = 0
        while (remaining_count := self.photo_count - photo_offset) > 0:
            progress("Simulating photos", photo_offset, self.photo_count)
            rng = np.random.default_rng([self.seed, 1, photo_offset])
            photographer_count = min(
                MAX_PHOTOGRAPHERS_PER_BATCH, remaining_count // ASSUMED_PHOTOS_PER_PHOTOGRAPHER + 1
            )
            photographers = generate_photographers(
                rng, photographer_count, photographer_offset, destinations, config.photographers
            )
            trips = schedule_trips(rng, photographers, destinations, sights, config.photographers)
            stops = trip_generator.generate_stops(rng, trips, photographers)
            photos = generate_photos(rng, stops, photographers, destinations, sights, config.photos)
            photos = photos.head(remaining_count).with_row_index("photo_index", photo_offset)
            yield self._build_batch(add_captions(rng, photos, destinations, sights), photographers)
            photo_offset += photos.height
            photographer_offset += photographer_count

    def generate_all(self) -> SimulatedBatch:
        """Concatenate all batches. The collection must fit in memory."""
        batches = list(self.generate_batches())
        return SimulatedBatch(
            pl.concat(batch.photos for batch in batches),
            pl.concat(batch.ground_truth for batch in batches),
            pl.concat(batch.photographers for batch in batches),
        )

    def _build_batch(self, photos: pl.DataFrame, photographers: pl.DataFrame) -> SimulatedBatch:
        serial_number = pl.col("photo_index").cast(str).str.zfill(9)
        photos = photos.with_columns(
            key=pl.format(f"simulated:{self.seed}-{{}}", serial_number), source=pl.lit("simulated")
        )
        has_photos = pl.col("photographer").is_in(photos["photographer"].implode())
        return SimulatedBatch(
            photos.match_to_schema(PHOTO_SCHEMA, missing_columns="insert", extra_columns="ignore"),
            photos.match_to_schema(GROUND_TRUTH_SCHEMA, extra_columns="ignore"),
            photographers.filter(has_photos).select("photographer", "home", "preferences"),
        )


def create_simulation(
    photo_count: int = DEFAULT_PHOTO_COUNT,
    destination_count: int | None = None,
    seed: int = 0,
    config: SimulationConfig = SimulationConfig(),
) -> Simulation:
    """Create a simulation of exactly `photo_count` photos, determined by `seed`.

    It uses the catalog's first `destination_count` destinations, by default all. Further ones are
    real towns with synthetic sights. A catalog destination also gets synthetic sights if it has
    too many photos for its real ones.
    """
    rng = np.random.default_rng([seed, 0])
    destinations, sights = generate_geography(rng, photo_count, destination_count, config.geography)
    return Simulation(destinations, sights, photo_count, seed, config)
