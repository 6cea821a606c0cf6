"""Query-time ranking over vectors: pair explanations, concept search and related tags."""

from collections.abc import Mapping, Sequence
from math import hypot
from typing import NamedTuple

import numpy as np

from pipeline.core.arrays import FloatArray, IntArray
from pipeline.similarity.config import SimilarityQueryConfig
from pipeline.similarity.neighbors import MAX_SHARED_TAGS
from pipeline.similarity.vectors import SCORE_DECIMALS, ScaledVector, scale_odds, select_top_indices
from pipeline.text.concepts import load_concepts_by_key, load_minor_concepts
from pipeline.text.lexicon import COMMON_WORDS
from pipeline.text.normalization import normalize_text

type ConceptWeights = Mapping[str, float]


class SparseWeights(NamedTuple):
    """Weights of tags, landmarks or destinations, by id."""

    ids: IntArray
    weights: FloatArray


class PairExplanation(NamedTuple):
    """A pair's score and its reasons, by descending weight."""

    score: float
    shared: SparseWeights
    """Each weight is that tag's contribution to `score`."""
    first_distinctive: SparseWeights
    """Tags that weigh far more in the first destination than in the second, and are not shared."""
    second_distinctive: SparseWeights


class ConceptMatch(NamedTuple):
    score: float
    shared_concepts: list[str]
    """By descending contribution to `score`."""


def explain_pair(
    first: ScaledVector, second: ScaledVector, limit: int, config: SimilarityQueryConfig
) -> PairExplanation:
    """Score two vectors, and select up to `limit` shared tags and distinctive tags of each."""
    tag_ids = np.union1d(first.tag_ids, second.tag_ids)
    first_weights, first_reasons = _densify_vector(first, tag_ids)
    second_weights, second_reasons = _densify_vector(second, tag_ids)

    def select_top_tags(weights: FloatArray) -> SparseWeights:
        indices = select_top_indices(weights, limit)
        return SparseWeights(tag_ids[indices], weights[indices])

    cosine = float(first_weights @ second_weights)
    score = float(scale_odds(cosine, first.odds_factor * second.odds_factor))
    shared = select_top_tags(first_reasons * second_reasons * score / (cosine or 1))
    is_shared = np.isin(tag_ids, shared.ids)

    def select_distinctive_tags(weights: FloatArray, other_weights: FloatArray) -> SparseWeights:
        excess = weights - config.distinctive_weight_ratio * other_weights
        is_prominent = weights >= config.min_distinctive_share * weights.max(initial=0)
        return select_top_tags(excess * is_prominent * ~is_shared)

    return PairExplanation(
        score=round(score, SCORE_DECIMALS),
        shared=shared,
        first_distinctive=select_distinctive_tags(first_reasons, second_weights),
        second_distinctive=select_distinctive_tags(second_reasons, first_weights),
    )


def retrieve_landmark_ids(
    query: ConceptWeights, postings: Mapping[str, SparseWeights], config: SimilarityQueryConfig
) -> list[int]:
    """Return the ids in `postings` that best match `query`, by descending approximate score."""
    postings = _select_postings(query, postings)
    landmark_ids, contributions = _compute_contributions(query, postings, config)
    top_indices = select_top_indices(contributions.sum(axis=0), config.retrieved_landmark_count)
    return [int(landmark_id) for landmark_id in landmark_ids[top_indices]]


def match_concept_weights(query: ConceptWeights, candidate: ConceptWeights) -> ConceptMatch:
    """Return the dot product of `query` and `candidate`, with the concepts behind it."""
    contributions = {
        concept: weight * query.get(concept, 0) for concept, weight in candidate.items()
    }
    return ConceptMatch(sum(contributions.values()), _select_top_concepts(contributions))


def rank_destinations(
    query: ConceptWeights,
    postings: Mapping[str, SparseWeights],
    limit: int,
    config: SimilarityQueryConfig,
) -> dict[int, ConceptMatch]:
    """Return the `limit` ids in `postings` most similar to `query`, by descending cosine."""
    postings = _select_postings(query, postings)
    destination_ids, contributions = _compute_contributions(query, postings, config)
    scores = contributions.sum(axis=0) / (hypot(*query.values()) or 1)
    return {
        int(destination_ids[index]): ConceptMatch(
            float(scores[index]),
            _select_top_concepts(dict(zip(postings, contributions[:, index], strict=True))),
        )
        for index in select_top_indices(scores * (scores >= config.min_destination_score), limit)
    }


def filter_related_tags(query_key: str, candidate_keys: Sequence[str]) -> list[str]:
    """Remove common words and synonyms of `query_key` from `candidate_keys`, keeping their order.

    Keep one key per concept: the English one if it is a candidate, or else the first.
    """
    concepts_by_key = load_concepts_by_key()
    key_by_concept: dict[str, str] = {}
    for key in candidate_keys:
        concept = concepts_by_key.get(key, key)
        is_major_concept = key in concepts_by_key and concept not in load_minor_concepts()
        if key in COMMON_WORDS and not is_major_concept:
            continue
        if concept not in key_by_concept or key == normalize_text(concept):
            key_by_concept[concept] = key
    key_by_concept.pop(concepts_by_key.get(query_key, query_key), None)
    return list(key_by_concept.values())


def _densify_vector(vector: ScaledVector, sorted_tag_ids: IntArray) -> FloatArray:
    """Return two rows over `sorted_tag_ids`: all weights of `vector`, and those of its reasons."""
    rows = np.zeros((2, len(sorted_tag_ids)))
    columns = sorted_tag_ids.searchsorted(vector.tag_ids)
    rows[:, columns] = vector.weights, vector.weights * vector.is_reason
    return rows


def _select_postings(
    query: ConceptWeights, postings: Mapping[str, SparseWeights]
) -> dict[str, SparseWeights]:
    return {concept: postings[concept] for concept in sorted(query) if concept in postings}


def _compute_contributions(
    query: ConceptWeights, postings: Mapping[str, SparseWeights], config: SimilarityQueryConfig
) -> tuple[IntArray, FloatArray]:
    """Return the ids in `postings` and a concepts × ids matrix of score contributions.

    Omit ids whose score comes mainly from minor concepts.
    """
    if not postings:
        return np.empty(0, np.int64), np.empty((0, 0))
    ids = np.unique(np.concatenate([posting.ids for posting in postings.values()]))
    contributions = np.zeros((len(postings), len(ids)))
    for row, (concept, posting) in zip(contributions, postings.items(), strict=True):
        row[ids.searchsorted(posting.ids)] = posting.weights * query[concept]
    is_minor = [concept in load_minor_concepts() for concept in postings]
    max_minor_scores = config.max_minor_concept_share * contributions.sum(axis=0)
    is_accepted = contributions[is_minor].sum(axis=0) < max_minor_scores
    return ids[is_accepted], contributions[:, is_accepted]


def _select_top_concepts(contributions: ConceptWeights) -> list[str]:
    concepts = sorted(contributions, key=lambda concept: -contributions[concept])
    return [concept for concept in concepts[:MAX_SHARED_TAGS] if contributions[concept] > 0]
