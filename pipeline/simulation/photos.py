"""The coordinates and timestamps of photos, with realistic geotag and clock errors."""

import numpy as np
import polars as pl
from numpy.random import Generator

from pipeline.core.time_units import SECONDS_PER_DAY, SECONDS_PER_HOUR
from pipeline.simulation.config import PhotoConfig
from pipeline.simulation.sampling import repeat_rows, shift_coordinates

# Levels of Flickr's accuracy scale.
STREET_ACCURACY = 16
CITY_ACCURACY = 11


def generate_photos(
    rng: Generator,
    stops: pl.DataFrame,
    photographers: pl.DataFrame,
    destinations: pl.DataFrame,
    sights: pl.DataFrame,
    config: PhotoConfig,
) -> pl.DataFrame:
    """Generate at least one photo per row of `stops`, with its stop and photographer columns."""
    activity = photographers["activity"].to_numpy()[stops["photographer_index"]]
    photos = repeat_rows(stops, 1 + rng.poisson(1.1 * activity))
    photos = photos.hstack(photographers.drop("preferences")[photos["photographer_index"]])
    photo_count = photos.height

    # This is a fraction of the dwell time, or of the preceding leg for a photo taken en route.
    fractions = rng.random(photo_count)
    travel_hours = photos["travel_hours"].to_numpy()
    is_en_route = (rng.random(photo_count) < config.en_route_share) & (travel_hours > 0)
    offset_hours = fractions * np.where(is_en_route, -travel_hours, photos["dwell_hours"])
    hours = photos["arrival_hour"].to_numpy() + offset_hours

    sight_coordinates = sights.select("lat", "lon").to_numpy()
    current = sight_coordinates[photos["sight"]]
    to_previous = (sight_coordinates[photos["previous_sight"]] - current + 180) % 360 - 180
    lat, lon = (current + to_previous * (fractions * is_en_route)[:, None]).T
    sight_std_m = sights["radius"].to_numpy()[photos["sight"]] / 2
    position_std_m = np.where(is_en_route, config.en_route_std_m, sight_std_m)
    errors_m = rng.normal(0, np.hypot(position_std_m, photos["gps_error_m"]), (2, photo_count))
    lat, lon = shift_coordinates(lat, lon, *errors_m)

    is_default, has_no_clock = pl.col("uses_default_geotag"), pl.col("has_no_clock")
    centres = destinations.select("lat", "lon")[photos["destination"]]
    seconds = pl.when(has_no_clock).then(0).otherwise((hours * SECONDS_PER_HOUR).astype(np.int64))
    return photos.with_columns(
        sight=pl.when(pl.Series(~is_en_route)).then("sight").cast(pl.UInt32),
        album_sight=pl.first("sight").over("trip_index"),
        lat=pl.when(is_default).then(centres["lat"]).otherwise(lat.round(6)),
        lon=pl.when(is_default).then(centres["lon"]).otherwise(lon.round(6)),
        accuracy=pl.when(is_default).then(CITY_ACCURACY).otherwise(STREET_ACCURACY).cast(pl.Int8),
        taken=pl.col("day") * SECONDS_PER_DAY + seconds,
        has_time=~has_no_clock,
        views=rng.lognormal(4, 1.4, photo_count).astype(np.int64),
    )
