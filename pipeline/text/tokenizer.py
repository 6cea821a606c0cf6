"""The tokenizers for names and labels, and for photo titles."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl

from pipeline.core.arrays import (
    BoolArray,
    IntArray,
    factorize_strings,
    join_sorted_keys,
    mark_members,
)
from pipeline.core.destination_info import DestinationInfo
from pipeline.text.blacklist import is_blacklisted
from pipeline.text.lexicon import (
    ARTICLE_WORDS,
    BOUNDARY_WORDS,
    COMMON_WORDS,
    HONORIFICS,
    STOP_WORDS,
    get_toponyms,
)
from pipeline.text.normalization import normalize_series, normalize_text
from pipeline.text.word_boundaries import UNSPACED_PATTERN, separate_unspaced_words

WORD_PATTERN = re.compile(r"[^\s'’-]+")
"""A word of a name or label. Spaces, apostrophes and hyphens separate words."""

_MARKUP = r"<[^>]*>?|&#?[a-z0-9]+;|https?://[^ ]+|\\n"
_QUOTATION = r"(^|\s)'(.*?)'(\W|$)"
_ABBREVIATION = r"(^|[ -])([SsMm][Tt]e?)\. ?"
_MISSING_APOSTROPHE = r"([ -][dlDL])([AEÉHIÎOU][a-zô])"
# A title word may contain hyphens and apostrophes. Any other symbol is a token of its own.
_TITLE_TOKEN = r"[\p{L}\p{N}\p{M}]+(?:['-][\p{L}\p{N}\p{M}]+)*'?|[^\s_]"
_KEY = pl.col("key")
_KEY_FLAGS = {
    "is_number": _KEY.str.contains("^[1-9][0-9]$"),
    "is_noise": _KEY.str.contains("^$|[0-9]") | is_blacklisted(_KEY),
    "is_unspaced": _KEY.str.contains(UNSPACED_PATTERN),
}
_INVALID_FIRST_WORDS = STOP_WORDS - ARTICLE_WORDS
_INVALID_LAST_WORDS = STOP_WORDS | HONORIFICS
_SEGMENT_BOUNDARY_WORDS = BOUNDARY_WORDS | {"the"}


@lru_cache(maxsize=2**16)
def split_normalized_words(text: str) -> tuple[str, ...]:
    """Split the name or label `text` into words, and normalize each."""
    return tuple(map(normalize_text, WORD_PATTERN.findall(text)))


def split_title_tokens(title: pl.Expr) -> pl.Expr:
    """Split `title` into a list of words and symbols that ends with the delimiter "|".

    Markup, URLs and quotation marks become delimiters.
    """
    return (
        title.str.replace_all("’", "'", literal=True)
        .str.replace_all(_MARKUP, "|")
        .str.replace_all(_QUOTATION, "|$2|$3")
        .str.replace_all(_ABBREVIATION, "$1$2 ")
        .str.replace_all(_MISSING_APOSTROPHE, "$1'$2")
        .add("|")
        .str.extract_all(_TITLE_TOKEN)
    )


_FIRST_COLUMN_TOKENS = split_title_tokens(pl.first())


class TitleTokens(NamedTuple):
    """Parallel arrays with one entry per token. Every title ends with a delimiter."""

    title_indices: IntArray
    texts: pl.Series
    keys: pl.Series
    is_delimiter: BoolArray
    """No phrase contains the token: punctuation, a year, a camera model."""
    is_common: BoolArray
    """A common word, a toponym or an unspaced word. A phrase may start or end on either side."""
    can_start_phrase: BoolArray
    can_end_phrase: BoolArray
    is_boundary_word: BoolArray
    """A stop word that separates a name from the rest of a sentence."""
    is_number: BoolArray
    """A two-digit number, which may be part of a name: Pier 39."""

    def select_titles(self, title_indices: IntArray) -> TitleTokens:
        """Return the tokens of `title_indices`, which may repeat, with the titles indexed anew."""
        new_indices, rows = join_sorted_keys(self.title_indices, title_indices)
        return TitleTokens._make([new_indices, *(column[rows] for column in self[1:])])


def tokenize_titles(
    titles: pl.Series, destination: DestinationInfo, max_title_length: int
) -> TitleTokens:
    """Tokenize the first `max_title_length` characters of `titles` and classify each token."""
    spaced_titles = separate_unspaced_words(titles.str.head(max_title_length))
    token_lists = spaced_titles.to_frame().select(_FIRST_COLUMN_TOKENS).to_series()
    texts, codes = factorize_strings(token_lists.explode())
    keys = normalize_series(texts)
    flags = keys.to_frame("key").select(**_KEY_FLAGS)
    is_number, is_noise, is_unspaced = (column.to_numpy() for column in flags)
    key_list = keys.to_list()
    is_common = mark_members(key_list, COMMON_WORDS) | is_number
    is_toponym = mark_members(key_list, get_toponyms(destination))
    return TitleTokens(
        title_indices=np.repeat(np.arange(len(token_lists)), token_lists.list.len().to_numpy()),
        texts=texts[codes],
        keys=keys[codes],
        is_delimiter=(is_noise & ~is_common)[codes],
        is_common=(is_common | is_toponym | is_unspaced)[codes],
        can_start_phrase=~(mark_members(key_list, _INVALID_FIRST_WORDS) | is_number)[codes],
        can_end_phrase=~mark_members(key_list, _INVALID_LAST_WORDS)[codes],
        is_boundary_word=mark_members(key_list, _SEGMENT_BOUNDARY_WORDS)[codes],
        is_number=is_number[codes],
    )
