"""Merging of clusters that depict one subject, based on the terms of their photos.

For a term in a cluster:

- concentration is the cluster's share of all photographers who use the term;
- affinity is the term's photographer count in the cluster times its concentration;
- the home cluster is the one in which the term has the highest photographer count.
"""

from dataclasses import dataclass

import numpy as np

from pipeline.core.arrays import BoolArray, FloatArray, IntArray, count_distinct_per_group
from pipeline.datafield.basins import NOISE
from pipeline.landmarks.config import MergeConfig
from pipeline.landmarks.term_occurrences import TermOccurrences


@dataclass(frozen=True)
class ClusterTermStatistics:
    """Parallel arrays with one row per cluster and term that several of its photographers use."""

    cluster_count: int
    clusters: IntArray
    counts: IntArray
    """Photographers who use the term in the cluster."""
    total_counts: IntArray
    """Photographers who use the term in the destination."""
    shares: FloatArray
    """`counts` as a share of the cluster's photographers."""
    affinities: FloatArray
    home_rows: IntArray
    """The row of the same term in its home cluster."""

    @property
    def home_clusters(self) -> IntArray:
        return self.clusters[self.home_rows]

    def compute_cluster_maxima(self, row_values: FloatArray | IntArray) -> FloatArray:
        """Return each cluster's maximum of `row_values`, or 0 if it has no row."""
        maxima = np.zeros(self.cluster_count)
        np.maximum.at(maxima, self.clusters, row_values)
        return maxima


def compute_distinctiveness(
    labels: IntArray, cluster_count: int, terms: TermOccurrences
) -> FloatArray:
    """Return each cluster's highest affinity among the terms that no other cluster uses more."""
    stats = _compute_statistics(labels, cluster_count, terms)
    is_home = stats.counts == stats.counts[stats.home_rows]
    return stats.compute_cluster_maxima(stats.affinities * is_home)


def merge_sides(
    peaks: FloatArray, labels: IntArray, terms: TermOccurrences, sigma_m: float, config: MergeConfig
) -> IntArray:
    """Merge the clusters around one large subject, and return the new photo labels.

    A cluster merges into the home cluster of one of its main terms if the term is concentrated in
    the two, unless it has a more frequent name of its own, as each of two adjacent palaces does.
    """
    stats = _compute_statistics(labels, len(peaks), terms)
    best_affinities = stats.compute_cluster_maxima(stats.affinities)
    is_frequent = stats.shares >= config.main_term_ratio
    is_main = is_frequent | (
        stats.affinities >= config.main_term_ratio * best_affinities[stats.clusters]
    )
    is_own_name = is_frequent & (
        stats.counts >= config.min_exclusive_concentration * stats.total_counts
    )
    own_name_counts = stats.compute_cluster_maxima(stats.counts * is_own_name)
    pair_counts = stats.counts + stats.counts[stats.home_rows]
    is_eligible = (
        is_main
        & is_main[stats.home_rows]
        & (best_affinities[stats.home_clusters] >= best_affinities[stats.clusters])
        & (pair_counts >= config.min_pair_concentration * stats.total_counts)
        & (stats.counts >= own_name_counts[stats.clusters])
    )
    max_distance_m = config.side_distance_m + config.distance_margin_sigmas * sigma_m
    return _merge_into_home_clusters(peaks, labels, stats, is_eligible, max_distance_m)


def _compute_statistics(
    labels: IntArray, cluster_count: int, terms: TermOccurrences
) -> ClusterTermStatistics:
    clusters, term_indices, counts = terms.count_shared_terms(labels)
    # Labels are shifted by 1 because NOISE is negative.
    cluster_sizes = count_distinct_per_group(labels + 1, terms.photographer_by_photo)[clusters + 1]
    total_counts = terms.photographer_count_by_term[term_indices]
    _, dense_terms = np.unique(term_indices, return_inverse=True)
    return ClusterTermStatistics(
        cluster_count=cluster_count,
        clusters=clusters,
        counts=counts,
        total_counts=total_counts,
        shares=counts / cluster_sizes,
        affinities=counts**2 / total_counts,
        home_rows=_argmax_per_key(term_indices, counts)[dense_terms],
    )


def _merge_into_home_clusters(
    peaks: FloatArray,
    labels: IntArray,
    stats: ClusterTermStatistics,
    is_eligible: BoolArray,
    max_distance_m: float,
) -> IntArray:
    """Relabel each cluster as the home cluster of its eligible term with the highest affinity."""
    clusters, home_clusters = stats.clusters, stats.home_clusters
    distances_m = np.linalg.norm(peaks[clusters] - peaks[home_clusters], axis=1)
    rows = np.flatnonzero(
        is_eligible & (home_clusters != clusters) & (distances_m <= max_distance_m)
    )
    best_rows = rows[_argmax_per_key(clusters[rows], stats.affinities[rows])]
    identity = np.arange(len(peaks))
    targets = identity.copy()
    targets[clusters[best_rows]] = home_clusters[best_rows]
    # Two clusters that target each other merge into the one with the lower index.
    targets = np.where(targets[targets] == identity, np.minimum(targets, identity), targets)
    # Merges are not transitive, because clusters would chain along a street.
    targets = np.where(targets[targets] == targets, targets, identity)
    return np.asarray(np.append(targets, NOISE)[labels])


def _argmax_per_key(keys: IntArray, values: FloatArray | IntArray) -> IntArray:
    """Return, for each distinct key in sorted order, the first row with its maximum value."""
    order = np.argsort(-values, kind="stable")
    return order[np.unique(keys[order], return_index=True)[1]]
