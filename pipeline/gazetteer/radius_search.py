"""Batched searches for the towns around coordinates."""

import numpy as np
import polars as pl

from pipeline.core.arrays import FloatArray
from pipeline.core.geo import METRES_PER_DEGREE, to_cartesian
from pipeline.core.spatial_index import find_pairs_on_sphere
from pipeline.gazetteer.cache import load_column, read_rows
from pipeline.gazetteer.lookup import count_towns

RADIUS_GROWTH_FACTOR = 3
LATITUDE_TOLERANCE_DEGREES = 1e-6
TOWN_MATCH_SCHEMA = pl.Schema(
    {
        "query_index": pl.Int64,
        "town_index": pl.Int64,  # a row of the gazetteer's `places` table
        "distance_m": pl.Float64,
    }
)


def find_towns_within(
    lat: FloatArray, lon: FloatArray, radius_m: float, min_population: int = 0
) -> pl.DataFrame:
    """Find the towns of at least `min_population` within `radius_m` of each (`lat`, `lon`)."""
    town_lat, town_lon = (load_column("places", axis)[: count_towns()] for axis in ("lat", "lon"))
    # Converting all 235,000 towns to points would take longer than a small build's searches.
    margin = radius_m / METRES_PER_DEGREE + LATITUDE_TOLERANCE_DEGREES
    south, north = np.min(lat, initial=90.0) - margin, np.max(lat, initial=-90.0) + margin
    town_indices = np.flatnonzero((town_lat >= south) & (town_lat <= north))
    town_indices = town_indices[load_column("places", "population")[town_indices] >= min_population]
    town_points = to_cartesian(town_lat[town_indices], town_lon[town_indices])
    query_indices, point_indices, distances_m = find_pairs_on_sphere(
        to_cartesian(lat, lon), town_points, radius_m
    )
    columns = [query_indices, town_indices[point_indices], distances_m]
    return pl.DataFrame(columns, TOWN_MATCH_SCHEMA, orient="col")


def find_nearest_towns(lat: FloatArray, lon: FloatArray, radius_m: float) -> pl.DataFrame:
    """Apply `find_towns_within`, growing `radius_m` for each query until it has a match."""
    matches = find_towns_within(lat, lon, radius_m)
    unmatched = np.setdiff1d(np.arange(len(lat)), matches["query_index"])
    if not len(unmatched):
        return matches
    distant = find_nearest_towns(lat[unmatched], lon[unmatched], radius_m * RADIUS_GROWTH_FACTOR)
    return pl.concat([matches, distant.with_columns(query_index=unmatched[distant["query_index"]])])


def add_town_attributes(towns: pl.DataFrame) -> pl.DataFrame:
    """Add the population, name_count, region and country of each `town_index` in `towns`."""
    columns = ("population", "name_count", "region", "country")
    return towns.hstack(read_rows("places", towns["town_index"], *columns))
