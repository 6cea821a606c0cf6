"""Label-free evaluation of destination similarity."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from pipeline import gazetteer
from pipeline.core.arrays import BoolArray
from pipeline.core.destination_info import DestinationInfo
from pipeline.core.overrides import TagOverrides
from pipeline.similarity.concept_weighting import compute_concept_vectors
from pipeline.similarity.config import ConceptWeightingConfig, SimilarityConfig
from pipeline.similarity.neighbors import iterate_score_blocks
from pipeline.similarity.paper_weighting import compute_paper_vectors
from pipeline.similarity.profile import build_destination_profile, stack_profiles
from pipeline.similarity.vectors import TagVectors, build_tag_vectors, build_vocabulary
from pipeline.tags.vocabulary import Tags, build_tags
from pipeline.text.concepts import load_concepts_by_key
from pipeline.text.normalization import normalize_column
from pipeline.text.title_index import TitleIndex

MIN_EVALUATED_PHOTOGRAPHERS = 10
MIN_TOPONYM_POPULATION = 100_000
"""A shared tag counts as a toponym only if its place is large enough to be widely known."""


@dataclass(frozen=True)
class NeighborListMetrics:
    list_count: int
    same_country_share: float
    """Share of list entries that are in the query destination's country."""
    top_hub_share: float
    """Share of lists that contain the most frequently listed destination."""
    toponym_share: float
    """Share of shared tags that are toponyms."""


def compute_list_metrics(neighbors: pl.DataFrame) -> NeighborListMetrics:
    """Measure the geographic bias and hubness of one system's `neighbors`."""
    if neighbors.is_empty():
        return NeighborListMetrics(0, 0, 0, 0)
    list_count = neighbors["destination_index"].n_unique()
    shared_keys = neighbors.select(normalize_column(pl.col("shared_tags").explode())).to_series()
    toponyms = _find_toponyms(shared_keys).filter(pl.col("population") >= MIN_TOPONYM_POPULATION)
    return NeighborListMetrics(
        list_count,
        same_country_share=1 - neighbors["abroad"].to_numpy().mean(),
        top_hub_share=np.bincount(neighbors["neighbor_index"]).max() / list_count,
        toponym_share=shared_keys.is_in(toponyms["key"].implode()).to_numpy().mean(),
    )


def measure_system_d_deviation(stacked_profiles: pl.DataFrame, destination_count: int) -> float:
    """Return the largest difference between system D and the cosine of photographer counts.

    The two are algebraically equal, so the result should be rounding error.
    """
    entries, vocabulary = build_vocabulary(
        stacked_profiles.filter(section="random").with_columns(is_public=True)
    )
    count_vectors = build_tag_vectors(
        entries, entries["photographer_count"], vocabulary, destination_count
    )
    system_d_vectors = compute_paper_vectors(stacked_profiles, destination_count)["D"]
    blocks = zip(
        iterate_score_blocks(system_d_vectors), iterate_score_blocks(count_vectors), strict=True
    )
    return max(float(np.abs(scores - cosines).max()) for (_, scores), (_, cosines) in blocks)


def build_half_profiles(
    photos: pl.DataFrame,
    destination: DestinationInfo,
    seed_count: int,
    config: SimilarityConfig = SimilarityConfig(),
) -> list[list[pl.DataFrame]]:
    """Split the photographers of `photos` in half `seed_count` times, and profile each half.

    Toponyms are dropped, because they would identify the other half trivially.
    """
    tags = _drop_toponyms(build_tags(photos, destination, TagOverrides()))
    photographers = photos["photographer_index"]
    splits = []
    for seed in range(seed_count):
        permutation = np.random.default_rng(seed).permutation(photographers.n_unique())
        is_first_half = permutation[photographers.to_numpy()] % 2 == 0
        splits.append(
            [
                _build_subset_profile(photos, tags, destination, mask, config)
                for mask in (is_first_half, ~is_first_half)
            ]
        )
    return splits


def compute_split_half_accuracy(
    destinations: pl.DataFrame,
    half_profiles: Sequence[pl.DataFrame],
    *,
    keep_unique_tags: bool,
    config: ConceptWeightingConfig = ConceptWeightingConfig(),
) -> dict[str, float]:
    """Return, by system, the share of halves whose nearest opposite half is their own other half.

    `half_profiles` holds two consecutive profiles per row of `destinations`. Unless
    `keep_unique_tags` is set, remove the tags of a single destination, such as landmark names.
    """
    profiles, half_count = stack_profiles(half_profiles), len(half_profiles)
    if not keep_unique_tags:
        term = pl.when(section="concept").then("label").otherwise("key")
        destination_count = (pl.col("destination_index") // 2).n_unique().over("section", term)
        profiles = profiles.filter(destination_count > 1)
    half_destinations = destinations[np.arange(half_count) // 2]
    vectors_by_system = compute_paper_vectors(profiles, half_count) | {
        "E": compute_concept_vectors(profiles, half_destinations, config)
    }
    return {
        system: _compute_top_1_accuracy(vectors) for system, vectors in vectors_by_system.items()
    }


def _find_toponyms(keys: pl.Series) -> pl.DataFrame:
    """Look up `keys` in the gazetteer, except concepts: a town is named Temple."""
    return gazetteer.look_up_place_names(set(keys) - load_concepts_by_key().keys())


def _drop_toponyms(tags: Tags) -> Tags:
    toponym_keys = _find_toponyms(tags.vocabulary["key"])["key"]
    is_toponym = pl.col("key").is_in(toponym_keys.implode()) | (pl.col("dropped") == "place")
    dropped = pl.when(is_toponym).then(pl.lit("blacklist")).otherwise("dropped")
    return replace(tags, vocabulary=tags.vocabulary.with_columns(dropped=dropped))


def _build_subset_profile(
    photos: pl.DataFrame,
    tags: Tags,
    destination: DestinationInfo,
    photo_mask: BoolArray,
    config: SimilarityConfig,
) -> pl.DataFrame:
    uses = tags.uses.filter(photo_mask[tags.uses["photo_index"]])
    counts = uses.group_by("tag").agg(
        photo_count=pl.len(), photographer_count=pl.n_unique("photographer_index")
    )
    vocabulary = (
        tags.vocabulary.drop("photo_count", "photographer_count")
        .join(counts, on="tag", how="left", maintain_order="left")
        .fill_null(0)
    )
    uses = uses.with_columns(photo_index=(photo_mask.cumsum() - 1)[uses["photo_index"]])
    subset = photos.filter(photo_mask).drop("photo_index").with_row_index("photo_index")
    titles = TitleIndex.from_titles(subset["title"], destination)
    subset_tags = replace(tags, uses=uses, vocabulary=vocabulary, titles=titles)
    return build_destination_profile(subset, subset_tags, destination, config=config)


def _compute_top_1_accuracy(half_vectors: TagVectors) -> float:
    """Return the share of halves that rank their other half first. A tie counts as a miss."""
    hit_count = 0
    for half_indices, block in iterate_score_blocks(half_vectors):
        for half_index, scores in zip(half_indices, block, strict=True):
            opposite_scores = scores[1 - half_index % 2 :: 2]
            hit_count += int((opposite_scores >= opposite_scores[half_index // 2]).sum() == 1)
    return hit_count / len(half_vectors)
