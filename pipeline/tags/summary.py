"""The tag stage: each landmark's top tags, topics and gallery (Chen et al. 2014, §4.4)."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from pipeline.core.arrays import (
    BoolArray,
    IntArray,
    compute_index_within_group,
    group_into_lists,
    to_int_array,
)
from pipeline.core.overrides import LandmarkOverrides
from pipeline.tags.config import TagConfig
from pipeline.tags.photo_selection import PhotoRanker
from pipeline.tags.scoring import TagUsage, mark_fragments, score_tags, select_top_tags
from pipeline.tags.topics import TagOccurrences, compute_edge_weights, find_seeds
from pipeline.tags.vocabulary import Tags, is_public_tag
from pipeline.text.phrase_parser import parse_phrase

_TAG_FIELDS = {"key": pl.String, "label": pl.String}
_SCORED_TAG = pl.Struct({**_TAG_FIELDS, "photographer_count": pl.UInt32, "score": pl.Float64})
_TOPIC = pl.Struct(
    {
        **_TAG_FIELDS,
        "subtopics": pl.List(pl.Struct(_TAG_FIELDS)),
        "photo_indices": pl.List(pl.UInt32),
    }
)
TAG_SUMMARY_SCHEMA = pl.Schema(
    {
        "tags": pl.List(_SCORED_TAG),  # pinned tags, then by score
        "topics": pl.List(_TOPIC),
        "gallery": pl.List(pl.UInt32),  # photo indices, best first
    }
)


@dataclass(frozen=True)
class LandmarkTags:
    """The tag statistics of a destination's landmarks, which naming and summaries both read."""

    usage: TagUsage
    scores: pl.DataFrame
    """`TAG_SCORE_SCHEMA`."""
    top_tags: pl.DataFrame
    """`TOP_TAG_SCHEMA`."""


@dataclass(frozen=True)
class TagSummary:
    """The tags, topics and photos that represent a destination and its landmarks."""

    landmarks: pl.DataFrame
    """`TAG_SUMMARY_SCHEMA`, one row per landmark in rank order."""
    gallery: list[int]
    """The indices of the photos that represent the destination."""


def rank_landmark_tags(
    photos: pl.DataFrame,
    tags: Tags,
    landmarks: pl.DataFrame,
    overrides: Mapping[int, LandmarkOverrides],
    config: TagConfig = TagConfig(),
) -> LandmarkTags:
    """Score the `tags` at each of `landmarks` and select the top ones.

    `photos` needs a `landmark_rank` column, and `overrides` is keyed by landmark rank.
    """
    usage = TagUsage.from_photos(photos, tags)
    photo_counts = to_int_array(landmarks["photo_count"])
    scores = score_tags(usage, tags, photo_counts, overrides, config.idf_smoothing)
    photographer_counts = to_int_array(landmarks["photographer_count"])
    top_tags = select_top_tags(scores, tags, photographer_counts, overrides, config)
    return LandmarkTags(usage, scores, top_tags)


def summarize_tags(
    photos: pl.DataFrame,
    tags: Tags,
    landmark_tags: LandmarkTags,
    proper_names: Sequence[str | None],
    config: TagConfig = TagConfig(),
) -> TagSummary:
    """Cluster each landmark's top tags into topics, and select its photos.

    `proper_names` has one entry per landmark, None if it is unnamed. Topics that only repeat
    a landmark's name are merged.
    """
    landmark_count = len(proper_names)
    if not landmark_count:
        return TagSummary(TAG_SUMMARY_SCHEMA.to_frame(), [])
    top_tags = landmark_tags.top_tags
    occurrences = TagOccurrences.from_usage(landmark_tags.usage, top_tags)
    ranker = PhotoRanker(photos, tags.titles.is_descriptive, occurrences)
    gallery_photos = ranker.select_landmark_galleries(config.gallery_size)
    scored_tags = top_tags[["key", "label", "photographer_count", "score"]].to_struct()
    columns = {
        "tags": group_into_lists(
            scored_tags, to_int_array(top_tags["landmark_rank"]), landmark_count
        ),
        "topics": _list_topics(top_tags, occurrences, proper_names, ranker, config),
        "gallery": group_into_lists(
            pl.Series(gallery_photos, dtype=pl.UInt32),
            ranker.landmark_ranks[gallery_photos],
            landmark_count,
        ),
    }
    gallery = ranker.select_destination_gallery(gallery_photos, config.gallery_size)
    return TagSummary(pl.DataFrame(columns, TAG_SUMMARY_SCHEMA), gallery)


def build_tag_cloud(tags: Tags, size: int) -> pl.DataFrame:
    """Return `key, label, photo_count, photographer_count` of the `size` most used `tags`."""
    public = tags.vocabulary.filter(is_public_tag())
    public = public.sort("photographer_count", "photo_count", descending=True, maintain_order=True)
    # Twice `size` leaves enough tags after fragments are removed.
    top = public[["key", "label", "photo_count", "photographer_count"]][: 2 * size]
    counts = to_int_array(top["photographer_count"])
    is_fragment = mark_fragments(np.zeros_like(counts), top["key"], top["label"], counts)
    return top[np.flatnonzero(~is_fragment)[:size]]


def _list_topics(
    top_tags: pl.DataFrame,
    occurrences: TagOccurrences,
    proper_names: Sequence[str | None],
    ranker: PhotoRanker,
    config: TagConfig,
) -> pl.Series:
    """Return a list of `_TOPIC` structs per landmark."""
    ranks, tag_ranks = to_int_array(top_tags["landmark_rank"]), to_int_array(top_tags["tag_rank"])
    counts, labels = to_int_array(top_tags["photographer_count"]), top_tags[["key", "label"]]
    weights = compute_edge_weights(occurrences, tag_ranks, config)
    seed_ranks = find_seeds(weights, tag_ranks, config.tau)
    is_seed, seed_nodes = tag_ranks == seed_ranks, np.arange(len(ranks)) - tag_ranks + seed_ranks
    node_roots = seed_nodes
    if config.merge_name_variants:
        node_roots = _merge_name_seeds(top_tags, is_seed, proper_names)[seed_nodes]
    roots = node_roots[np.sort(np.unique(node_roots, return_index=True)[1])]
    roots = roots[compute_index_within_group(ranks[roots]) < config.max_topics]

    # Topics are indexed by descending photographer count, as `select_topic_photos` requires.
    root_topics = np.argsort(np.argsort(-counts[roots], kind="stable"))
    topic_by_root = np.full(len(ranks), -1)
    topic_by_root[roots] = root_topics
    node_topics = topic_by_root[node_roots]
    members = np.flatnonzero((node_topics >= 0) & ~is_seed)
    members = members[compute_index_within_group(node_topics[members]) < config.max_subtopics]
    photo_indices, photo_topics = ranker.select_topic_photos(node_topics, config.photos_per_topic)
    contents = {
        "subtopics": group_into_lists(
            labels[members].to_struct(), node_topics[members], len(roots)
        ),
        "photo_indices": group_into_lists(
            pl.Series(photo_indices, dtype=pl.UInt32), photo_topics, len(roots)
        ),
    }
    topics = labels[roots].hstack(pl.DataFrame(contents)[root_topics])
    return group_into_lists(topics.to_struct(), ranks[roots], len(proper_names))


def _merge_name_seeds(
    top_tags: pl.DataFrame, is_seed: BoolArray, proper_names: Sequence[str | None]
) -> IntArray:
    """Map each node to itself, except that seeds within a landmark's name map to the most used.

    Each photographer uses one variant of a name, so "basilica" and "Basilique de Fourvière" do
    not co-occur and Algorithm 2 leaves them in separate topics.
    """
    seeds, counts = np.flatnonzero(is_seed), to_int_array(top_tags["photographer_count"])
    ranks, labels = (top_tags[name][seeds].to_list() for name in ("landmark_rank", "label"))
    name_seeds = defaultdict(list)
    for node, rank, label in zip(seeds.tolist(), ranks, labels, strict=True):
        name = proper_names[rank]
        if name and parse_phrase(label).signature <= parse_phrase(name).signature:
            name_seeds[rank].append(node)
    roots = np.arange(len(top_tags))
    for nodes in name_seeds.values():
        roots[nodes] = max(nodes, key=counts.__getitem__)
    return roots
