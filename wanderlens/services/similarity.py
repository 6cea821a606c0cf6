"""Similarity queries that rank vectors per request."""

from collections.abc import Collection
from dataclasses import dataclass

from pipeline.similarity import ranking
from pipeline.similarity.config import SimilarityQueryConfig
from pipeline.similarity.ranking import ConceptWeights, SparseWeights
from pipeline.text.concepts import load_concepts_by_key
from wanderlens.store import tag_pages
from wanderlens.store.database import Connection, Row
from wanderlens.store.similarity import queries
from wanderlens.store.similarity.comparison import load_landmark_index, load_similarities
from wanderlens.store.similarity.queries import SimilarDestination


@dataclass(frozen=True)
class WeightedTag:
    key: str
    label: str
    weight: float
    has_page: bool
    """Whether the tag's page lists each destination that the tag is shown for."""


@dataclass(frozen=True)
class DestinationComparison:
    """A `PairExplanation` with its tag ids resolved."""

    score: float
    is_comparable: bool
    """False if either destination has an empty vector, for which a score is undefined."""
    shared: list[WeightedTag]
    first_distinctive: list[WeightedTag]
    second_distinctive: list[WeightedTag]


@dataclass(frozen=True)
class SimilarLandmark:
    id: int
    name: str
    destination_slug: str
    destination_name: str
    country: str | None
    score: float
    shared_tags: list[str]


def compare_destination_pair(
    db: Connection,
    first_slug: str,
    second_slug: str,
    system: str,
    limit: int = 20,
    config: SimilarityQueryConfig = SimilarityQueryConfig(),
) -> DestinationComparison:
    """Score two destinations in `system`, with up to `limit` shared and distinctive tags."""
    similarities = load_similarities(db, system)
    vectors, indices = similarities.vectors.get(system), similarities.index_by_slug
    if vectors is None or not {first_slug, second_slug} <= indices.keys():
        return DestinationComparison(0, False, [], [], [])
    first, second = (vectors.get_scaled_row(indices[slug]) for slug in (first_slug, second_slug))
    explanation = ranking.explain_pair(first, second, limit, config)

    def resolve_tags(tags: SparseWeights, *slugs: str) -> list[WeightedTag]:
        rows = zip(vectors.vocabulary[tags.ids].rows(), tags.weights.tolist(), strict=True)
        return [
            WeightedTag(key, label, weight, system == "E" or _has_tag_page(db, key, set(slugs)))
            for (key, label), weight in rows
        ]

    return DestinationComparison(
        explanation.score,
        is_comparable=bool(len(first.tag_ids) and len(second.tag_ids)),
        shared=resolve_tags(explanation.shared, first_slug, second_slug),
        first_distinctive=resolve_tags(explanation.first_distinctive, first_slug),
        second_distinctive=resolve_tags(explanation.second_distinctive, second_slug),
    )


def find_similar_landmarks(
    db: Connection,
    landmark_id: int,
    limit: int = 5,
    config: SimilarityQueryConfig = SimilarityQueryConfig(),
) -> list[SimilarLandmark]:
    """Return up to `limit` landmarks similar to `landmark_id`, one per other destination."""
    index = load_landmark_index(db)
    query = index.compute_mean_weights([landmark_id])
    candidate_ids = ranking.retrieve_landmark_ids(query, index.postings, config)
    results_by_slug: dict[str, SimilarLandmark] = {}
    for candidate_id, name, slug, destination_name, country in queries.list_landmark_candidates(
        db, candidate_ids, landmark_id, config.rescored_landmark_count
    ):
        match = ranking.match_concept_weights(query, index.get_concept_weights(candidate_id))
        if slug in results_by_slug or match.score < config.min_landmark_score:
            continue
        results_by_slug[slug] = SimilarLandmark(
            candidate_id, name, slug, destination_name, country, *match
        )
        if len(results_by_slug) == limit:
            break
    return sorted(results_by_slug.values(), key=lambda landmark: -landmark.score)


def find_destinations_by_concepts(
    db: Connection,
    query: ConceptWeights,
    limit: int = 5,
    exclude: Collection[str] = (),
    config: SimilarityQueryConfig = SimilarityQueryConfig(),
) -> list[SimilarDestination]:
    """Return the `limit` destinations most similar to `query`, except the slugs in `exclude`."""
    similarities = load_similarities(db, "E")
    postings = similarities.concept_postings
    matches = ranking.rank_destinations(query, postings, limit + len(exclude), config)
    destinations = (
        queries.describe_similar_destination(similarities, index, *match)
        for index, match in matches.items()
    )
    return [destination for destination in destinations if destination.slug not in exclude][:limit]


def find_related_tags(
    db: Connection, key: str, limit: int, config: SimilarityQueryConfig = SimilarityQueryConfig()
) -> list[Row]:
    """Return `key` and `label` of up to `limit` tags that co-occur with the tag `key`."""
    rows = queries.list_cooccurring_tags(
        db,
        key,
        config.related_tag_landmark_count,
        config.min_cooccurrence_count,
        limit * config.related_tag_oversampling,
    )
    rows_by_key = {row["key"]: row for row in rows}
    related_keys = ranking.filter_related_tags(key, list(rows_by_key))
    return [rows_by_key[related_key] for related_key in related_keys[:limit]]


def _has_tag_page(db: Connection, key: str, slugs: set[str]) -> bool:
    concept = load_concepts_by_key().get(key)
    counts = tag_pages.count_photographers_by_destination(db, key, concept, slugs, limit=0)
    return counts.keys() == slugs
