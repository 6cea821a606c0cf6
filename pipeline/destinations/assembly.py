"""Assembly of destinations from cell clusters and their term counts."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from pipeline.core.destination_info import DestinationInfo
from pipeline.core.photo_schema import MIN_PHOTOGRAPHERS_PUBLIC
from pipeline.destinations.cluster_evidence import ClusterEvidence
from pipeline.destinations.config import DestinationConfig, DestinationNamingConfig
from pipeline.destinations.merging import IS_TOWN, merge_clusters
from pipeline.destinations.name_candidates import ClusterNameSource, name_clusters
from pipeline.destinations.name_extraction import (
    TermUsage,
    expand_to_full_name,
    find_compound_aliases,
)
from pipeline.gazetteer.cache import read_rows
from pipeline.gazetteer.lookup import load_town
from pipeline.text.normalization import normalize_text
from pipeline.text.phrase_parser import capitalize_name

ROOT_COLUMNS = "town_index", "distance_m", "name_source", "key", "lat", "lon", "sample_size"


def group_clusters(
    cells: pl.DataFrame, evidence: ClusterEvidence, config: DestinationConfig = DestinationConfig()
) -> pl.DataFrame:
    """Name and merge cell clusters, and return a row per destination, by descending weight.

    `cells` is the non-empty result of `cluster_cells`, and `evidence` covers every cluster. A
    weight is the sum of the cells' photographer counts. A group is omitted unless one of its
    clusters has `MIN_PHOTOGRAPHERS_PUBLIC` photographers, as a landmark requires. The columns are
    the sorted `cells`, their `cell_clusters`, the `geonameid` of a town, and `root`: the
    `ROOT_COLUMNS` of the cluster that names the group.
    """
    centres = evidence.term_counts["cell_cluster", "lat", "lon", "sample_size"].filter(
        pl.col("cell_cluster").is_first_distinct()
    )
    clusters = (
        cells.group_by("cell_cluster")
        .agg(weight=pl.col("photographer_count").cast(pl.Int64).sum())
        .join(centres, on="cell_cluster")
        .sort("weight", "cell_cluster", descending=True)
        .with_columns(cluster_index=pl.int_range(pl.len()))
    )
    indices = clusters["cell_cluster", "cluster_index"]
    evidence = evidence._replace(term_counts=evidence.term_counts.drop_nulls("key"))
    evidence = ClusterEvidence(*(table.join(indices, on="cell_cluster") for table in evidence))
    clusters = name_clusters(clusters, evidence, config)
    roots = merge_clusters(clusters, evidence.nearby_towns, evidence.term_counts, config)
    cluster_roots = clusters.select("cell_cluster", "sample_size", root=roots)
    cluster_roots = cluster_roots.filter(
        pl.max("sample_size").over("root") >= MIN_PHOTOGRAPHERS_PUBLIC
    ).drop("sample_size")

    groups = (
        cells.join(cluster_roots, on="cell_cluster")
        .group_by("root")
        .agg(
            cells=pl.col("cell").cast(pl.Int64).sort(),
            cell_clusters=pl.col("cell_cluster").unique(),
            total_weight=pl.sum("photographer_count"),
        )
        .join(clusters, left_on="root", right_on="cluster_index")
        .sort("total_weight", "cell_cluster", descending=True)
    )
    geonameids = read_rows("places", groups["town_index"], "geonameid").to_series()
    return groups.select(
        "cells",
        "cell_clusters",
        geonameid=pl.when(IS_TOWN).then(geonameids),
        root=pl.struct(ROOT_COLUMNS),
    )


def describe_groups(
    groups: pl.DataFrame,
    term_counts: pl.DataFrame,
    config: DestinationNamingConfig = DestinationNamingConfig(),
) -> list[DestinationInfo]:
    """Return the metadata of any rows `groups` of `group_clusters`, from their `term_counts`."""
    clusters = groups.select(cell_cluster="cell_clusters").with_row_index("root")
    term_counts = term_counts.join(clusters.explode("cell_cluster"), on="cell_cluster")
    terms_by_root = _aggregate_terms(term_counts.drop_nulls("key"))
    return [
        _describe_destination(root, terms_by_root[index], config)
        for index, root in enumerate(groups["root"].to_list())
    ]


def _aggregate_terms(term_counts: pl.DataFrame) -> defaultdict[int, dict[str, TermUsage]]:
    """Sum `term_counts` by root and key, keeping the label that is most often capitalized."""
    totals = (
        term_counts.sort("capitalized_count", "term_count", "label", descending=True)
        .group_by("root", "key")
        .agg(pl.sum("term_count"), pl.first("label"))
    )
    terms_by_root: defaultdict[int, dict[str, TermUsage]] = defaultdict(dict)
    for root, key, term_count, label in totals.rows():
        terms_by_root[root][key] = TermUsage(term_count, label)
    return terms_by_root


def _describe_destination(
    root: Mapping[str, Any], terms: Mapping[str, TermUsage], config: DestinationNamingConfig
) -> DestinationInfo:
    """Derive a destination's metadata from the row of its `root` cluster and from its `terms`."""
    town, distance_m = load_town(root["town_index"]), root["distance_m"]
    is_town = root["name_source"] == ClusterNameSource.TOWN
    if is_town:
        info = replace(town, name=_choose_town_name(town, root["key"], terms, config))
    else:
        if root["name_source"] == ClusterNameSource.TERM:
            name = expand_to_full_name(root["key"], terms, config)
            aliases = frozenset([root["key"], normalize_text(name)])
        else:
            name = f"{'Near' if distance_m <= config.max_near_distance_m else 'Beyond'} {town.name}"
            aliases = frozenset()
        info = replace(town, name=name, aliases=aliases, population=None, geonameid=None)
    if distance_m > config.max_context_distance_m:
        info = DestinationInfo(info.name, info.lat, info.lon, aliases=info.aliases)
    is_centre_public = root["sample_size"] >= MIN_PHOTOGRAPHERS_PUBLIC
    if is_centre_public and (not is_town or distance_m > config.max_centre_offset_m):
        lat, lon = (round(root[axis], config.centre_decimals) for axis in ("lat", "lon"))
        info = replace(info, lat=lat, lon=lon, is_centre_from_photos=True)
    return replace(info, aliases=info.aliases | find_compound_aliases(terms, info))


def _choose_town_name(
    town: DestinationInfo,
    key: str | None,
    terms: Mapping[str, TermUsage],
    config: DestinationNamingConfig,
) -> str:
    """Prefer the photographers' name or spacing: Ephesus for Selçuk, Machu Picchu as two words."""
    if key is None or (town.population or 0) >= config.max_renamed_population:
        return town.name
    term_count, label = terms[key]
    primary_key = normalize_text(town.name)
    if key == primary_key:
        is_preferred = " " in label and town.name.isalpha()
    else:
        # Terms below the privacy threshold are not counted, so assume the threshold itself.
        primary = terms.get(primary_key, TermUsage(MIN_PHOTOGRAPHERS_PUBLIC, town.name))
        is_preferred = term_count >= config.min_alias_ratio * primary.term_count
    return capitalize_name(label) if is_preferred else town.name
