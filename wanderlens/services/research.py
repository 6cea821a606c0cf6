"""A guide's unmasked results for the owner of its data: the Python API and private exports."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from pipeline.core.errors import UserError
from pipeline.core.sparse import expand_row_indices
from pipeline.recommend.photographer_recommender import (
    RECOMMENDATION_METHODS,
    PhotographerRecommender,
    RecommendationMethod,
)
from pipeline.recommend.recommender import Recommender
from pipeline.similarity.compare import Similarities
from pipeline.similarity.neighbors import compute_scores, iterate_score_blocks
from wanderlens.services.prerequisites import resolve_slug
from wanderlens.store import artifacts, export_queries, landmark_queries, research_tables
from wanderlens.store.build_settings import load_build_config
from wanderlens.store.data_directory import Collection
from wanderlens.store.similarity.comparison import load_all_similarities

TABLE_SCHEMAS: dict[str, pl.Schema] = {
    "assignments": research_tables.ASSIGNMENT_SCHEMA,
    "tag_scores": research_tables.TAG_SCORE_SCHEMA,
    "topics": research_tables.TOPIC_SCHEMA,
    "trajectories": research_tables.TRAJECTORY_SCHEMA,
}
VECTOR_SCHEMA = pl.Schema(
    dict.fromkeys(["destination", "system", "tag", "label"], pl.String) | {"weight": pl.Float64}
)
SIMILARITY_SCHEMA = pl.Schema(
    dict.fromkeys(["destination", "system", "other"], pl.String) | {"score": pl.Float64}
)
RECOMMENDATION_SCHEMA = pl.Schema({"id": pl.Int64, "name": pl.String, "score": pl.Float64})


def iterate_research_tables(
    collection: Collection, table_name: str, slug: str | None = None
) -> Iterator[pl.DataFrame]:
    """Yield the table `table_name` of the destination `slug`, or of each one if it is None.

    Each frame has a `destination` column, followed by the columns of `TABLE_SCHEMAS[table_name]`.
    """
    gap_hours = load_build_config(collection).trip_gap_hours
    with (
        collection.guide.open_read_transaction() as guide_db,
        collection.photos.open_read_transaction() as photos_db,
    ):
        all_slugs = artifacts.read_destination_table(guide_db)["slug"].sort()
        for current_slug in [resolve_slug(guide_db, slug)] if slug else all_slugs:
            match table_name:
                case "assignments":
                    table = research_tables.read_photo_assignments(
                        guide_db, photos_db, current_slug
                    )
                case "tag_scores":
                    table = research_tables.read_tag_scores(guide_db, current_slug)
                case "topics":
                    table = research_tables.read_topics(guide_db, current_slug)
                case "trajectories":
                    table = research_tables.read_trajectories(
                        guide_db, photos_db, current_slug, gap_hours
                    )
            destination = pl.repeat(current_slug, table.height, dtype=pl.String, eager=True)
            yield table.insert_column(0, destination.alias("destination"))


def read_landmarks(collection: Collection) -> pl.DataFrame:
    """Return every landmark, with the columns of the `landmarks` export."""
    with collection.guide.open_read_transaction() as db:
        rows = [landmark for landmark, _ in export_queries.iterate_landmarks(db, None)]
    return pl.DataFrame(rows, list(export_queries.LANDMARK_COLUMNS), infer_schema_length=None)


def read_similarities(collection: Collection) -> Similarities:
    """Return the comparison of the destinations of `collection`, with no tag masked."""
    with collection.guide.open_read_transaction() as db:
        return load_all_similarities(db)


def tabulate_vectors(similarities: Similarities) -> pl.DataFrame:
    """Return each destination's tag weights in each system, in `VECTOR_SCHEMA`."""
    tables = [VECTOR_SCHEMA.to_frame()]
    for system, vectors in similarities.vectors.items():
        slugs = similarities.destinations["slug"].gather(expand_row_indices(vectors.weights))
        tags = vectors.vocabulary[vectors.weights.indices]
        columns = [slugs, [system] * len(slugs), tags["key"], tags["label"], vectors.weights.data]
        tables.append(pl.DataFrame(dict(zip(VECTOR_SCHEMA, columns, strict=True)), VECTOR_SCHEMA))
    return pl.concat(tables).sort("destination", "system", -pl.col("weight"), "tag")


def tabulate_similarities(similarities: Similarities) -> pl.DataFrame:
    """Return every ordered pair with a positive score in each system, in `SIMILARITY_SCHEMA`."""
    slugs, tables = similarities.destinations["slug"], [SIMILARITY_SCHEMA.to_frame()]
    for system, vectors in similarities.vectors.items():
        for destination_indices, scores in iterate_score_blocks(vectors):
            rows, columns = np.nonzero(scores)
            pairs = {
                "destination": slugs.gather(destination_indices[rows]),
                "system": [system] * len(rows),
                "other": slugs.gather(columns),
                "score": scores[rows, columns],
            }
            tables.append(pl.DataFrame(pairs, SIMILARITY_SCHEMA))
    return pl.concat(tables).sort("destination", "system", -pl.col("score"), "other")


def rank_similar_destinations(similarities: Similarities, slug: str, system: str) -> pl.DataFrame:
    """Return the `slug` and `score` of all destinations similar to `slug`, by descending score."""
    slugs, scores = similarities.destinations["slug"], np.zeros(len(similarities.destinations))
    if vectors := similarities.vectors.get(system):
        scores = compute_scores(vectors, similarities.index_by_slug[slug])
    ranking = pl.DataFrame({"slug": slugs, "score": scores})
    return ranking.filter(pl.col("score") > 0).sort(-pl.col("score"), "slug")


def recommend_for_photographer(
    collection: Collection,
    slug: str,
    photographer: str,
    method: RecommendationMethod,
    limit: int,
    rerank: bool,
) -> pl.DataFrame:
    """Return the `limit` best sights in `slug` that `photographer` has not photographed.

    The rows have `RECOMMENDATION_SCHEMA`. `rerank` adds Eq. 25 to the paper's method. Raise
    `UserError` if an argument is unknown.
    """
    if method not in RECOMMENDATION_METHODS:
        raise UserError(f"method must be one of {RECOMMENDATION_METHODS}, not {method!r}.")
    with collection.guide.open_read_transaction() as db:
        slug = resolve_slug(db, slug)
        photographer_index = artifacts.find_photographer_index(db, slug, photographer)
        if photographer_index is None:
            raise UserError(f"The photographer {photographer!r} has no photos in {slug!r}.")
        if not landmark_queries.read_landmark_ids(db, [slug]):
            return RECOMMENDATION_SCHEMA.to_frame()
        recommender = Recommender.from_bytes(artifacts.read_artifact(db, slug, "recommender"))
        model = PhotographerRecommender.from_bytes(
            artifacts.read_artifact(db, slug, "photographer_recommender")
        )
        recommendations = model.recommend_unvisited(
            photographer_index, recommender, method, limit, rerank
        )
        scores = {item.landmark_rank: item.score for item in recommendations}
        landmarks = landmark_queries.get_landmarks_by_rank(db, slug, scores)
    rows = [(landmarks[rank].id, landmarks[rank].name, score) for rank, score in scores.items()]
    return pl.DataFrame(rows, RECOMMENDATION_SCHEMA, orient="row")
