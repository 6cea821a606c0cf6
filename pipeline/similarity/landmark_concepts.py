"""Concept vectors of landmarks, which are comparable across destinations, and their index."""

from collections import defaultdict
from math import sqrt

import polars as pl

from pipeline.core.destination_info import DestinationInfo
from pipeline.similarity.concept_mentions import find_concept_mentions
from pipeline.similarity.config import (
    ConceptMatchingConfig,
    SimilarityConfig,
)
from pipeline.tags.vocabulary import MIN_PHOTOGRAPHERS_PER_TAG
from pipeline.text.lexicon import CONNECTOR_WORDS
from pipeline.text.normalization import normalize_text

LANDMARK_CONCEPTS_SCHEMA = pl.Schema(
    {
        "landmark_rank": pl.UInt32(),
        "concept": pl.String(),
        "weight": pl.Float64(),  # One landmark's weights have a norm of at most 1.
    }
)


def extract_landmark_concepts(
    landmarks: pl.DataFrame,
    destination: DestinationInfo,
    config: SimilarityConfig = SimilarityConfig(),
) -> pl.DataFrame:
    """Derive concept weights from the `name` and `tags` columns of `landmarks`.

    Return rows of `LANDMARK_CONCEPTS_SCHEMA`, sorted by landmark and descending weight. A landmark
    may have no rows.
    """
    if landmarks.is_empty():
        return pl.DataFrame(schema=LANDMARK_CONCEPTS_SCHEMA)
    rows = []
    for rank, counts in sorted(_count_concepts(landmarks, destination, config).items()):
        sorted_counts = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
        top_counts = sorted_counts[: config.landmark_concepts.max_concepts]
        total = config.landmark_concepts.pseudocount + sum(count for _, count in top_counts)
        rows += [(rank, concept, sqrt(count / total)) for concept, count in top_counts]
    return pl.DataFrame(rows, LANDMARK_CONCEPTS_SCHEMA, orient="row")


def _count_concepts(
    landmarks: pl.DataFrame, destination: DestinationInfo, config: SimilarityConfig
) -> dict[int, dict[str, float]]:
    """Return the weighted photographer count of each concept, by landmark rank."""
    tags = landmarks["tags"].explode(empty_as_null=False, keep_nulls=False).struct.unnest()
    ranks = landmarks["landmark_rank"].to_numpy().repeat(landmarks["tags"].list.len()).tolist()
    keys, labels = tags["key"].to_list(), tags["label"].to_list()
    photographer_counts = tags["photographer_count"].to_list()
    mentions = [
        mention
        for mention in find_concept_mentions(keys, labels, destination, config.concept_matching)
        if photographer_counts[mention.tag_index] >= MIN_PHOTOGRAPHERS_PER_TAG
    ]
    place_types = _infer_place_types(landmarks, destination, config.concept_matching)
    # A partial mention counts only if an exact mention or the landmark's name confirms it.
    confirmed_concepts = place_types.items() | {
        (ranks[tag_index], concept) for tag_index, concept, is_exact in mentions if is_exact
    }
    counts: dict[int, dict[str, float]] = defaultdict(dict)
    for tag_index, concept, is_exact in mentions:
        rank, count = ranks[tag_index], photographer_counts[tag_index]
        if (rank, concept) not in confirmed_concepts:
            continue
        if not is_exact:
            count *= config.landmark_concepts.partial_mention_weight
        if place_types.get(rank) == concept:
            count *= config.landmark_concepts.place_type_weight
        counts[rank][concept] = max(counts[rank].get(concept, 0), count)
    return counts


def _infer_place_types(
    landmarks: pl.DataFrame, destination: DestinationInfo, config: ConceptMatchingConfig
) -> dict[int, str]:
    """Return the head concept of each landmark's name, by rank.

    It is the last concept ("Castle Street Bridge"), or the first if the name has a connector word
    ("Bridge of Kings").
    """
    ranks, names = landmarks["landmark_rank"].to_list(), landmarks["name"].to_list()
    keys = [normalize_text(name) for name in names]
    place_types: dict[int, str] = {}
    for index, concept, _ in find_concept_mentions(keys, names, destination, config):
        words = map(normalize_text, names[index].split())
        if ranks[index] not in place_types or CONNECTOR_WORDS.isdisjoint(words):
            place_types[ranks[index]] = concept
    return place_types
