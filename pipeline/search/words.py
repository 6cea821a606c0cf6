"""The words of names and queries, and the index terms that stand for them."""

import re
from collections import defaultdict
from functools import cache, lru_cache
from itertools import islice, pairwise, product

from pipeline.text.concepts import load_concepts_by_key
from pipeline.text.data_files import read_data_rows
from pipeline.text.lexicon import PLACE_TYPES
from pipeline.text.normalization import normalize_text
from pipeline.text.place_types import PLACE_TYPES_BY_NAME
from pipeline.text.word_boundaries import UNSPACED_PATTERN

type Words = tuple[str, ...]

MAX_NAME_WORDS = 24
MIN_ACRONYM_WORDS = 3
MAX_SPELLINGS = 8
FACET_MARKER = "#"
"""Starts each term that is a facet and not text. `normalize_text` removes it from any text."""

_SEPARATOR = re.compile(rf"[\s'’‘`´\-‐–—/.,;:()·・，、]+|(?={UNSPACED_PATTERN})")


def split_words(text: str) -> Words:
    """Split `text` into normalized words. In an unspaced script, each character starts one."""
    return tuple(filter(None, map(normalize_text, _SEPARATOR.split(text))))[:MAX_NAME_WORDS]


@lru_cache(maxsize=2**14)
def list_name_terms(words: Words) -> Words:
    """Return the terms of a name: its `words`, their joined pairs and suffixes, an acronym."""
    suffixes = ["".join(words[start:]) for start in range(len(words))]
    is_acronym = len(words) >= MIN_ACRONYM_WORDS and suffixes[0].isascii()
    acronyms = ["".join(word[0] for word in words)] if is_acronym else []
    return tuple(dict.fromkeys([*words, *map("".join, pairwise(words)), *suffixes, *acronyms]))


def format_facet(facet: str, value: object = "") -> str:
    """Return the index term that restricts `facet`, such as "country", to `value`."""
    return f"{FACET_MARKER}{facet}{FACET_MARKER}{str(value).encode().hex()}"


@lru_cache(maxsize=2**12)
def list_area_facets(country_code: str | None, region: str | None) -> tuple[str, str]:
    """Return the facets of a destination or town in `region` of the country `country_code`."""
    return format_facet("country", country_code), format_facet("region", f"{country_code} {region}")


def list_type_facets(place_type: str | None) -> list[str]:
    """Return the facets of a sight of `place_type`, by which "church" also finds a basilica."""
    names = [place_type, PLACE_TYPES_BY_NAME[place_type].family] if place_type else []
    return [format_facet("type", name) for name in dict.fromkeys(names)]


def find_type_facet(key: str) -> str | None:
    """Return the facet of the place type that `key` states, in any language or as a plural."""
    concept_key = normalize_text(load_concepts_by_key().get(key, ""))
    place_type = PLACE_TYPES.get(key) or PLACE_TYPES.get(concept_key)
    return format_facet("type", place_type.name) if place_type else None


def list_word_spellings(word: str) -> Words:
    """Return `word`, followed by its abbreviations or by the words that it abbreviates."""
    return (word, *_load_abbreviations().get(word, ()))


def list_joined_spellings(words: Words) -> list[str]:
    """Return the keys of `words` run together, with each choice of `list_word_spellings`."""
    choices = product(*map(list_word_spellings, words))
    return ["".join(choice) for choice in islice(choices, MAX_SPELLINGS)]


@cache
def _load_abbreviations() -> dict[str, list[str]]:
    spellings = defaultdict(list)
    for row in read_data_rows("abbreviations.csv"):
        for word in map(normalize_text, row["words"].split("|")):
            spellings[row["abbreviation"]].append(word)
            spellings[word].append(row["abbreviation"])
    return dict(spellings)
