"""Read queries on similar destinations, landmarks and tags."""

from collections.abc import Iterable
from dataclasses import dataclass

from pipeline.similarity.compare import Similarities
from pipeline.similarity.neighbors import NEIGHBOR_COUNT
from wanderlens.store.database import Connection, Row, encode_list_parameter
from wanderlens.store.similarity.comparison import load_landmark_index, load_similarities


@dataclass(frozen=True)
class SimilarDestination:
    slug: str
    name: str
    country: str | None
    score: float
    shared_tags: list[str]
    """Labels, by descending contribution to `score`."""


def list_similar_destinations(
    db: Connection, slug: str, system: str, abroad: bool = False, limit: int = NEIGHBOR_COUNT
) -> list[SimilarDestination]:
    """Return the neighbors of `slug` by descending score; with `abroad`, only in other countries.

    `limit` is capped at `NEIGHBOR_COUNT`.
    """
    similarities = load_similarities(db, system)
    return [
        describe_similar_destination(similarities, index, score, shared_tags)
        for index, score, shared_tags, _ in similarities.list_neighbors(system, slug, abroad)[
            :limit
        ]
    ]


def describe_similar_destination(
    similarities: Similarities, index: int, score: float, shared_tags: list[str]
) -> SimilarDestination:
    """Add the slug, name and country of the destination `index` to a match."""
    row = similarities.destinations.row(index, named=True)
    return SimilarDestination(row["slug"], row["name"], row["country"], score, shared_tags)


def has_insufficient_data(db: Connection, slug: str) -> bool:
    """Return whether system E excludes `slug` for having too few photographers with a concept."""
    similarities = load_similarities(db, "E")
    index = similarities.index_by_slug.get(slug)
    return index is not None and similarities.destinations["has_insufficient_data"][index]


def get_mean_concept_weights(db: Connection, landmark_ids: Iterable[int]) -> dict[str, float]:
    """Return the mean concept vector of `landmark_ids`, by descending weight."""
    return load_landmark_index(db).compute_mean_weights(landmark_ids)


def list_landmark_candidates(
    db: Connection, candidate_ids: Iterable[int], query_landmark_id: int, limit: int
) -> list[Row]:
    """Return the first `limit` named `candidate_ids` outside the query landmark's destination.

    A row has the landmark's id and name, and its destination's slug, name and country.
    """
    return db.execute(
        """SELECT l.id, l.name, d.slug, d.name, d.country FROM json_each(?) candidate
        CROSS JOIN landmarks l ON l.id = candidate.value
        JOIN destinations d ON d.slug = l.destination
        WHERE l.is_named AND d.slug != (SELECT destination FROM landmarks WHERE id = ?)
        ORDER BY candidate.key LIMIT ?""",
        [encode_list_parameter(candidate_ids), query_landmark_id, limit],
    ).fetchall()


def list_cooccurring_tags(
    db: Connection, key: str, landmark_count: int, min_cooccurrence_count: int, limit: int
) -> list[Row]:
    """Return `key` and `label` of the tags at the `landmark_count` landmarks that use `key` most.

    Rows are sorted by co-occurrence count × destination count, descending.
    """
    return db.execute(
        """SELECT other.tag AS key,
            (SELECT target FROM search_terms WHERE kind = 'tag' AND term = other.tag) AS label,
            sum(min(source.photographers, other.photographers)) AS cooccurrence_count
        FROM (
            SELECT landmark, photographers FROM landmark_tags WHERE tag = ?
            ORDER BY photographers DESC, landmark LIMIT ?
        ) source
        CROSS JOIN landmark_tags other USING (landmark) JOIN landmarks ON id = landmark
        GROUP BY key HAVING cooccurrence_count >= ? AND label NOT NULL
        ORDER BY cooccurrence_count * count(DISTINCT destination) DESC, key LIMIT ?""",
        [key, landmark_count, min_cooccurrence_count, limit],
    ).fetchall()
