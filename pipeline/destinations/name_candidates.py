"""The provisional name of each cell cluster, before clusters are merged."""

from enum import StrEnum

import polars as pl

from pipeline.destinations.cluster_evidence import ClusterEvidence
from pipeline.destinations.config import DestinationConfig, DestinationNamingConfig
from pipeline.destinations.name_extraction import select_proper_names
from pipeline.destinations.town_matching import (
    IS_IN_CORE,
    PROMINENCE,
    RELATIVE_DISTANCE,
    match_towns_by_location,
    match_towns_by_mentions,
)


class ClusterNameSource(StrEnum):
    """The origin of a cell cluster's name."""

    TOWN = "town"
    """The cluster is part of a gazetteer town."""
    TERM = "term"
    """The photographers use a proper name that is not a nearby town's."""
    NEAREST_TOWN = "nearest_town"
    """The cluster has no name, and is described relative to the nearest town."""


CLUSTER_NAME_SCHEMA = pl.Schema(
    {
        "cluster_index": pl.Int64,
        "name_source": pl.String,  # a `ClusterNameSource`
        "town_index": pl.Int64,  # the matched town, or else the nearest one
        "population": pl.Int64,  # of that town, as are the next three columns
        "name_count": pl.UInt32,
        "core_radius_m": pl.Float64,
        "distance_m": pl.Float64,
        "key": pl.String,  # the term that selected the name; null if location alone did
        "term_count": pl.UInt32,  # 0 if `key` is null
    }
)


def name_clusters(
    clusters: pl.DataFrame, evidence: ClusterEvidence, config: DestinationConfig
) -> pl.DataFrame:
    """Add the columns of `CLUSTER_NAME_SCHEMA` to `clusters`.

    The tables of `evidence` have a `cluster_index`. In order of priority, a name is a proper name
    among the terms, a mentioned town, the town that contains the cluster, or the nearest town.
    """
    term_counts, nearby_towns, mentions = evidence
    nearest_towns = nearby_towns.filter("is_nearest")
    location_matches = match_towns_by_location(nearby_towns, config.towns)
    mention_matches = match_towns_by_mentions(mentions, location_matches, config.towns)
    urban_clusters = _find_urban_clusters(nearby_towns, config)
    proper_names = select_proper_names(
        term_counts.join(urban_clusters, on="cluster_index", how="anti")
        .join(mentions, on=["cluster_index", "key"], how="anti")
        .join(nearest_towns["cluster_index", "region"], on="cluster_index"),
        config.naming,
    )

    terms = _filter_dominant_terms(proper_names, mention_matches, location_matches, config.naming)
    mentioned_towns = _drop_districts(mention_matches, location_matches)
    enclosing_towns = location_matches.filter(RELATIVE_DISTANCE.le(config.towns.outskirts_radii))
    no_term = {"key": pl.lit(None), "term_count": pl.lit(0)}
    candidates_by_priority = [
        (ClusterNameSource.TERM, terms.join(nearest_towns, on="cluster_index")),
        (ClusterNameSource.TOWN, mentioned_towns),
        (ClusterNameSource.TOWN, enclosing_towns.with_columns(**no_term)),
        (ClusterNameSource.NEAREST_TOWN, nearest_towns.with_columns(**no_term)),
    ]
    names = pl.concat(
        candidates.with_columns(name_source=pl.lit(source.value))
        .select(CLUSTER_NAME_SCHEMA.names())
        .cast(CLUSTER_NAME_SCHEMA)
        for source, candidates in candidates_by_priority
    ).filter(pl.col("cluster_index").is_first_distinct())
    return clusters.join(names, on="cluster_index").sort("cluster_index")


def _find_urban_clusters(nearby_towns: pl.DataFrame, config: DestinationConfig) -> pl.DataFrame:
    """Find the clusters in a town's core or a city's fringe, whose top term names a landmark."""
    population = pl.col("population")
    is_in_town = IS_IN_CORE & (population >= config.naming.min_urban_population)
    is_in_fringe = RELATIVE_DISTANCE.lt(config.towns.fringe_radii)
    is_city = population >= config.towns.min_city_population
    return nearby_towns.filter(is_in_town | (is_in_fringe & is_city))


def _filter_dominant_terms(
    proper_names: pl.DataFrame,
    mention_matches: pl.DataFrame,
    location_matches: pl.DataFrame,
    config: DestinationNamingConfig,
) -> pl.DataFrame:
    """Keep the `proper_names` that are frequent enough to take priority over a town."""
    term_count = pl.col("term_count")
    town_counts = mention_matches.select("cluster_index", town_term_count="term_count")
    is_outside_villages = (~IS_IN_CORE).fill_null(True)
    is_majority_term = term_count >= config.min_village_term_share * pl.col("sample_size")
    return (
        proper_names.join(town_counts, on="cluster_index", how="left")
        .join(
            location_matches["cluster_index", "relative_distance"], on="cluster_index", how="left"
        )
        .filter(
            term_count >= config.min_term_to_town_ratio * pl.col("town_term_count").fill_null(0),
            is_outside_villages | is_majority_term,
        )
    )


def _drop_districts(mention_matches: pl.DataFrame, location_matches: pl.DataFrame) -> pl.DataFrame:
    """Drop the matches in the core of a more prominent town that is a destination in any case."""
    matches_without_mention = location_matches.join(mention_matches, on="cluster_index", how="anti")
    matched_towns = pl.concat(
        [mention_matches["town_index"], matches_without_mention["town_index"]]
    )
    cities = location_matches.filter(
        IS_IN_CORE, pl.col("town_index").is_in(matched_towns.implode())
    ).select("cluster_index", city_prominence=PROMINENCE)
    return mention_matches.join(cities, on="cluster_index", how="left").filter(
        PROMINENCE.ge(pl.col("city_prominence").fill_null(0))
    )
