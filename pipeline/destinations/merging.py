"""Merging of cell clusters: first those with the same name, then minor groups into larger ones.

A group is identified by its `root`, the index of one of its clusters. A merge edge is a row of
`root, parent, parent_weight`.
"""

import numpy as np
import polars as pl

from pipeline.core.arrays import IntArray, find_roots
from pipeline.core.geo import to_cartesian
from pipeline.core.spatial_index import find_pairs_on_sphere
from pipeline.destinations.config import ClusterMergingConfig, DestinationConfig
from pipeline.destinations.name_candidates import ClusterNameSource
from pipeline.destinations.town_matching import RELATIVE_DISTANCE, select_top_rows

IS_TOWN = pl.col("name_source") == ClusterNameSource.TOWN.value
IS_NAMED_BY_TERM = pl.col("name_source") == ClusterNameSource.TERM.value
IS_UNNAMED = pl.col("name_source") == ClusterNameSource.NEAREST_TOWN.value
EDGE_COLUMNS = ("root", "parent", "parent_weight")


def merge_clusters(
    clusters: pl.DataFrame,
    nearby_towns: pl.DataFrame,
    term_counts: pl.DataFrame,
    config: DestinationConfig,
) -> IntArray:
    """Return the index of the root cluster of the destination of each of `clusters`.

    `clusters` is the result of `name_clusters`, sorted by descending weight.
    """
    roots = _group_by_name(clusters, config.merging)
    clusters = clusters.with_columns(root=roots).with_columns(
        pl.col("weight").sum().over("root"),
        is_name_used=pl.col("term_count").max().over("root") > 0,
    )
    groups = clusters.filter(pl.col("cluster_index") == pl.col("root"))
    edges = pl.concat(
        [
            _link_suburbs(groups, nearby_towns, config),
            _link_unnamed_groups(groups, config.merging),
            _link_minor_neighbors(clusters, term_counts, config.merging),
        ]
    )
    edges = select_top_rows(edges, "parent_weight", "parent", group_column="root")
    parents = np.arange(len(roots))
    parents[edges["root"]] = edges["parent"]
    return find_roots(parents)[roots]


def _group_by_name(clusters: pl.DataFrame, config: ClusterMergingConfig) -> IntArray:
    """Group the clusters of a town at any distance, and those of any other name within a radius."""
    town_based_name = pl.format("{} {}", "name_source", "town_index")
    name = pl.when(IS_NAMED_BY_TERM).then("key").otherwise(town_based_name)
    clusters = clusters.select("cluster_index", "name_source", "key", "lat", "lon", name=name)
    clusters = _resolve_town_terms(clusters, config)
    first_with_name = pl.min("cluster_index").over("name")
    parents = clusters.select(first_with_name).to_series().to_numpy(writable=True)
    homonyms = clusters.filter(~IS_TOWN, pl.col("name").is_duplicated())
    candidates = homonyms.select("lat", "lon", parent="cluster_index", parent_name="name")
    edges = (
        _join_within_radius(homonyms, candidates, config.same_name_radius_m)
        .filter(pl.col("name") == pl.col("parent_name"))
        .group_by("cluster_index")
        .agg(pl.min("parent"))
    )
    parents[edges["cluster_index"]] = edges["parent"]
    return find_roots(parents)


def _resolve_town_terms(clusters: pl.DataFrame, config: ClusterMergingConfig) -> pl.DataFrame:
    """Assign a cluster to a town whose name it uses, such as a distant summit tagged "zermatt"."""
    towns = clusters.filter(IS_TOWN).select("lat", "lon", town_key="key", town_name="name")
    resolved = (
        _join_within_radius(clusters.filter(IS_NAMED_BY_TERM), towns, config.same_name_radius_m)
        .filter(pl.col("key") == pl.col("town_key"))
        .group_by("cluster_index")
        .agg(name=pl.min("town_name"), name_source=pl.lit(ClusterNameSource.TOWN.value))
    )
    return clusters.update(resolved, on="cluster_index")


def _link_suburbs(
    groups: pl.DataFrame, nearby_towns: pl.DataFrame, config: DestinationConfig
) -> pl.DataFrame:
    """Link each group to the larger cities whose outskirts contain it, unless it is independent."""
    merging = config.merging
    weight, parent_weight = pl.col("weight"), pl.col("parent_weight")
    is_in_large_town = (pl.col("population") >= merging.min_independent_population) & (
        pl.col("distance_m") < pl.col("core_radius_m")
    )
    is_beyond_fringe = RELATIVE_DISTANCE.ge(config.towns.fringe_radii)
    is_well_known = is_beyond_fringe & (pl.col("name_count") >= merging.min_independent_name_count)
    is_popular = weight >= merging.min_independent_weight_ratio * parent_weight
    cities = nearby_towns.select(
        "cluster_index", "relative_distance", city_index="town_index", city_population="population"
    )
    return (
        groups.filter(pl.col("term_count") < merging.min_own_name_share * pl.col("sample_size"))
        .join(cities, on="cluster_index")
        .join(_select_town_parents(groups), left_on="city_index", right_on="town_index")
        .filter(
            pl.col("population") < pl.col("city_population"),
            weight < parent_weight,
            ~(is_in_large_town & (is_well_known | is_popular)),
        )
        .select(EDGE_COLUMNS)
    )


def _link_unnamed_groups(groups: pl.DataFrame, config: ClusterMergingConfig) -> pl.DataFrame:
    """Link a group such as "Near Bar Harbor" to its town, if that is a nearby destination."""
    unnamed = groups.filter(IS_UNNAMED, pl.col("distance_m") <= config.neighbor_radius_m)
    return unnamed.join(_select_town_parents(groups), on="town_index").select(EDGE_COLUMNS)


def _select_town_parents(groups: pl.DataFrame) -> pl.DataFrame:
    return groups.filter(IS_TOWN).select("town_index", parent="root", parent_weight="weight")


def _link_minor_neighbors(
    clusters: pl.DataFrame, term_counts: pl.DataFrame, config: ClusterMergingConfig
) -> pl.DataFrame:
    """Link a village or rural group to a neighbour that it mentions or that is much larger."""
    children = clusters.filter(~IS_TOWN | (pl.col("population") < config.max_village_population))
    parents = clusters.filter(~IS_UNNAMED).select(
        "lat",
        "lon",
        parent="root",
        parent_weight="weight",
        parent_key=pl.when(IS_NAMED_BY_TERM).then("key"),
    )
    mentions = term_counts.select("cluster_index", parent_key="key", mention_count="term_count")
    weight, parent_weight = pl.col("weight"), pl.col("parent_weight")
    mentions_parent = pl.col("mention_count") >= config.min_mention_ratio * pl.col("term_count")
    # Both are named by terms, as a landmark and the national park around it are.
    is_landmark_in_park = IS_NAMED_BY_TERM & pl.col("parent_key").is_not_null()
    is_minor = (weight < config.max_minor_weight_ratio * parent_weight) & (
        ~pl.col("is_name_used") | is_landmark_in_park
    )
    return (
        _join_within_radius(children, parents, config.neighbor_radius_m)
        .filter(weight < parent_weight)
        .join(mentions, on=["cluster_index", "parent_key"], how="left")
        .filter(mentions_parent | is_minor | IS_UNNAMED)
        .select(EDGE_COLUMNS)
    )


def _join_within_radius(left: pl.DataFrame, right: pl.DataFrame, radius_m: float) -> pl.DataFrame:
    """Join each row of `left` to the rows of `right` whose `lat, lon` is within `radius_m`."""
    left_points, right_points = (
        to_cartesian(table["lat"].to_numpy(), table["lon"].to_numpy()) for table in (left, right)
    )
    left_indices, right_indices, _ = find_pairs_on_sphere(left_points, right_points, radius_m)
    return left[left_indices].hstack(right.drop("lat", "lon")[right_indices])
