"""Grouping of photos into named destinations. See docs/methods/destinations.md."""

lazy from pipeline.destinations.assembly import describe_groups, group_clusters
lazy from pipeline.destinations.cell_clusters import cluster_cells
lazy from pipeline.destinations.term_counts import count_cluster_terms

__all__ = ["cluster_cells", "count_cluster_terms", "describe_groups", "group_clusters"]
