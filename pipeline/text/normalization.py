"""Text normalization: "Fourvière", "fourviere" and "FOUR-VIERE" get one key, as on Flickr."""

import re
import unicodedata
from collections.abc import Set
from functools import lru_cache

import polars as pl

# Only Latin-style diacritics are removed. Japanese and Indic marks change the word.
_DIACRITICS = "[\u0300-\u036f]"
# Letters that have no Unicode decomposition.
_TRANSLITERATIONS = {
    "ß": "ss",
    "æ": "ae",
    "œ": "oe",
    "ø": "o",
    "ł": "l",
    "đ": "d",
    "ı": "i",
    "ς": "σ",
}
_TRANSLITERATION_TABLE = str.maketrans(_TRANSLITERATIONS)
_NON_ALPHANUMERIC = re.compile("[^a-z0-9]+")


def normalize_column(text: pl.Expr) -> pl.Expr:
    """Convert `text` to lower case and remove accents, spaces and punctuation."""
    return (
        text.str.normalize("NFKD")
        .str.to_lowercase()
        .str.replace_all(rf"{_DIACRITICS}|[^\p{{L}}\p{{N}}\p{{M}}]", "")
        .str.replace_many(_TRANSLITERATIONS)
        .str.normalize("NFC")
    )


def normalize_series(texts: pl.Series) -> pl.Series:
    """Apply `normalize_text` to `texts`, which has no nulls and few duplicates."""
    return pl.Series(texts.name, list(map(normalize_text, texts.to_list())), pl.String)


@lru_cache(maxsize=2**16)
def normalize_text(text: str) -> str:
    """Return the key that `normalize_column` gives for the string `text`."""
    if text.isascii():
        return _NON_ALPHANUMERIC.sub("", text.lower())
    decomposed = unicodedata.normalize("NFKD", text).lower()
    unaccented = re.sub(_DIACRITICS, "", decomposed).translate(_TRANSLITERATION_TABLE)
    alphanumeric = "".join(char for char in unaccented if unicodedata.category(char)[0] in "LNM")
    return unicodedata.normalize("NFC", alphanumeric)


def find_longest_suffix(word: str, suffixes: Set[str], min_stem_length: int) -> str | None:
    """Return the longest of `suffixes` that leaves `word` at least `min_stem_length` letters."""
    for start in range(min_stem_length, len(word)):
        if word[start:] in suffixes:
            return word[start:]
    return None
