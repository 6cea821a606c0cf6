"""Factories for small destinations that are defined by their trips."""

import numpy as np
import polars as pl

from pipeline.evaluate.trip_benchmarks import BenchmarkCity
from pipeline.itinerary import fit_walk_planner
from pipeline.landmarks.trips import extract_trip_stops

TRIP_PHOTO_SCHEMA = {
    "photographer_index": pl.UInt32,
    "landmark_rank": pl.UInt32,
    "taken": pl.Int64,
    "has_time": pl.Boolean,
}
SECONDS_PER_DAY = 24 * 3600
STOP_INTERVAL_SECONDS = 600


def make_trip_photos(rows):
    """Return a photo table from tuples in the order of `TRIP_PHOTO_SCHEMA`."""
    photos = pl.DataFrame(list(rows), schema=TRIP_PHOTO_SCHEMA, orient="row")
    return photos.with_row_index("photo_index")


def make_city(coordinates, trips=(), photographers=None, has_time=True, unnamed_ranks=()):
    """Return a city with landmarks at `coordinates` (x + iy), and `trips` as lists of ranks.

    Each trip has its own day and, by default, its own photographer.
    """
    photographers = photographers or range(len(trips))
    photos = make_trip_photos(
        (photographer, rank, day * SECONDS_PER_DAY + position * STOP_INTERVAL_SECONDS, has_time)
        for day, (photographer, trip) in enumerate(zip(photographers, trips, strict=True))
        for position, rank in enumerate(trip)
    )
    coordinates = np.array(coordinates, dtype=complex)
    landmarks = (
        pl.DataFrame({"x": coordinates.real, "y": coordinates.imag})
        .with_row_index("landmark_rank")
        .with_columns(
            is_named=~pl.col("landmark_rank").is_in(unnamed_ranks),
            is_suggested=True,
            stay_minutes=15,
        )
    )
    return BenchmarkCity("Town", photos, extract_trip_stops(photos, 8), landmarks)


def make_walk_planner(*args, **kwargs):
    """Fit a planner to `make_city(*args, **kwargs)`."""
    city = make_city(*args, **kwargs)
    return fit_walk_planner(city.photos, city.stops, city.landmarks)


def make_random_coordinates(count, width_m=3000, seed=0):
    return np.random.default_rng(seed).uniform(0, width_m, (count, 2)) @ [1, 1j]


def write_trip_benchmark(directory, trips, code="Town"):
    """Write the CSV files of a benchmark city whose POIs lie on a meridian, 111 m apart."""
    poi_ids = sorted({poi_id for trip in trips for poi_id in trip})
    poi_lines = ["poiID,poiCat,poiLon,poiLat"]
    poi_lines += [f"{poi_id},Park,5,{45 + poi_id / 1000}" for poi_id in poi_ids]
    trip_lines = ["userID,trajID,poiID,startTime,endTime,#photo"]
    for trip_id, trip in enumerate(trips):
        for position, poi_id in enumerate(trip):
            start_time = position * STOP_INTERVAL_SECONDS
            trip_lines.append(f"user{trip_id},{trip_id},{poi_id},{start_time},{start_time + 120},2")
    for prefix, lines in {"poi": poi_lines, "traj": trip_lines}.items():
        (directory / f"{prefix}-{code}.csv").write_text("\n".join(lines), encoding="utf-8")
