"""The gazetteer's districts and villages, as references for landmarks with no named neighbour."""

import numpy as np
import polars as pl

from pipeline.core.arrays import FloatArray
from pipeline.core.destination_info import DestinationInfo
from pipeline.gazetteer.cache import read_rows
from pipeline.gazetteer.radius_search import find_towns_within
from pipeline.naming.config import LocalityConfig
from pipeline.text.normalization import normalize_column, normalize_text


def find_localities(
    landmark_xy: FloatArray, destination: DestinationInfo, config: LocalityConfig
) -> list[tuple[str | None, complex]]:
    """Return the locality that best locates each of `landmark_xy`, and its east + north × i.

    The name None and the coordinates 0 denote the centre of `destination`.
    """
    projection = destination.projection
    lat, lon = projection.to_degrees(landmark_xy)
    towns = find_towns_within(lat, lon, config.max_distance_m)
    towns = towns.hstack(
        read_rows("places", towns["town_index"], "name", "lat", "lon", "population")
    )
    # A village or a national park has no centre to speak of, and that of a metropolis is arbitrary.
    population = destination.population or 0
    is_town = population >= config.min_town_population
    has_centre = is_town and population < config.min_metropolis_population
    centre_distances_m = np.linalg.norm(landmark_xy, axis=1)[towns["query_index"]]
    prominence = (pl.col("population") / config.min_population).clip(
        1
    ) ** config.population_exponent
    own_names = [normalize_text(destination.name), *destination.aliases] if is_town else []
    best = (
        towns.with_columns(cost=pl.col("distance_m") / prominence)
        .filter(
            pl.col("cost") < (pl.Series(centre_distances_m) if has_centre else np.inf),
            ~normalize_column(pl.col("name")).is_in(own_names),
            ~pl.col("name").str.contains("[0-9]"),  # a postal district: "Lyon 07"
        )
        .sort("cost", "town_index")
        .unique("query_index", keep="first")
    )
    localities: list[tuple[str | None, complex]] = [(None, 0j)] * len(landmark_xy)
    points = projection.to_metres(best["lat"], best["lon"]) @ [1, 1j]
    for index, name, point in zip(best["query_index"], best["name"], points.tolist(), strict=True):
        localities[index] = name, point
    return localities
