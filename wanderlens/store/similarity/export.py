"""The rows of the exports of vectors and neighbor lists."""

from collections.abc import Iterator
from itertools import starmap
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from pipeline.similarity.compare import SYSTEMS
from pipeline.similarity.vectors import TagVectors
from wanderlens.store.database import Connection
from wanderlens.store.similarity.comparison import load_all_similarities
from wanderlens.store.similarity.queries import list_similar_destinations


class VectorRow(NamedTuple):
    destination: str
    system: str
    tag: str
    label: str
    weight: float
    """As the system defines it, before scaling."""


class SimilarityRow(NamedTuple):
    destination: str
    system: str
    rank: int
    """1 is the most similar."""
    other: str
    score: float
    shared_tags: list[str]


def iterate_vector_rows(db: Connection, slug: str | None = None) -> Iterator[VectorRow]:
    """Yield the tag weights of `slug`, or of every destination, by descending weight."""
    similarities = load_all_similarities(db)
    tags = {system: _redact_vocabulary(vectors) for system, vectors in similarities.vectors.items()}
    indices = similarities.index_by_slug
    for destination in sorted(indices if slug is None else indices.keys() & {slug}):
        index = indices[destination]
        for system, vectors in similarities.vectors.items():
            row = slice(*vectors.weights.indptr[index : index + 2])
            tag_ids, weights = vectors.weights.indices[row], vectors.weights.data[row]
            order = np.lexsort((tag_ids, -weights))
            entries = zip(tags[system][tag_ids[order]].rows(), weights[order].tolist(), strict=True)
            for (key, label), weight in entries:
                # A float32 has seven significant digits.
                yield VectorRow(destination, system, key, label, float(f"{weight:.7g}"))


def iterate_similarity_rows(db: Connection, slug: str | None = None) -> Iterator[SimilarityRow]:
    """Yield each system's list of neighbors of `slug`, or of every destination."""
    if slug is None:
        yield from starmap(SimilarityRow, _tabulate_all_lists(db))
        return
    for system in SYSTEMS:
        for rank, other in enumerate(list_similar_destinations(db, slug, system), start=1):
            yield SimilarityRow(slug, system, rank, other.slug, other.score, other.shared_tags)


def _tabulate_all_lists(db: Connection) -> list[tuple[Any, ...]]:
    similarities, rows = load_all_similarities(db), []
    slugs = pl.lit(similarities.destinations["slug"])
    for system in similarities.vectors:
        lists = similarities.tabulate_neighbors(system).select(
            destination=slugs.gather("destination_index"),
            system=pl.lit(system),
            rank=pl.cum_count("score").over("destination_index"),
            other=slugs.gather("neighbor_index"),
            score="score",
            shared_tags="shared_tags",
        )
        rows += lists.rows()
    return sorted(rows)


def _redact_vocabulary(vectors: TagVectors) -> pl.DataFrame:
    """Replace each tag that is public in no destination by its id, for photographers' privacy."""
    is_public = np.zeros(vectors.vocabulary.height, bool)
    is_public[vectors.weights.indices[vectors.is_public]] = True
    when_public = pl.when(pl.Series(is_public))
    return vectors.vocabulary.select(
        key=when_public.then("key").otherwise(pl.format("#{}", pl.int_range(pl.len()))),
        label=when_public.then("label").otherwise(pl.lit("")),
    )
