"""Extraction of possible names from titles: "Jordan Pond" from "Sunrise at Jordan Pond, 2012"."""

import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from pipeline.core.arrays import (
    BoolArray,
    IntArray,
    expand_ranges,
    extend_vocabulary,
    factorize_integers,
    factorize_strings,
    find_representative_rows,
    join_sorted_keys,
    look_up_sorted,
    mark_run_starts,
    run_length_encode,
    sort_unique,
)
from pipeline.text.config import PhraseConfig
from pipeline.text.lexicon import CONNECTOR_WORDS
from pipeline.text.title_index import TitleIndex
from pipeline.text.tokenizer import TitleTokens
from pipeline.text.word_boundaries import join_unspaced_words

_MISCASED = re.compile(f"[A-Z]{{5}}| ({'|'.join(sorted(map(str.title, CONNECTOR_WORDS)))}) ")


@dataclass(frozen=True)
class PhraseOccurrences:
    """Occurrences of phrases in titles. The first five arrays have one entry per occurrence."""

    photo_indices: IntArray
    term_indices: IntArray
    """Indices into `keys`."""
    spelling_indices: IntArray
    """Indices into `spellings`."""
    is_standalone: BoolArray
    """Whether the phrase extends from a delimiter or boundary word to the next delimiter."""
    is_mid_sentence: BoolArray
    """Whether a word directly precedes the phrase."""
    keys: pl.Series
    spellings: pl.Series
    scanned_photo_indices: IntArray
    """The photos whose titles were scanned, including those without a phrase."""

    def covers_photos(self, photo_indices: IntArray) -> bool:
        """Test whether the titles of all `photo_indices` were scanned."""
        return bool(np.isin(photo_indices, self.scanned_photo_indices, kind="table").all())

    def select_photos(self, photo_indices: IntArray) -> Self:
        """Return the occurrences in the titles of `photo_indices`."""
        mask = np.isin(self.photo_indices, photo_indices, kind="table")
        return replace(
            self,
            photo_indices=self.photo_indices[mask],
            term_indices=self.term_indices[mask],
            spelling_indices=self.spelling_indices[mask],
            is_standalone=self.is_standalone[mask],
            is_mid_sentence=self.is_mid_sentence[mask],
            scanned_photo_indices=photo_indices,
        )


def extract_phrases(
    titles: TitleIndex, photo_indices: IntArray, tag_keys: pl.Series
) -> PhraseOccurrences:
    """Extract the phrases from the titles of `photo_indices`.

    The result's `keys` start with the sorted `tag_keys`, so a phrase that is also a tag has that
    tag's index as its term index.
    """
    if not len(photo_indices):
        indices, flags = np.empty(0, np.int64), np.empty(0, bool)
        return PhraseOccurrences(
            indices, indices, indices, flags, flags, tag_keys, tag_keys.clear(), indices
        )
    codes, title_indices = factorize_integers(titles.codes[photo_indices])
    tokens = titles.tokenize(codes)
    first, last = _find_phrase_spans(tokens, titles.config.max_phrase_words)
    spellings, spelling_indices = factorize_strings(_join_spans(tokens.texts, first, last, " "))
    representatives = find_representative_rows(spelling_indices)
    spelling_keys = _join_spans(tokens.keys, first[representatives], last[representatives], "")
    keys, term_by_spelling = extend_vocabulary(tag_keys, spelling_keys)

    # Repeat the spans of each distinct title for every photo that has the title.
    photo_positions, spans = join_sorted_keys(tokens.title_indices[first], title_indices)
    previous, following = first[spans] - 1, last[spans] + 1
    starts_segment = (tokens.is_delimiter | tokens.is_boundary_word)[previous]
    ends_segment = (tokens.is_delimiter | tokens.is_number)[following]
    return PhraseOccurrences(
        photo_indices=photo_indices[photo_positions],
        term_indices=term_by_spelling[spelling_indices][spans],
        spelling_indices=spelling_indices[spans].astype(np.int64),
        is_standalone=starts_segment & ends_segment,
        is_mid_sentence=~tokens.is_delimiter[previous],
        keys=keys,
        spellings=spellings.to_frame().select(join_unspaced_words(pl.first())).to_series(),
        scanned_photo_indices=photo_indices,
    )


def select_spellings(
    phrases: PhraseOccurrences,
    photographers: IntArray,
    term_indices: IntArray,
    config: PhraseConfig,
) -> tuple[pl.Series, BoolArray]:
    """Select the spelling of each of `term_indices` by a weighted count of photographers.

    `photographers` holds each photo's photographer index. Return the spellings (null for a term
    in no title), and whether each is a proper noun: capitalized even in mid-sentence.
    """
    rows = np.flatnonzero(np.isin(phrases.term_indices, term_indices, kind="table"))
    row_spellings = phrases.spelling_indices[rows]
    pairs = sort_unique(row_spellings << 32 | photographers[phrases.photo_indices[rows]])
    spelling_indices, photographer_counts = run_length_encode(pairs >> 32)
    term_by_spelling = np.zeros(len(phrases.spellings), np.int64)
    term_by_spelling[row_spellings] = phrases.term_indices[rows]
    is_mid_sentence = np.zeros(len(phrases.spellings), bool)
    is_mid_sentence[row_spellings[phrases.is_mid_sentence[rows]]] = True

    texts, terms = phrases.spellings[spelling_indices].to_list(), term_by_spelling[spelling_indices]
    scores = photographer_counts * np.array([_weigh_spelling(text, config) for text in texts])
    order = np.lexsort((np.argsort(np.argsort(texts)), -scores, terms))
    best = order[mark_run_starts(terms[order])]
    has_capitals = np.array([text != text.lower() for text in texts], dtype=bool)
    is_proper = np.append(is_mid_sentence[spelling_indices] & has_capitals, False)
    selected = look_up_sorted(terms[best], best, term_indices, len(texts))
    return pl.Series([*texts, None], dtype=pl.String)[selected], is_proper[selected]


def _weigh_spelling(text: str, config: PhraseConfig) -> float:
    is_miscased = text in (text.lower(), text.upper()) or _MISCASED.search(text)
    case_weight = config.miscased_weight if is_miscased else 1
    return case_weight * (1 if text.isascii() else config.accented_weight)


def _find_phrase_spans(tokens: TitleTokens, max_words: int) -> tuple[IntArray, IntArray]:
    """Return the indices of the first and last token of every phrase.

    A phrase never splits a run of uncommon words, so "Bass Harbor Lighthouse" does not yield
    "Bass Harbor".
    """
    is_word, is_common = ~tokens.is_delimiter, tokens.is_common
    is_break = is_common | tokens.is_delimiter
    starts = np.flatnonzero(tokens.can_start_phrase & is_word & (is_common | np.roll(is_break, 1)))
    ends = np.flatnonzero(tokens.can_end_phrase & is_word & (is_common | np.roll(is_break, -1)))
    delimiters = np.flatnonzero(tokens.is_delimiter)
    limits = np.minimum(delimiters[np.searchsorted(delimiters, starts)], starts + max_words)
    first, last = expand_ranges(np.searchsorted(ends, starts), np.searchsorted(ends, limits))
    return starts[first], ends[last]


def _join_spans(tokens: pl.Series, first: IntArray, last: IntArray, separator: str) -> pl.Series:
    words = tokens.to_list()
    spans = zip(first.tolist(), (last + 1).tolist(), strict=True)
    return pl.Series([separator.join(words[start:end]) for start, end in spans], dtype=pl.String)
