"""Counts of the photographers who use each term (a tag or title phrase) at each landmark."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from pipeline.core.arrays import (
    BoolArray,
    IntArray,
    compute_index_within_group,
    factorize_integers,
    look_up_sorted,
    run_length_encode,
    sort_unique,
    to_int_array,
)
from pipeline.core.overrides import LandmarkOverrides
from pipeline.tags.scoring import TagUsage
from pipeline.tags.vocabulary import MIN_PHOTOGRAPHERS_PER_TAG, Tags
from pipeline.text.phrase_extraction import (
    PhraseOccurrences,
    extract_phrases,
    select_spellings,
)
from pipeline.text.title_index import TitleIndex

MENTION_SCHEMA = pl.Schema(
    {
        "landmark_rank": pl.UInt32(),
        "key": pl.String(),
        "text": pl.String(),  # the spelling in titles, or else the tag's label
        "is_proper": pl.Boolean(),  # capitalized even in mid-sentence
        "photographer_count": pl.Int64(),
        "tag_count": pl.Int64(),  # photographers who use it as a tag
        "title_count": pl.Int64(),  # photographers who use it in a title
        "standalone_count": pl.Int64(),  # photographers who use it as an entire title segment
        "concentration": pl.Float64(),  # photographer_count / its sum over all landmarks
        "dominance": pl.Float64(),  # photographer_count / its maximum over all landmarks
    }
)


def collect_title_phrases(
    photos: pl.DataFrame, tags: Tags, max_titles_per_visit: int
) -> PhraseOccurrences:
    """Return the phrases in each photographer's first `max_titles_per_visit` at each landmark."""
    ranks = to_int_array(photos["landmark_rank"])
    photographers = to_int_array(photos["photographer_index"])
    sample = _sample_titles(tags.titles, ranks, photographers, max_titles_per_visit)
    if tags.phrases.covers_photos(sample):
        return tags.phrases.select_photos(sample)
    return extract_phrases(tags.titles, sample, tags.vocabulary["key"])


def count_mentions(
    photos: pl.DataFrame,
    tags: Tags,
    usage: TagUsage,
    phrases: PhraseOccurrences,
    overrides: Mapping[int, LandmarkOverrides],
) -> pl.DataFrame:
    """Count the terms that at least `MIN_PHOTOGRAPHERS_PER_TAG` photographers use at a landmark.

    Return `MENTION_SCHEMA`, sorted by rank and then by descending `photographer_count`.
    """
    ranks = to_int_array(photos["landmark_rank"])
    photographers = to_int_array(photos["photographer_index"])
    rank_radix, photographer_radix = int(ranks.max()) + 1, int(photographers.max()) + 1

    # A pair encodes (term, landmark) as one integer, and a triple appends the photographer.
    tag_pairs = (usage.pair_tags * rank_radix + usage.pair_landmarks)[usage.run_pairs]
    tag_triples = tag_pairs * photographer_radix + usage.run_photographers
    phrase_pairs = phrases.term_indices * rank_radix + ranks[phrases.photo_indices]
    phrase_triples = phrase_pairs * photographer_radix + photographers[phrases.photo_indices]
    title_triples = sort_unique(phrase_triples)
    all_triples = sort_unique(np.concatenate([tag_triples, title_triples]))
    pairs, counts = run_length_encode(all_triples // photographer_radix)
    terms = pairs // rank_radix
    max_counts = np.zeros(len(phrases.keys), np.int64)
    np.maximum.at(max_counts, terms, counts)
    concentration = counts / np.bincount(terms, counts)[terms]
    dominance = counts / max_counts[terms]

    mask = (counts >= MIN_PHOTOGRAPHERS_PER_TAG) & _mark_eligible_terms(tags, len(phrases.keys))[
        terms
    ]
    pairs, terms = pairs[mask], terms[mask]

    def count_photographers(triples: IntArray) -> IntArray:
        return look_up_sorted(*run_length_encode(triples // photographer_radix), pairs)

    spellings, is_proper = select_spellings(phrases, photographers, terms, tags.titles.config)
    labels = tags.vocabulary["label"].extend_constant(None, 1)[terms.clip(0, len(tags.vocabulary))]
    columns = {
        "landmark_rank": (pairs % rank_radix).astype(np.uint32),
        "key": phrases.keys[terms],
        "text": spellings.zip_with(spellings.is_not_null(), labels),
        "is_proper": is_proper,
        "photographer_count": counts[mask],
        "tag_count": count_photographers(tag_triples),
        "title_count": count_photographers(title_triples),
        "standalone_count": count_photographers(sort_unique(phrase_triples[phrases.is_standalone])),
        "concentration": concentration[mask],
        "dominance": dominance[mask],
    }
    mentions = _remove_hidden_terms(pl.DataFrame(columns, MENTION_SCHEMA), overrides)
    return mentions.sort(
        "landmark_rank", "photographer_count", "key", descending=[False, True, False]
    )


def _sample_titles(
    titles: TitleIndex, ranks: IntArray, photographers: IntArray, max_titles_per_visit: int
) -> IntArray:
    """Return the photos with each photographer's first distinct titles at each landmark."""
    photo_indices = np.flatnonzero(titles.is_descriptive & (ranks >= 0))
    visit_keys = ranks[photo_indices] * (photographers.max() + 1) + photographers[photo_indices]
    _, visits = factorize_integers(visit_keys)
    visit_titles = visits * len(titles.texts) + titles.codes[photo_indices]
    firsts = np.flatnonzero(compute_index_within_group(visit_titles) == 0)
    return photo_indices[firsts[compute_index_within_group(visits[firsts]) < max_titles_per_visit]]


def _mark_eligible_terms(tags: Tags, term_count: int) -> BoolArray:
    """Exclude dropped tags, except toponyms: a destination may consist of one landmark."""
    is_eligible = np.ones(term_count, dtype=bool)
    is_eligible[: len(tags.vocabulary)] = tags.vocabulary["dropped"].fill_null("place") == "place"
    return is_eligible


def _remove_hidden_terms(
    mentions: pl.DataFrame, overrides: Mapping[int, LandmarkOverrides]
) -> pl.DataFrame:
    rows = [(rank, key) for rank, override in overrides.items() for key in override.hidden_tags]
    if not rows:
        return mentions
    hidden = pl.DataFrame(rows, {"landmark_rank": pl.UInt32, "key": pl.String}, orient="row")
    return mentions.join(hidden, on=hidden.columns, how="anti")
