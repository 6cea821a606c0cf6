"""Destination profiles: the tag counts needed to compare a destination, in one small table."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
import polars as pl

from pipeline.core.arrays import (
    BoolArray,
    IntArray,
    argsort_stable,
    count_distinct_per_group,
    join_sorted_keys,
    mark_members,
)
from pipeline.core.destination_info import DestinationInfo
from pipeline.similarity.concept_mentions import find_concept_mentions
from pipeline.similarity.config import SimilarityConfig
from pipeline.similarity.landmark_concepts import LANDMARK_CONCEPTS_SCHEMA
from pipeline.similarity.sampling import sample_photos
from pipeline.similarity.term_sources import (
    TermCounts,
    count_terms,
    extract_place_type_terms,
    extract_title_terms,
)
from pipeline.tags.vocabulary import Tags
from pipeline.text.blacklist import contains_blacklisted_tag
from pipeline.text.concepts import load_concepts_by_key
from pipeline.text.lexicon import CAPTION_WORDS, GENERIC_WORDS

PROFILE_SECTION = pl.Enum(
    [
        "top100",  # The most frequent tags, counted over all photos.
        "random",  # Every tag of the Random sample, counted in that sample.
        "random_total",  # One row: the sample's photos, and its photographers with any tag.
        "concept",  # `label` is a concept, and `key` its most used term in this destination.
        "concept_total",  # One row: the photographers with any concept.
        "unlisted",  # Tags outside the concept lexicon, by descending `photographer_count`.
        "landmark_concept",  # `label` is a concept of `landmark_rank`.
    ]
)
PROFILE_SCHEMA = pl.Schema(
    {
        "section": PROFILE_SECTION,  # Determines which of the other columns are non-null.
        "key": pl.String(),
        "label": pl.String(),
        "photo_count": pl.UInt32(),
        "photographer_count": pl.UInt32(),
        "landmark_rank": pl.UInt32(),
        "weight": pl.Float64(),  # Of a landmark concept.
    }
)
type Section = dict[str, list[Any]]
"""Consecutive rows of a profile, by column."""

_NO_LANDMARK_CONCEPTS = pl.DataFrame(schema=LANDMARK_CONCEPTS_SCHEMA)


def build_destination_profile(
    photos: pl.DataFrame,
    tags: Tags,
    destination: DestinationInfo,
    landmark_concepts: pl.DataFrame = _NO_LANDMARK_CONCEPTS,
    config: SimilarityConfig = SimilarityConfig(),
    sights: pl.DataFrame | None = None,
) -> pl.DataFrame:
    """Summarize a destination's `photos`, `tags` and `landmark_concepts` as `PROFILE_SCHEMA`.

    With `sights`, to which the `landmark_rank` of `photos` refers, their place types count too.
    """
    vocabulary = tags.vocabulary
    photo_counts = vocabulary["photo_count"].to_numpy().astype(int)
    photographer_counts = vocabulary["photographer_count"].to_numpy().astype(int)
    # As in the paper, systems A to D also use toponyms.
    is_paper_tag = mark_members(vocabulary["dropped"].to_list(), {None, "place"})
    is_paper_tag &= photo_counts > 0  # An evaluation's subset of photos keeps the whole vocabulary.
    if config.profile.blacklist_substrings:
        is_paper_tag &= ~contains_blacklisted_tag(vocabulary["key"]).to_numpy()

    by_photo_count = argsort_stable(-photo_counts)
    top_tag_ids = by_photo_count[is_paper_tag[by_photo_count]][: config.profile.top_tag_count]

    term_uses = extract_title_terms(photos, tags.titles, config.profile.max_title_count)
    if sights is not None:
        term_uses = pl.concat([term_uses, extract_place_type_terms(photos, sights)])

    sections = [
        _build_section(
            "top100",
            **_get_text_columns(tags, top_tag_ids),
            photo_count=photo_counts[top_tag_ids],
            photographer_count=photographer_counts[top_tag_ids],
        ),
        *_build_sample_sections(tags, sample_photos(photos, config.sampling), is_paper_tag),
        *_build_term_sections(count_terms(tags, term_uses, photos), destination, config),
        _build_section(
            "landmark_concept",
            label=landmark_concepts["concept"],
            landmark_rank=landmark_concepts["landmark_rank"],
            weight=landmark_concepts["weight"],
        ),
    ]
    columns = {
        name: [value for section in sections for value in section[name]] for name in PROFILE_SCHEMA
    }
    return pl.DataFrame(columns, PROFILE_SCHEMA)


def stack_profiles(profiles: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Concatenate `profiles`, adding each one's position as `destination_index`."""
    row_counts = [profile.height for profile in profiles]
    destination_indices = np.repeat(np.arange(len(profiles), dtype=np.uint32), row_counts)
    return pl.concat(profiles, rechunk=True).with_columns(destination_index=destination_indices)


def _build_sample_sections(
    tags: Tags, is_sampled_photo: BoolArray, is_allowed_tag: BoolArray
) -> Iterator[Section]:
    use_indices = np.flatnonzero(is_sampled_photo[tags.uses["photo_index"].to_numpy()])
    tag_ids = tags.uses["tag"].to_numpy()[use_indices]
    photographers = tags.uses["photographer_index"].to_numpy()[use_indices]
    photo_counts = np.bincount(tag_ids, minlength=len(is_allowed_tag))
    photographer_counts = count_distinct_per_group(tag_ids, photographers, len(is_allowed_tag))
    sampled_tag_ids = np.flatnonzero(is_allowed_tag & (photo_counts > 0))
    yield _build_section(
        "random",
        **_get_text_columns(tags, sampled_tag_ids),
        photo_count=photo_counts[sampled_tag_ids],
        photographer_count=photographer_counts[sampled_tag_ids],
    )
    yield _build_section(
        "random_total",
        photo_count=[int(is_sampled_photo.sum())],
        photographer_count=[_count_distinct(photographers)],
    )


def _build_term_sections(
    terms: TermCounts, destination: DestinationInfo, config: SimilarityConfig
) -> Iterator[Section]:
    """Yield the sections of system E."""
    photographer_counts = np.bincount(terms.use_terms, minlength=len(terms.keys))
    term_ids = np.lexsort((-terms.photo_counts, -photographer_counts))
    term_ids = term_ids[terms.photo_counts[term_ids] > 0]
    keys = terms.keys[term_ids].to_list()
    yield from _build_concept_sections(terms, term_ids, keys, destination, config)
    unlisted_ids = term_ids[~mark_members(keys, _load_listed_keys())]
    unlisted_ids = unlisted_ids[: config.profile.max_unlisted_tags]
    yield _build_section(
        "unlisted",
        key=terms.keys[unlisted_ids],
        label=terms.labels[unlisted_ids],
        photographer_count=photographer_counts[unlisted_ids],
    )


def _build_concept_sections(
    terms: TermCounts,
    tag_ids: IntArray,
    keys: list[str],
    destination: DestinationInfo,
    config: SimilarityConfig,
) -> Iterator[Section]:
    """Count distinct photographers per concept over `tag_ids`, which are sorted by usage.

    Exact mentions cap the partial ones, so that "Museum Island" does not make Berlin an island.
    """
    labels = terms.labels[tag_ids[: config.profile.max_compound_tags]].to_list()
    mentions = find_concept_mentions(keys, labels, destination, config.concept_matching)
    key_by_concept = {concept: keys[tag_index] for tag_index, concept, _ in reversed(mentions)}
    id_by_concept = {concept: concept_id for concept_id, concept in enumerate(key_by_concept)}
    mention_rows = [
        (tag_ids[tag_index], id_by_concept[concept], is_exact)
        for tag_index, concept, is_exact in mentions
    ]
    mention_tag_ids, mention_concept_ids, mention_is_exact = (
        np.array(mention_rows, np.int64).reshape(-1, 3).T
    )

    # Join the mentions with the uses of their tags. One tag can have several mentions.
    mention_indices, use_indices = join_sorted_keys(terms.use_terms, mention_tag_ids)
    photographers = terms.use_photographers[use_indices]
    concept_ids = mention_concept_ids[mention_indices]
    is_exact_use = mention_is_exact[mention_indices] > 0

    total_counts = count_distinct_per_group(concept_ids, photographers, len(id_by_concept))
    exact_counts = count_distinct_per_group(
        concept_ids[is_exact_use], photographers[is_exact_use], len(id_by_concept)
    )
    max_counts = 1 + config.profile.partial_mention_ratio * exact_counts
    yield _build_section(
        "concept",
        key=list(key_by_concept.values()),
        label=list(key_by_concept),
        photographer_count=np.minimum(total_counts, max_counts).astype(np.int64),
    )
    yield _build_section("concept_total", photographer_count=[_count_distinct(photographers)])


def _build_section(section: str, **columns: list[Any] | IntArray | pl.Series) -> Section:
    """Return rows of `section` that have the values `columns`, and are otherwise null."""
    lists = {
        name: values.tolist() if isinstance(values, np.ndarray) else list(values)
        for name, values in columns.items()
    }
    row_count = max(map(len, lists.values()))
    nulls: Section = dict.fromkeys(PROFILE_SCHEMA, [None] * row_count)
    return nulls | lists | {"section": [section] * row_count}


def _get_text_columns(tags: Tags, tag_ids: IntArray) -> dict[str, pl.Series]:
    return {name: tags.vocabulary[name][tag_ids] for name in ("key", "label")}


@cache
def _load_listed_keys() -> frozenset[str]:
    """Return the concept lexicon's keys and the stop words, such as "night" and "people"."""
    return CAPTION_WORDS.union(GENERIC_WORDS, load_concepts_by_key())


def _count_distinct(indices: IntArray) -> int:
    return int(np.count_nonzero(np.bincount(indices)))
