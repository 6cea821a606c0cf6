"""Occurrences of terms (tags and title words), which indicate the subject of a photo."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from pipeline.core.arrays import (
    BoolArray,
    IntArray,
    count_distinct_per_group,
    expand_ranges,
    extend_vocabulary,
    factorize_integers,
    factorize_strings,
    mark_members,
    repeat_group_per_member,
    run_length_encode,
    to_int_array,
)
from pipeline.datafield.basins import NOISE
from pipeline.landmarks.config import TermConfig
from pipeline.tags.vocabulary import MIN_PHOTOGRAPHERS_PER_TAG, Tags
from pipeline.text.lexicon import STOP_WORDS
from pipeline.text.normalization import normalize_series


@dataclass(frozen=True)
class TermOccurrences:
    """Parallel arrays with one entry per use of a term on a photo, and totals by term and photo."""

    photo_indices: IntArray
    photographers: IntArray
    term_indices: IntArray
    """A tag keeps its vocabulary index; title words follow the last tag."""
    photographer_count_by_term: IntArray
    """Counted over the whole destination."""
    photographer_by_photo: IntArray
    annotated_photo_indices: IntArray
    """Sampled photos with any tag or with a usable title word. An index may repeat."""

    def count_shared_terms(self, labels: IntArray) -> tuple[IntArray, IntArray, IntArray]:
        """Count the photographers of each term in each cluster, given each photo's label.

        Return parallel arrays of cluster, term index and photographer count, omitting counts
        below `MIN_PHOTOGRAPHERS_PER_TAG`.
        """
        clusters, term_count = labels[self.photo_indices], len(self.photographer_count_by_term)
        clustered = np.flatnonzero(clusters != NOISE)
        pair_keys = clusters[clustered] * term_count + self.term_indices[clustered]
        pair_keys, counts = run_length_encode(
            repeat_group_per_member(pair_keys, self.photographers[clustered])
        )
        is_shared = counts >= MIN_PHOTOGRAPHERS_PER_TAG
        pair_keys = pair_keys[is_shared]
        return pair_keys // term_count, pair_keys % term_count, counts[is_shared]


def extract_term_occurrences(
    photos: pl.DataFrame, tags: Tags, config: TermConfig
) -> TermOccurrences:
    """Collect the terms of `photos`, except stop words, dropped tags and one photographer's terms.

    Large destinations are sampled by a hash of the key, so that no photo displaces another.
    """
    stride = min(photos.height // config.photos_per_stride + 1, config.max_stride)
    is_sampled = (photos["key"].hash() % stride == 0).to_numpy()
    sampled_uses = np.flatnonzero(is_sampled[tags.uses["photo_index"].to_numpy()])
    tag_photos = tags.uses["photo_index"].to_numpy()[sampled_uses].astype(int)
    tag_terms = tags.uses["tag"].to_numpy()[sampled_uses].astype(int)

    term_keys, title_rows, title_terms = _extract_title_words(tags, is_sampled, config)
    title_photos = np.flatnonzero(is_sampled)[title_rows]

    photo_indices = np.append(tag_photos, title_photos)
    term_indices = np.append(tag_terms, title_terms)
    photographer_by_photo = to_int_array(photos["photographer_index"])
    photographers = photographer_by_photo[photo_indices]
    counts = count_distinct_per_group(term_indices, photographers, len(term_keys))
    is_usable = (counts >= MIN_PHOTOGRAPHERS_PER_TAG) & ~mark_members(
        term_keys.to_list(), STOP_WORDS
    )
    is_usable[: len(tags.vocabulary)] &= tags.vocabulary["dropped"].is_null().to_numpy()
    kept = np.flatnonzero(is_usable[term_indices])
    return TermOccurrences(
        photo_indices=photo_indices[kept],
        photographers=photographers[kept],
        term_indices=term_indices[kept],
        photographer_count_by_term=counts,
        photographer_by_photo=photographer_by_photo,
        annotated_photo_indices=np.append(tag_photos, title_photos[is_usable[title_terms]]),
    )


def _extract_title_words(
    tags: Tags, is_sampled: BoolArray, config: TermConfig
) -> tuple[pl.Series, IntArray, IntArray]:
    """Return the keys of all terms, then each word's row among the sampled photos and its term."""
    codes, title_indices = factorize_integers(tags.titles.codes[is_sampled])
    unique_titles = tags.titles.texts[codes]
    # Single words suffice here, and `split_title_tokens` takes three times as long per title.
    word_pattern = rf"\p{{L}}{{{config.min_word_length},}}"
    word_lists = unique_titles.str.head(config.max_title_length).str.extract_all(word_pattern)
    words, word_codes = factorize_strings(word_lists.explode(empty_as_null=False))
    term_keys, term_indices = extend_vocabulary(tags.vocabulary["key"], normalize_series(words))
    word_counts = to_int_array(word_lists.list.len())
    ends = np.cumsum(word_counts)
    rows, word_indices = expand_ranges((ends - word_counts)[title_indices], ends[title_indices])
    return term_keys, rows, term_indices[word_codes[word_indices]]
