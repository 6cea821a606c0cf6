"""Matching of cell clusters to gazetteer towns, by location and by the photographers' terms.

A town is modelled as a circle, its core. `relative_distance` is a distance in core radii.
"""

import polars as pl

from pipeline.core.geo import compute_distance_m
from pipeline.destinations.config import TownMatchingConfig
from pipeline.gazetteer import look_up_place_names
from pipeline.gazetteer.radius_search import (
    add_town_attributes,
    find_nearest_towns,
    find_towns_within,
)

RELATIVE_DISTANCE = pl.col("relative_distance")
IS_IN_CORE = RELATIVE_DISTANCE < 1
PROMINENCE = pl.col("prominence")


def select_top_rows(
    candidates: pl.DataFrame, *scores: pl.Expr | str, group_column: str = "cluster_index"
) -> pl.DataFrame:
    """Select the row with the highest `scores` per `group_column`. The last must break all ties."""
    ranked = candidates.sort(*scores, descending=True)
    return ranked.filter(pl.col(group_column).is_first_distinct())


def find_nearby_towns(clusters: pl.DataFrame, config: TownMatchingConfig) -> pl.DataFrame:
    """Find the nearest town to each of `clusters`, and the towns whose outskirts contain it.

    The columns are cluster_index, town_index, distance_m, is_nearest and the town's attributes.
    """
    lat, lon = clusters["lat"].to_numpy(), clusters["lon"].to_numpy()
    towns = find_nearest_towns(lat, lon, config.town_search_radius_m)
    cities = find_towns_within(lat, lon, config.city_search_radius_m, config.min_city_population)
    matches = (
        pl.concat([towns, cities])
        .rename({"query_index": "cluster_index"})
        .unique(["cluster_index", "town_index"])
        .sort("distance_m", "town_index")
    )
    population = pl.col("population").clip(config.min_population)
    nearest_population = population.first().over("cluster_index")
    is_same_country = pl.col("country") == pl.first("country").over("cluster_index")
    surrounds_enclave = nearest_population <= config.max_enclave_population_ratio * population
    return (
        _add_town_model(matches, config)
        .with_columns(is_nearest=pl.col("cluster_index").is_first_distinct())
        .filter(
            pl.col("is_nearest") | RELATIVE_DISTANCE.le(config.outskirts_radii),
            is_same_country | surrounds_enclave,
        )
    )


def match_towns_by_location(nearby_towns: pl.DataFrame, config: TownMatchingConfig) -> pl.DataFrame:
    """Select the one of `nearby_towns` with the highest distance-weighted prominence per cluster.

    Outside every core, select the town with the lowest relative distance.
    """
    is_in_metropolis_fringe = RELATIVE_DISTANCE.lt(config.fringe_radii) & (
        pl.col("population") >= config.min_metropolis_population
    )
    min_weight = pl.when(is_in_metropolis_fringe).then(config.metropolis_fringe_weight).otherwise(0)
    influence = PROMINENCE * pl.max_horizontal(1 - RELATIVE_DISTANCE, min_weight)
    scores = (influence, -RELATIVE_DISTANCE, "town_index")
    # A town whose own centre matches a more prominent town is a district, and is excluded.
    top = select_top_rows(nearby_towns, *scores).select("cluster_index", top_prominence=PROMINENCE)
    districts = nearby_towns.join(top, on="cluster_index").filter(
        RELATIVE_DISTANCE.lt(config.centre_radii), PROMINENCE.lt(pl.col("top_prominence"))
    )
    return select_top_rows(nearby_towns.join(districts, on="town_index", how="anti"), *scores)


def find_town_mentions(term_counts: pl.DataFrame, config: TownMatchingConfig) -> pl.DataFrame:
    """Return the rows of `term_counts` that name a nearby town, with that town's attributes."""
    places = look_up_place_names(term_counts["key"].unique())
    country_keys = places.filter(kind="country")["key"].implode()
    # "mexico" refers to the country, although it is also an alternate name of Mexico City.
    towns = places.filter(pl.col("exact") | ~pl.col("key").is_in(country_keys), kind="town")
    mentions = term_counts.join(
        towns.select("key", town_index=pl.col("place").cast(pl.Int64), to_lat="lat", to_lon="lon"),
        on="key",
    )
    distances_m = compute_distance_m(*mentions["lat", "lon", "to_lat", "to_lon"].to_numpy().T)
    mentions = mentions.with_columns(distance_m=distances_m)
    mentions = mentions.filter(distances_m <= config.city_search_radius_m)
    max_distance_m = config.outskirts_radii * pl.col("core_radius_m") + config.name_margin_m
    return _add_town_model(mentions, config).filter(pl.col("distance_m") <= max_distance_m)


def match_towns_by_mentions(
    mentions: pl.DataFrame, location_matches: pl.DataFrame, config: TownMatchingConfig
) -> pl.DataFrame:
    """Select the most frequent of each cluster's town `mentions`, if it is frequent enough.

    A district is discounted if `location_matches` puts the cluster in the core of a city.
    """
    cities = location_matches.filter(
        IS_IN_CORE, pl.col("population") >= config.min_city_population
    ).select("cluster_index", city_prominence=PROMINENCE)
    is_district = PROMINENCE.lt(pl.col("city_prominence"))
    score = pl.col("term_count") * pl.when(is_district).then(config.district_discount).otherwise(1)
    candidates = mentions.filter(
        pl.col("term_count") >= config.min_name_share * pl.col("sample_size")
    ).join(cities, on="cluster_index", how="left")
    # Of one town's equally frequent names, the shortest is the least likely to be a formal title.
    scores = score, PROMINENCE, "town_index", -pl.col("key").str.len_chars().cast(pl.Int64), "key"
    return select_top_rows(candidates, *scores).drop("city_prominence")


def _add_town_model(matches: pl.DataFrame, config: TownMatchingConfig) -> pl.DataFrame:
    """Add the gazetteer's attributes, core_radius_m, relative_distance and prominence."""
    population = pl.col("population").clip(config.min_population)
    core_radius_m = config.core_radius_scale_m * population.cbrt()
    # A town known abroad has many names: Venice has 66, and its larger mainland district has 10.
    name_count = (pl.col("name_count") + config.name_pseudocount).cast(pl.Float64)
    return add_town_attributes(matches).with_columns(
        core_radius_m=core_radius_m,
        relative_distance=pl.col("distance_m") / core_radius_m,
        prominence=population * name_count**2,
    )
