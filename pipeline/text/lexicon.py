"""The word lists of `pipeline/data`. All lookups are by normalized key."""

import re
import tomllib
from collections.abc import Iterable
from functools import lru_cache
from itertools import combinations

from pipeline.core.destination_info import DestinationInfo
from pipeline.text.data_files import read_data_file, read_data_rows
from pipeline.text.normalization import normalize_text
from pipeline.text.place_types import PLACE_TYPES_BY_NAME, PlaceType
from pipeline.text.themes import THEME_KEYWORDS

ENGLISH = "en"
OTHER_LANGUAGE = "other"
COMPOUNDING_LANGUAGES = frozenset({"de", "nl", OTHER_LANGUAGE})
"""Languages that may write a name and its place type as one word: Frauenkirche."""


DISPLAY_SPELLINGS: dict[str, str] = {}
"""The spelling of each listed word, with its accents and spaces."""
WORD_LANGUAGES: dict[str, set[str]] = {}
"""The languages of each place type word, connector and generic word."""


def _register_words(words: Iterable[str], language: str | None = None) -> frozenset[str]:
    """Add `words` to `DISPLAY_SPELLINGS` and `WORD_LANGUAGES`, and return their keys."""
    keys = set()
    for word in filter(None, words):
        keys.add(key := normalize_text(word))
        if word.isascii() or key not in DISPLAY_SPELLINGS:  # Prefer "detail" to "détail".
            DISPLAY_SPELLINGS[key] = word.replace("_", " ")
        if language:
            WORD_LANGUAGES.setdefault(key, set()).add(language)
    return frozenset(keys)


def _register_by_language(word_lists: dict[str, str]) -> frozenset[str]:
    return frozenset(
        key
        for language, words in word_lists.items()
        for key in _register_words(words.split(), language)
    )


def _load_place_types() -> dict[str, PlaceType]:
    place_types: dict[str, PlaceType] = {}
    for row in read_data_rows("place_type_words.csv"):
        place_type = PLACE_TYPES_BY_NAME[row.pop("type")]
        for language, words in row.items():
            for key in _register_words(words.split("|"), language):
                place_types.setdefault(key, place_type)
    return place_types


PLACE_TYPES = _load_place_types()
"""The place type that each word denotes, in any language."""

# lexicon.toml describes each of these lists.
_LEXICON = tomllib.loads(read_data_file("lexicon.toml"))
CONNECTOR_WORDS = _register_by_language(_LEXICON["connectors"])
BOUNDARY_WORDS = _register_words(_LEXICON["words"]["boundaries"].split()) - CONNECTOR_WORDS
ARTICLE_WORDS = _register_words(_LEXICON["words"]["articles"].split())
HONORIFICS = _register_words(_LEXICON["words"]["honorifics"].split())
CAPTION_WORDS = _register_words(_LEXICON["words"]["captions"].split())
GIVEN_NAMES = _register_words(_LEXICON["words"]["given_names"].split())
GENERIC_WORDS = _register_by_language(_LEXICON["generic"])
SPELLING_CORRECTIONS: dict[str, str] = _LEXICON["corrections"]
THEME_WORDS = _register_words(word for words in THEME_KEYWORDS.values() for word in words)

STOP_WORDS = CONNECTOR_WORDS | BOUNDARY_WORDS
COMMON_WORDS = STOP_WORDS | CAPTION_WORDS | GENERIC_WORDS
LEXICON_WORDS = COMMON_WORDS | PLACE_TYPES.keys()
MULTIWORD_PLACE_TYPES = frozenset(key for key in PLACE_TYPES if " " in DISPLAY_SPELLINGS[key])


def restore_spelling(key: str, raw_text: str) -> str:
    """Return the listed word `key` with the accents or spaces that `raw_text` lacks."""
    is_plain_ascii = raw_text.isascii() and raw_text.isalpha()
    spelling = DISPLAY_SPELLINGS.get(key, raw_text)
    return spelling if is_plain_ascii or not spelling.isalpha() else raw_text


def get_country_languages(country_code: str | None) -> set[str]:
    """Return the lexicon's languages that are local in the ISO 3166 country `country_code`."""
    countries = _LEXICON["countries"].items()
    languages = {language for language, codes in countries if country_code in codes.split()}
    return languages or {OTHER_LANGUAGE}


@lru_cache(maxsize=16)
def get_toponyms(destination: DestinationInfo) -> frozenset[str]:
    """Return the normalized names of `destination` and of the areas that contain it.

    Merged regions keep the names of their parts, so any two or more consecutive words of the
    region's name count: Rhône-Alpes in Auvergne-Rhône-Alpes. A single word does not, because it
    often denotes a river or a mountain range.
    """
    words = [normalize_text(word) for word in re.split("[ -]", destination.region or "")]
    subregions = {
        "".join(words[first : last + 1])
        for first, last in combinations(range(len(words)), 2)
        if STOP_WORDS.isdisjoint((words[first], words[last]))
    }
    names = destination.name, destination.region, destination.country, destination.country_code
    keys = {normalize_text(name) for name in names if name}
    return destination.aliases | destination.surroundings | subregions | keys
