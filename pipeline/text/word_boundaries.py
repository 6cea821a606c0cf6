"""Word boundaries in *unspaced* scripts, which separate no words: Chinese, Japanese and Thai.

`separate_unspaced_words` inserts spaces, so that titles in all scripts share one tokenizer, and
`join_unspaced_words` removes them from the resulting phrases.
"""

import re

import polars as pl
lazy from icu4py.breakers import WordBreaker

from pipeline.text.lexicon import BOUNDARY_WORDS, PLACE_TYPES
from pipeline.text.normalization import normalize_text

_THAI = "\u0e01-\u0e4e"
_UNSPACED = f"{_THAI}\u3005\u3041-\u30fa\u30fc\u3400-\u9fff"
UNSPACED_PATTERN = f"[{_UNSPACED}]"
"""One character of Thai, kana or Han."""

_RUN = re.compile(f"[{_THAI}]+|[{_UNSPACED.removeprefix(_THAI)}]+")
_TYPE_WORDS = sorted(filter(_RUN.match, PLACE_TYPES))
_TYPE_SUFFIXES = tuple(word for word in _TYPE_WORDS if not re.match(f"[{_THAI}]", word))
TYPE_PREFIXES = tuple(word for word in _TYPE_WORDS if word not in _TYPE_SUFFIXES)
"""Thai names start with their place type, whereas Chinese and Japanese names end with it."""
TYPED_NAME_PATTERN = f"^(?:{'|'.join(TYPE_PREFIXES)}).|.(?:{'|'.join(_TYPE_SUFFIXES)})$"
"""Matches the normalized key of an unspaced name that states its place type."""


def is_unspaced(text: str) -> bool:
    """Test whether `text` starts in an unspaced script."""
    return not text.isascii() and _RUN.match(text) is not None


def separate_unspaced_words(titles: pl.Series) -> pl.Series:
    """Insert spaces between the unspaced words of `titles`, by ICU's dictionaries.

    The delimiter "|" surrounds each run of such words, and replaces the boundary words in it.
    """
    indices = titles.str.contains(UNSPACED_PATTERN).arg_true()
    if indices.is_empty():
        return titles
    return titles.clone().scatter(indices, [_RUN.sub(_split_run, text) for text in titles[indices]])


def join_unspaced_words(phrase: pl.Expr) -> pl.Expr:
    """Remove the spaces that `separate_unspaced_words` inserted into `phrase`."""
    return phrase.str.replace_all(f" ({UNSPACED_PATTERN})", "$1")


def _split_run(run: re.Match[str]) -> str:
    # ICU selects the dictionary by script, so the root locale serves all three languages.
    words = (
        "|" if normalize_text(word) in BOUNDARY_WORDS else word for word in WordBreaker(run[0], "")
    )
    return f"|{' '.join(words)}|"
