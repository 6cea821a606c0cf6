"""The readings of a query as a name with optional qualifiers: "Frauenkirche" in "Dresden"."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from math import prod

from pipeline import gazetteer
from pipeline.search.config import SearchConfig
from pipeline.search.scoring import NameQuery, is_region_code
from pipeline.search.words import Words, format_facet, list_area_facets, list_joined_spellings
from pipeline.text.normalization import normalize_text

type Scope = Mapping[str, float]
"""The facets that one qualifier may denote, each with the quality of that match."""

MAX_QUALIFIER_WORDS = 4
MAX_SCOPES = 3
"""As in "Rome, Georgia, US"."""
MAX_REGION_CODE_LENGTH = 3
REGION_CODE_COUNTRIES = "AU", "CA", "US"
"""Countries whose regions are commonly abbreviated."""


@dataclass(frozen=True)
class Interpretation:
    """A name, and the scopes that a result must be within."""

    name: NameQuery
    scopes: tuple[Scope, ...] = ()

    def match_scopes(self, facets: Collection[str]) -> float:
        """Return the quality with which a result that has `facets` is within all scopes."""
        return prod(
            self.name.config.qualifier_quality * max(scope.get(facet, 0) for facet in facets)
            for scope in self.scopes
        )


def list_qualifier_keys(words: Words) -> dict[str, str]:
    """Map each spelling of each run of `words` that could be a qualifier to the typed key."""
    return {
        key: "".join(words[start:end])
        for start in range(len(words))
        for end in range(start + 1, min(start + MAX_QUALIFIER_WORDS, len(words)) + 1)
        for key in list_joined_spellings(words[start:end])
    }


def find_area_scopes(
    words: Words, qualifier_keys: Mapping[str, str], config: SearchConfig
) -> dict[str, dict[str, float]]:
    """Map the typed keys in `qualifier_keys` to the regions and countries that they name.

    The last of `words` may be incomplete or, after another word, a code.
    """
    scopes: dict[str, dict[str, float]] = defaultdict(dict)
    last_word = words[-1]
    if len(words) > 1 and len(last_word) <= MAX_REGION_CODE_LENGTH:
        scopes[last_word] = dict.fromkeys(_find_code_facets(last_word), config.region_code_quality)
    is_prefix = len(last_word) > MAX_REGION_CODE_LENGTH
    for area in gazetteer.search_areas(qualifier_keys, last_word if is_prefix else None):
        facet = list_area_facets(area.country_code, area.name)[area.kind == "region"]
        scope = scopes[qualifier_keys.get(area.key, last_word)]
        quality = 1 if area.key in qualifier_keys else config.prefix_quality
        scope[facet] = max(quality, scope.get(facet, 0))
    return scopes


def iterate_interpretations(
    words: Words, scopes: Mapping[str, Scope], config: SearchConfig
) -> Iterator[Interpretation]:
    """Yield all of `words` as a name, then each split whose head or tail is a key of `scopes`."""
    yield Interpretation(NameQuery(words, config))
    for index in range(1, len(words)):
        head, tail = words[:index], words[index:]
        for name_words, qualifier_words in (head, tail), (tail, head):
            if matched_scopes := _segment_qualifiers(qualifier_words, scopes):
                yield Interpretation(NameQuery(name_words, config), matched_scopes)


def _segment_qualifiers(words: Words, scopes: Mapping[str, Scope]) -> tuple[Scope, ...]:
    """Partition `words` into up to `MAX_SCOPES` keys of `scopes`, longest first, or return ()."""
    matched_scopes: list[Scope] = []
    while words and len(matched_scopes) < MAX_SCOPES:
        lengths = range(min(len(words), MAX_QUALIFIER_WORDS), 0, -1)
        length = next((length for length in lengths if scopes.get("".join(words[:length]))), 0)
        if not length:
            break
        matched_scopes.append(scopes["".join(words[:length])])
        words = words[length:]
    return () if words else tuple(matched_scopes)


@lru_cache(maxsize=2**10)
def _find_code_facets(code: str) -> list[str]:
    region_facets = [
        list_area_facets(country_code, name)[1]
        for country_code, name in gazetteer.list_regions(REGION_CODE_COUNTRIES)
        if is_region_code(code, normalize_text(name))
    ]
    return [*region_facets, format_facet("country", code.upper())]
