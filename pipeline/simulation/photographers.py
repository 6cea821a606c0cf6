"""Simulated photographers: their preferences and behaviour, and the dates of their trips."""

import numpy as np
import polars as pl
from numpy.random import Generator

from pipeline.core.arrays import FloatArray
from pipeline.simulation.catalog import INTERESTS
from pipeline.simulation.config import PhotographerConfig
from pipeline.simulation.sampling import repeat_rows, sample_per_row


def generate_photographers(
    rng: Generator,
    count: int,
    first_id: int,
    destinations: pl.DataFrame,
    config: PhotographerConfig,
) -> pl.DataFrame:
    """Generate `count` photographers, numbered from `first_id`. A resident has a `home`."""
    interests = list(INTERESTS.categories)
    preferences = 0.9 * rng.dirichlet([0.4] * len(interests), count) + 0.1 / len(interests)
    homes = rng.choice(destinations.height, count, p=destinations["share"].to_numpy())
    is_resident = pl.Series(rng.random(count) < config.resident_share)
    return pl.DataFrame(height=count).with_columns(
        photographer=pl.format("traveller{}", pl.int_range(first_id, first_id + count)),
        home=pl.when(is_resident).then(homes).cast(pl.UInt32),
        preferences=pl.DataFrame(preferences, schema=interests, orient="row").to_struct(),
        activity=rng.lognormal(0, 0.7, count),
        gps_error_m=rng.lognormal(np.log(8), 0.7, count),
        camera=rng.integers(1_000, size=count),
        **{behaviour: rng.random(count) < share for behaviour, share in config.behaviour_shares},
    )


def get_preference_matrix(photographers: pl.DataFrame) -> FloatArray:
    """Return the preferences of `photographers`, with one column per interest."""
    return photographers["preferences"].struct.unnest().to_numpy()


def schedule_trips(
    rng: Generator,
    photographers: pl.DataFrame,
    destinations: pl.DataFrame,
    sights: pl.DataFrame,
    config: PhotographerConfig,
) -> pl.DataFrame:
    """Return `photographer_index, destination, day` (since 1970) for each one-day trip.

    A non-resident's days in a destination are consecutive and seasonal. A resident's are uniform.
    """
    is_resident = photographers["home"].is_not_null().to_numpy()
    base_counts = np.ceil(rng.lognormal(0.3, 0.9, photographers.height)).astype(int)
    homes = photographers.select("home").with_row_index("photographer_index")
    trips = repeat_rows(homes, base_counts + 3 * is_resident)
    trip_count = trips.height

    candidate_shape = (trip_count, config.destination_candidate_count)
    candidates = rng.choice(
        destinations.height, candidate_shape, p=destinations["share"].to_numpy()
    )
    affinities = np.einsum(
        "tci,ti->tc",
        _compute_interest_profiles(sights, destinations.height)[candidates],
        get_preference_matrix(photographers)[trips["photographer_index"]],
    )
    relocates = pl.Series(rng.random(trip_count) < config.relocation_probability)
    visited = (
        pl.when(pl.col("photographer_index").is_first_distinct() | relocates)
        .then(sample_per_row(rng, candidates, np.log(affinities)))
        .forward_fill()
    )
    trips = trips.with_columns(destination=pl.coalesce("home", visited).cast(pl.UInt32))

    peak_days = destinations["peak_month"].to_numpy()[trips["destination"]] * 30.4 - 15
    seasonal_days = rng.normal(peak_days, config.season_std_days).astype(int) % 365
    years = rng.integers(*config.year_range, trip_count)
    year_start = pl.date(pl.lit(years), 1, 1).cast(pl.Int64)
    visit_day = pl.first("arrival_day") + pl.int_range(pl.len())
    resident_day = year_start + pl.Series(rng.integers(365, size=trip_count))
    return trips.with_columns(arrival_day=year_start + pl.Series(seasonal_days)).select(
        "photographer_index",
        "destination",
        day=pl.when(pl.col("home").is_null())
        .then(visit_day.over("photographer_index", "destination"))
        .otherwise(resident_day),
    )


def _compute_interest_profiles(sights: pl.DataFrame, destination_count: int) -> FloatArray:
    """Return each interest's share of the sight popularity of each destination."""
    profiles = np.zeros((destination_count, len(INTERESTS.categories)))
    indices = sights.select("destination", pl.col("interest").to_physical()).to_numpy()
    np.add.at(profiles, tuple(indices.T), sights["popularity"].to_numpy())
    return profiles / profiles.sum(axis=1, keepdims=True)
