"""Lexical analysis and capitalization of names.

"Basilique de Fourvière" parses as a place type, a connector and a proper word.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from pipeline.text.lexicon import (
    ARTICLE_WORDS,
    BOUNDARY_WORDS,
    CAPTION_WORDS,
    COMPOUNDING_LANGUAGES,
    CONNECTOR_WORDS,
    ENGLISH,
    HONORIFICS,
    LEXICON_WORDS,
    MULTIWORD_PLACE_TYPES,
    PLACE_TYPES,
    STOP_WORDS,
    THEME_WORDS,
    WORD_LANGUAGES,
)
from pipeline.text.normalization import find_longest_suffix, normalize_text
from pipeline.text.place_types import PlaceType
from pipeline.text.tokenizer import WORD_PATTERN, split_normalized_words
from pipeline.text.word_boundaries import TYPE_PREFIXES

MIN_STEM_LENGTH = 3  # the "Hof" of Hofkirche
MAX_ACRONYM_LENGTH = 4

_CONSONANT_ACRONYM = re.compile("[b-df-hj-np-tv-xz]{3,}")
_COMPOUND_SUFFIXES = frozenset(
    word
    for word in PLACE_TYPES
    if WORD_LANGUAGES[word] & COMPOUNDING_LANGUAGES and (len(word) > 3 or not word.isascii())
    if word not in TYPE_PREFIXES
)
_IGNORED_WORDS = CONNECTOR_WORDS | {"s"}
_LOWER_CASE_WORDS = CONNECTOR_WORDS - ARTICLE_WORDS
_DEDICATION_WORDS = frozenset({"to", "a", "au"})  # "Monument to the Great Fire" is a name.
_ABBREVIATIONS = {"st": "saint", "ste": "sainte", "sankt": "saint"}
_DICTIONARY_WORDS = (LEXICON_WORDS - STOP_WORDS) | THEME_WORDS


class ParsedPhrase(NamedTuple):
    """The lexical structure of a phrase. All words are normalized."""

    tokens: tuple[str, ...]
    """All words, in order."""
    content_words: tuple[str, ...]
    """`tokens` without stop words."""
    proper_words: frozenset[str]
    """The content words that are in no word list."""
    place_types: tuple[PlaceType, ...]
    """The place types that the phrase mentions, starting with its grammatical head."""
    languages: frozenset[str]
    """The languages consistent with its listed words. Empty if there is no evidence."""
    is_sentence: bool
    """Whether it has words that a name does not have: "Sunset at the pond"."""
    signature: frozenset[str]
    """Its identity, invariant to word order, connectors and the language of its place type."""

    @property
    def place_type(self) -> PlaceType | None:
        return self.place_types[0] if self.place_types else None

    @property
    def theme(self) -> str | None:
        return (self.place_type and self.place_type.theme) or None

    @property
    def is_area(self) -> bool:
        return any(place_type.extent == "area" for place_type in self.place_types)

    @property
    def is_type_only(self) -> bool:
        """Whether the only content word is a place type: "Zoo", "The Monument"."""
        return len(self.content_words) == 1 and self.content_words[0] in PLACE_TYPES

    @property
    def ends_with_type(self) -> bool:
        """Whether a place type follows other words, as in English: "Fourvière Basilica"."""
        return len(self.content_words) > 1 and self.content_words[-1] in PLACE_TYPES

    @property
    def is_full_name(self) -> bool:
        """Whether it has both a place type and a proper word."""
        return bool(self.place_types and self.proper_words)


@lru_cache(maxsize=2**16)
def parse_phrase(text: str) -> ParsedPhrase:
    """Analyze the words of `text` with the lexicon."""
    tokens = _merge_multiword_type(split_normalized_words(text))
    # Only a space-delimited word is a boundary word: the "Or" of "Tête d'Or" is not.
    boundary_words = {normalize_text(word) for word in text.split()} & BOUNDARY_WORDS
    words = tuple(
        token for token in tokens if token not in _IGNORED_WORDS and token not in boundary_words
    )
    if tokens and tokens[0] in PLACE_TYPES and PLACE_TYPES[tokens[0]].name == "monument":
        boundary_words -= _DEDICATION_WORDS
    # Compounds are a fallback, so that "Brandenburg Gate" has no castle ("burg").
    type_words = [word for word in words if word in PLACE_TYPES] or _find_compound_types(words)
    connectors = [token for token in tokens if token in CONNECTOR_WORDS]
    languages = _detect_languages([*type_words, *connectors], words)
    is_head_final = languages & {ENGLISH, "de"} and "of" not in tokens
    if is_head_final and words[-1:] == tuple(type_words[-1:]):
        type_words.reverse()  # Tower Bridge is a bridge.
    proper_words = frozenset(word for word in words if not _is_dictionary_word(word))
    signature = frozenset(map(_canonicalize_word, words))
    return ParsedPhrase(
        tokens=tokens,
        content_words=words,
        proper_words=_intern_set(proper_words),
        place_types=tuple(PLACE_TYPES[word] for word in type_words),
        languages=_intern_set(languages),
        is_sentence=bool(boundary_words) or not CAPTION_WORDS.isdisjoint(tokens),
        signature=_intern_set(signature),
    )


def is_all_caps(text: str) -> bool:
    """Test whether `text` is in upper case and too long for an acronym."""
    return text.isupper() and len(text) > MAX_ACRONYM_LENGTH


def capitalize_name(text: str) -> str:
    """Convert `text` to title case, except for stop words. Keep capitals in mixed-case text."""
    if is_all_caps(text):
        text = text.lower()

    def capitalize_word(match: re.Match[str]) -> str:
        word, key = match[0], normalize_text(match[0])
        if match.start() and (key in STOP_WORDS or word == "s"):
            return word.lower() if key in _LOWER_CASE_WORDS else word
        if text[: match.start()].endswith("-") and not text.islower():
            return word  # Ryoan-ji
        if _CONSONANT_ACRONYM.fullmatch(word):
            return word.upper()
        return word[0].upper() + word[1:]

    return WORD_PATTERN.sub(capitalize_word, text)


@lru_cache(maxsize=2**12)
def _intern_set(words: frozenset[str]) -> frozenset[str]:
    """Return a recent set that equals `words`. A set takes 216 bytes, and most are repeats."""
    return words


def _is_dictionary_word(word: str) -> bool:
    return word in _DICTIONARY_WORDS or word.removesuffix("s") in _DICTIONARY_WORDS


def _canonicalize_word(word: str) -> str:
    return PLACE_TYPES[word].name if word in PLACE_TYPES else _ABBREVIATIONS.get(word, word)


def _find_compound_types(words: tuple[str, ...]) -> list[str]:
    """Return the place type words inside unlisted `words`: "kirche" for "frauenkirche"."""
    return list(
        filter(None, (_find_type_affix(word) for word in words if word not in LEXICON_WORDS))
    )


def _find_type_affix(word: str) -> str | None:
    if word.startswith(TYPE_PREFIXES):
        return max(filter(word.startswith, TYPE_PREFIXES), key=len)
    return find_longest_suffix(word, _COMPOUND_SUFFIXES, MIN_STEM_LENGTH if word.isascii() else 1)


def _detect_languages(marker_words: list[str], words: tuple[str, ...]) -> frozenset[str]:
    """Intersect the languages of `marker_words`, then narrow by `words`: Neues Museum is German."""
    languages: set[str] = set()
    if marker_words:
        languages = set.intersection(*(WORD_LANGUAGES[word] for word in marker_words))
    for word in words:
        if word not in WORD_LANGUAGES or word in HONORIFICS:
            continue
        if languages or marker_words:
            languages = languages & WORD_LANGUAGES[word] or languages
        else:
            languages = WORD_LANGUAGES[word]
    return frozenset(languages)


def _merge_multiword_type(tokens: tuple[str, ...]) -> tuple[str, ...]:
    """Merge the first multiword place type in `tokens` into one token: "hoteldeville"."""
    for start in range(len(tokens) - 1):
        for end in (start + 3, start + 2):
            if (key := "".join(tokens[start:end])) in MULTIWORD_PLACE_TYPES:
                return (*tokens[:start], key, *tokens[end:])
    return tokens
