"""Truncated inverted indexes from a concept to the landmarks or destinations that have it."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from pipeline.core.arrays import to_int_array
from pipeline.similarity.config import ConceptIndexConfig
from pipeline.similarity.ranking import SparseWeights
from pipeline.similarity.vectors import TagVectors, select_top_indices
from pipeline.text.concepts import load_minor_concepts

WEIGHT_DECIMALS = 4


@dataclass(frozen=True, eq=False)
class LandmarkIndex:
    """The concept vectors of all landmarks, by which they are matched across destinations."""

    concepts: pl.DataFrame
    """`landmark_id`, `concept` and `weight`, sorted by the first."""
    postings: dict[str, SparseWeights]
    """Landmark ids by concept."""

    def get_concept_weights(self, landmark_id: int) -> dict[str, float]:
        """Return the vector of `landmark_id`, which is empty for an unknown landmark."""
        landmark_ids = self.concepts["landmark_id"].to_numpy()
        start, stop = landmark_ids.searchsorted([landmark_id, landmark_id + 1]).tolist()
        rows = self.concepts.slice(start, stop - start).rows()
        return {concept: weight for _, concept, weight in rows}

    def compute_mean_weights(self, landmark_ids: Iterable[int]) -> dict[str, float]:
        """Return the mean vector of the distinct `landmark_ids`, by descending weight."""
        vectors = [self.get_concept_weights(each) for each in sorted(set(landmark_ids))]
        sums: dict[str, float] = {}
        for vector in vectors:
            for concept, weight in vector.items():
                sums[concept] = sums.get(concept, 0) + weight
        ranked_concepts = sorted(sums, key=lambda concept: (-sums[concept], concept))
        return {concept: sums[concept] / len(vectors) for concept in ranked_concepts}


def index_landmark_concepts(concepts: pl.DataFrame, config: ConceptIndexConfig) -> LandmarkIndex:
    """Reweight and index `concepts`: `LANDMARK_CONCEPTS_SCHEMA` plus `landmark_id`."""
    concepts, rank = reweight_landmark_concepts(concepts, config), pl.col("landmark_rank")
    # Of two equally good matches, prefer the one that ranks higher in its destination.
    rank_discount = 1 - rank / (2 * config.indexed_landmark_count)
    postings = concepts.filter(rank < config.indexed_landmark_count).select(
        "concept", id="landmark_id", weight=pl.col("weight") * rank_discount
    )
    return LandmarkIndex(
        concepts["landmark_id", "concept", "weight"].sort("landmark_id", maintain_order=True),
        _truncate_postings(postings, config),
    )


def reweight_landmark_concepts(concepts: pl.DataFrame, config: ConceptIndexConfig) -> pl.DataFrame:
    """Apply IDF and down-weight minor `concepts`, preserving the norm of each `landmark_id`."""
    weight, adjusted_weight = pl.col("weight"), pl.col("adjusted_weight")
    idf = (pl.n_unique("landmark_id") / pl.len().over("concept")).log1p()
    is_minor = pl.col("concept").is_in(load_minor_concepts())
    importance = pl.when(is_minor).then(config.minor_concept_weight).otherwise(1)
    norm_ratio = (weight.pow(2).sum() / adjusted_weight.pow(2).sum()).over("landmark_id").sqrt()
    return (
        concepts.with_columns(adjusted_weight=weight * idf * importance)
        .with_columns(weight=(adjusted_weight * norm_ratio).round(WEIGHT_DECIMALS))
        .drop("adjusted_weight")
    )


def index_destination_concepts(
    vectors: TagVectors, config: ConceptIndexConfig
) -> dict[str, SparseWeights]:
    """Return the destination indices of each public concept of system E's `vectors`."""
    matrix = vectors.build_scaled_matrix(mask=vectors.is_public).tocoo()
    concepts = vectors.vocabulary["label"].gather(matrix.col)
    postings = pl.DataFrame({"concept": concepts, "id": matrix.row, "weight": matrix.data})
    return _truncate_postings(postings, config)


def _truncate_postings(
    postings: pl.DataFrame, config: ConceptIndexConfig
) -> dict[str, SparseWeights]:
    """Keep the rows of each `concept` with the highest `weight`. Ties go to the earlier row."""
    postings_by_concept = {}
    for rows in postings.partition_by("concept"):
        ids, weights = to_int_array(rows["id"]), rows["weight"].to_numpy()
        indices = select_top_indices(weights, config.max_postings)
        postings_by_concept[rows["concept"][0]] = SparseWeights(ids[indices], weights[indices])
    return postings_by_concept
