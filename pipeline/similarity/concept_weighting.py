"""System E: TF-IDF over concepts, without geographic tags and with hubness reduction."""

from dataclasses import replace

import numpy as np
import polars as pl

from pipeline import gazetteer
from pipeline.core.arrays import BoolArray, IntArray, to_int_array
from pipeline.core.geo import to_cartesian
from pipeline.similarity.config import ConceptWeightingConfig
from pipeline.similarity.neighbors import Neighbor, iterate_cosine_blocks
from pipeline.similarity.vectors import (
    SCORE_DECIMALS,
    TagVectors,
    build_tag_vectors,
    build_vocabulary,
)
from pipeline.tags.vocabulary import MIN_PHOTOGRAPHERS_PER_TAG
from pipeline.text.concepts import get_concept_family, load_minor_concepts
from pipeline.text.normalization import normalize_column

COUNT_COLUMNS = "destination_index", "key", "label", "photographer_count"


def detect_insufficient_data(profiles: pl.DataFrame, config: ConceptWeightingConfig) -> pl.Series:
    """Return, for each destination in the stacked `profiles`, whether system E excludes it."""
    return profiles.filter(section="concept_total")["photographer_count"] < config.min_photographers


def compute_concept_vectors(
    profiles: pl.DataFrame, destinations: pl.DataFrame, config: ConceptWeightingConfig
) -> TagVectors:
    """Compute system E's vectors from stacked `profiles`, one for each row of `destinations`.

    Unlisted tags count towards scores, but only concepts with several photographers are public.
    A destination's reasons are the major concepts that a large share of its photographers used.
    """
    photographer_count = pl.col("photographer_count")
    concept_entries, concept_vocabulary = _build_concept_entries(
        profiles.filter(section="concept").select(COUNT_COLUMNS)
    )
    unlisted_entries, unlisted_vocabulary = _build_unlisted_entries(
        profiles.filter(section="unlisted").select(COUNT_COLUMNS), destinations, config
    )
    is_minor = concept_vocabulary["label"].is_in(load_minor_concepts())
    concept_entries = concept_entries.with_columns(is_minor=is_minor[concept_entries["tag_id"]])
    major_count = pl.when("is_minor").then(0).otherwise(photographer_count)
    min_reason_count = config.min_reason_share * major_count.max().over("destination_index")
    concept_entries = concept_entries.with_columns(
        is_public=photographer_count >= MIN_PHOTOGRAPHERS_PER_TAG,
        is_reason=major_count >= min_reason_count.clip(config.min_reason_photographers),
    ).drop("is_minor")
    unlisted_entries = unlisted_entries.with_columns(
        pl.col("tag_id") + concept_vocabulary.height, is_public=False, is_reason=False
    )
    entries = concept_entries.merge_sorted(unlisted_entries, "destination_index")
    vocabulary = pl.concat([concept_vocabulary, unlisted_vocabulary])

    # A milder IDF than usual, or rare details would outweigh what most visitors come for.
    tf = (photographer_count - config.count_discount).sqrt()
    idf = ((destinations.height + 1) / pl.col("document_frequency")).log().sqrt()
    weights = entries.select(tf * idf).to_series()
    vectors = build_tag_vectors(entries, weights, vocabulary, destinations.height)
    return _reduce_hubness(vectors, config)


def is_pair_supported(neighbor: Neighbor, population: int, config: ConceptWeightingConfig) -> bool:
    """Return whether the shared reasons of a pair suffice to list it. `population` is the larger.

    They must contribute more to the cosine if they are all of one family, because that may be a
    single sight, and one sight does not characterize a city at all.
    """
    if len(set(map(get_concept_family, neighbor.shared_tags))) > 1:
        return neighbor.reason_cosine >= config.min_reason_cosine
    is_city = population >= config.min_city_population
    return not is_city and neighbor.reason_cosine >= config.min_single_family_cosine


def mark_geographic_tags(
    entries: pl.DataFrame,
    vocabulary: pl.DataFrame,
    destinations: pl.DataFrame,
    config: ConceptWeightingConfig,
) -> BoolArray:
    """Return a mask of the toponyms and regional tags in `vocabulary`.

    `entries` and `vocabulary` are the result of `build_vocabulary`. A tag's origin is the
    destination with its highest count. The tag is regional if `config.min_regional_share` of its
    count elsewhere is in the origin's country or within `config.regional_radius_m` of the origin.
    """
    origin_index = pl.col("destination_index").get(pl.col("photographer_count").arg_max())
    origins = entries.group_by("tag_id").agg(origin_index).sort("tag_id")
    tag_ids, indices = to_int_array(entries["tag_id"]), to_int_array(entries["destination_index"])
    origin_indices = to_int_array(origins["destination_index"])[tag_ids]
    points = to_cartesian(destinations["lat"].to_numpy(), destinations["lon"].to_numpy())
    squared_distances = sum(np.square(axis[indices] - axis[origin_indices]) for axis in points.T)
    country_ids = factorize_countries(destinations)
    is_domestic = country_ids[indices] == country_ids[origin_indices]
    is_nearby = is_domestic | (squared_distances < config.regional_radius_m**2)
    counts = entries["photographer_count"].to_numpy() * (squared_distances > 0)
    totals, nearby_totals = np.bincount(tag_ids, counts), np.bincount(tag_ids, counts * is_nearby)
    is_regional = (totals > 0) & (nearby_totals >= config.min_regional_share * totals)
    toponyms = gazetteer.look_up_place_names(vocabulary["key"].filter(~is_regional).to_list())
    is_toponym: BoolArray = vocabulary["key"].is_in(toponyms["key"].implode()).to_numpy()
    return is_regional | is_toponym


def factorize_countries(destinations: pl.DataFrame) -> IntArray:
    """Return an integer id for the `country_code` of each row of `destinations`."""
    country_codes = destinations["country_code"].cast(pl.String).fill_null("")
    return country_codes.rank("dense").to_numpy().astype(np.int64)


def _build_concept_entries(counts: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Assign ids to all concepts. One that occurs in a single destination distinguishes it."""
    entries, vocabulary = build_vocabulary(counts, key_column="label", min_document_frequency=1)
    return entries, vocabulary.with_columns(key=normalize_column(pl.col("label")))


def _build_unlisted_entries(
    counts: pl.DataFrame, destinations: pl.DataFrame, config: ConceptWeightingConfig
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Merge plurals, drop geographic tags, and assign ids to tags in several destinations."""
    entries, vocabulary = build_vocabulary(_merge_plurals(counts))
    is_kept = ~mark_geographic_tags(entries, vocabulary, destinations, config)
    tag_ids = to_int_array(entries["tag_id"])
    kept_tag_ids = (is_kept.cumsum() - 1).astype(np.uint32)
    entries = entries.with_columns(tag_id=kept_tag_ids[tag_ids]).filter(is_kept[tag_ids])
    # Clip, or one stray "colosseum" abroad would be multiplied by the hundreds in Rome.
    photographer_count = pl.col("photographer_count")
    second_largest_count = photographer_count.top_k(2).min().over("tag_id")
    clipped_count = photographer_count.clip(upper_bound=second_largest_count)
    return entries.with_columns(clipped_count), vocabulary.filter(is_kept)


def _merge_plurals(counts: pl.DataFrame) -> pl.DataFrame:
    """Remove the final "s" of each key whose singular is also in `counts`, in any destination."""
    keys = counts["key"]
    plural_rows = keys.str.ends_with("s").arg_true()
    singulars = keys[plural_rows].str.strip_suffix("s")
    # Few keys are affected, so the joins on strings are limited to those.
    known_singulars = keys.filter(keys.hash().is_in(singulars.hash().implode()))
    has_singular = singulars.is_in(known_singulars.implode())
    keys = keys.clone().scatter(plural_rows.filter(has_singular), singulars.filter(has_singular))
    counts = counts.with_columns(keys)
    merged = counts.with_row_index("row").filter(keys.is_in(known_singulars.implode()))
    # Rows are sorted by descending count, so this keeps the more frequent form.
    repeats = merged.remove(pl.struct("destination_index", "key").is_first_distinct())
    return counts.remove(pl.int_range(pl.len()).is_in(repeats["row"].cast(pl.Int64).implode()))


def _reduce_hubness(vectors: TagVectors, config: ConceptWeightingConfig) -> TagVectors:
    """Set each row's odds factor to the median sum of top cosines over its own sum."""
    sample_size = min(config.hub_sample_size, len(vectors))
    sample_indices = np.arange(sample_size) * len(vectors) // sample_size
    neighbor_count = min(config.hub_neighbor_count, sample_size)
    hubness = np.concatenate(
        [
            np.partition(cosines, -neighbor_count)[:, -neighbor_count:].round(SCORE_DECIMALS).sum(1)
            for _, cosines in iterate_cosine_blocks(vectors, sample_indices)
        ]
    )
    if not hubness.any():
        return vectors
    median_hubness = np.median(hubness[hubness > 0])
    factors = median_hubness / np.where(hubness > 0, hubness, median_hubness)
    return replace(vectors, odds_factors=factors)
