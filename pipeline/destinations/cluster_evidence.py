"""The evidence for a cell cluster's name, which depends on no other cluster."""

from typing import NamedTuple

import polars as pl

from pipeline.destinations.config import TownMatchingConfig
from pipeline.destinations.town_matching import find_nearby_towns, find_town_mentions


class ClusterEvidence(NamedTuple):
    """Tables with a `cell_cluster` column. An unchanged cluster's rows can be reused."""

    term_counts: pl.DataFrame
    """`TERM_COUNT_SCHEMA`."""
    nearby_towns: pl.DataFrame
    """The result of `find_nearby_towns`."""
    town_mentions: pl.DataFrame
    """The result of `find_town_mentions`."""


def collect_evidence(term_counts: pl.DataFrame, config: TownMatchingConfig) -> ClusterEvidence:
    """Look up the centres and terms of the clusters of `term_counts` in the gazetteer."""
    centres = term_counts["cell_cluster", "lat", "lon"].unique("cell_cluster")
    nearby_towns = find_nearby_towns(centres, config)
    cell_clusters = centres["cell_cluster"].gather(nearby_towns["cluster_index"])
    return ClusterEvidence(
        term_counts,
        nearby_towns.drop("cluster_index").with_columns(cell_clusters),
        find_town_mentions(term_counts.drop_nulls("key"), config),
    )
