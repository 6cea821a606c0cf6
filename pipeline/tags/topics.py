"""Clustering of a landmark's top tags into topics (Chen et al. 2014, Algorithm 2).

A node of the graph is a row of the top tags. By default co-occurrence counts photographers, not
photos, because one batch-tagged album would otherwise form a clique.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from pipeline.core.arrays import FloatArray, IntArray, UInt32Array, to_int_array
from pipeline.core.overrides import LandmarkOverrides
from pipeline.tags.config import TagConfig
from pipeline.tags.scoring import MAX_TAGS_PER_LANDMARK, TagUsage, select_top_tags
from pipeline.tags.vocabulary import MIN_PHOTOGRAPHERS_PER_TAG, Tags


@dataclass(frozen=True)
class TopicGraph:
    """The tag graph of one landmark."""

    nodes: pl.DataFrame
    """`key, label, photographer_count, score, topic` (the key of its seed), best first."""
    edges: pl.DataFrame
    """`source, target` (tag keys), `weight`, and `kept` (whether the weight is at least τ)."""


@dataclass(frozen=True)
class TagOccurrences:
    """The uses of top tags. The first three arrays have one entry per use."""

    photo_indices: UInt32Array
    node_indices: IntArray
    tag_ranks: IntArray
    run_starts: IntArray
    """The index of each photographer's first use of each node."""

    @classmethod
    def from_usage(cls, usage: TagUsage, top_tags: pl.DataFrame) -> Self:
        """Restrict `usage` to `top_tags`."""
        run_nodes, run_lengths = usage.find_pair_rows(top_tags)[usage.run_pairs], usage.run_lengths
        is_top_tag = run_nodes >= 0
        photo_indices = usage.use_photos[np.repeat(is_top_tag, run_lengths)]
        run_lengths = run_lengths[is_top_tag]
        node_indices = np.repeat(run_nodes[is_top_tag], run_lengths)
        tag_ranks = to_int_array(top_tags["tag_rank"])[node_indices]
        return cls(photo_indices, node_indices, tag_ranks, np.cumsum(run_lengths) - run_lengths)


def compute_edge_weights(
    occurrences: TagOccurrences, tag_ranks: IntArray, config: TagConfig
) -> FloatArray:
    """Return the edge weights from each node (row) to each tag rank of its landmark (column).

    A weight is the share of the target's photographers who put both tags on one photo, or with
    `config.count_edges_by_photos` the share of its photos that have both. `tag_ranks` holds each
    node's rank within its landmark.
    """
    photo_indices, run_starts = occurrences.photo_indices, occurrences.run_starts
    min_count = MIN_PHOTOGRAPHERS_PER_TAG
    if config.count_edges_by_photos:
        run_starts, min_count = np.arange(len(photo_indices)), 1
    photo_masks = np.bincount(photo_indices, 1 << occurrences.tag_ranks).astype(np.uint32)
    masks = np.bitwise_or.reduceat(photo_masks[photo_indices], run_starts)
    nodes = occurrences.node_indices[run_starts]
    counts = np.zeros((len(tag_ranks), MAX_TAGS_PER_LANDMARK), np.int64)
    while len(nodes):  # Count and clear the lowest set bit of every mask.
        remaining = masks & (masks - 1)
        lowest_bits = np.bitwise_count((masks ^ remaining) - 1)
        np.add.at(counts.ravel(), nodes * MAX_TAGS_PER_LANDMARK + lowest_bits, 1)
        nodes, masks = nodes.compress(remaining > 0), remaining.compress(remaining > 0)

    diagonal = np.arange(len(tag_ranks)), tag_ranks
    node_counts = counts[diagonal]
    counts[diagonal] = 0
    sources, target_ranks = np.nonzero(counts >= min_count)
    targets = sources - tag_ranks[sources] + target_ranks
    weights = np.zeros(counts.shape)
    weights[sources, target_ranks] = counts[sources, target_ranks] / node_counts[targets]
    return weights


def find_seeds(weights: FloatArray, tag_ranks: IntArray, tau: float) -> IntArray:
    """Return, per node, the rank of the best tag that reaches it by `weights` of at least `tau`."""
    successor_masks = ((weights >= tau) @ (1 << np.arange(MAX_TAGS_PER_LANDMARK))).tolist()
    seeds = [0] * len(tag_ranks)
    visited = 0
    for node, seed in enumerate(tag_ranks.tolist()):
        if seed == 0:  # the first node of the next landmark
            visited = 0
        frontier = (1 << seed) & ~visited
        while frontier:
            rank = frontier.bit_length() - 1
            visited |= 1 << rank
            seeds[node - seed + rank] = seed
            frontier = (frontier | successor_masks[node - seed + rank]) & ~visited
    return np.array(seeds, dtype=np.int64)


def build_landmark_topic_graph(
    photos: pl.DataFrame,
    tags: Tags,
    scores: pl.DataFrame,
    rank: int,
    overrides: LandmarkOverrides,
    config: TagConfig = TagConfig(),
) -> TopicGraph:
    """Build the graph from which the topics of the landmark at `rank` are derived."""
    photographer_count = photos.filter(landmark_rank=rank)["photographer_index"].n_unique()
    counts, scores = np.full(rank + 1, photographer_count), scores.filter(landmark_rank=rank)
    top_tags = select_top_tags(scores, tags, counts, {rank: overrides}, config)
    keys, tag_ranks = top_tags["key"], to_int_array(top_tags["tag_rank"])
    occurrences = TagOccurrences.from_usage(TagUsage.from_photos(photos, tags), top_tags)
    weights = compute_edge_weights(occurrences, tag_ranks, config)
    topics = keys.gather(find_seeds(weights, tag_ranks, config.tau))
    sources, targets = np.nonzero(weights)
    edges = {"source": keys[sources], "target": keys[targets], "weight": weights[sources, targets]}
    return TopicGraph(
        top_tags.select("key", "label", "photographer_count", "score", topic=topics),
        pl.DataFrame(edges).with_columns(kept=pl.col("weight") >= config.tau),
    )
