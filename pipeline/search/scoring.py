"""The quality of a match between the words of a query and a name, from 0 to 1."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import NamedTuple

lazy from rapidfuzz import process
lazy from rapidfuzz.distance import OSA, LCSseq

from pipeline.search.config import SearchConfig
from pipeline.search.words import (
    Words,
    find_type_facet,
    list_joined_spellings,
    list_name_terms,
    list_word_spellings,
)
from pipeline.text.edit_distance import MIN_WORD_LENGTH
from pipeline.text.lexicon import STOP_WORDS


class TermGroup(NamedTuple):
    """The alternatives for one word of a query."""

    prefix: str
    terms: list[str]


@dataclass(frozen=True)
class NameQuery:
    """The words of a query that are compared with a result's own name."""

    words: Words
    config: SearchConfig

    @cached_property
    def keys(self) -> list[str]:
        """The words run together: first as typed, then with other spellings of abbreviations."""
        return list_joined_spellings(self.words)

    @cached_property
    def required_words(self) -> Words:
        """The words that a name must match, which exclude stop words if there are others."""
        return tuple(word for word in self.words if word not in STOP_WORDS) or self.words

    @cached_property
    def type_facets(self) -> dict[str, str | None]:
        """The place type facet of each required word, and of the joined words."""
        return {word: find_type_facet(word) for word in (*self.required_words, self.keys[0])}

    def list_term_groups(self, corrections: Mapping[str, Sequence[str]]) -> list[list[TermGroup]]:
        """Return the ways to retrieve the name, each a list of groups that must all match.

        `corrections` maps a word, or the joined words, to the indexed terms one typo away.
        """

        def create_group(word: str, spellings: Sequence[str]) -> TermGroup:
            type_facets = filter(None, [self.type_facets[word]])
            return TermGroup(word, [*spellings[1:], *corrections.get(word, ()), *type_facets])

        word_groups = [
            create_group(word, list_word_spellings(word)) for word in self.required_words
        ]
        joined_groups = [create_group(self.keys[0], self.keys)]
        return [joined_groups, word_groups] if len(self.words) > 1 else [joined_groups]

    def match_key(self, name_key: str) -> float:
        """Return the quality of the match with the whole normalized name `name_key`."""
        return 1.0 if name_key in self.keys else self._match_terms(self.keys[0], (name_key,))

    def match_name(self, name_words: Words, facets: Collection[str]) -> float:
        """Return the quality of the best match with `name_words` or with the type in `facets`."""
        key_quality = self.match_key("".join(name_words))
        if key_quality == 1:
            return key_quality
        terms = list_name_terms(name_words)
        quality = self._match_word(self.keys[0], terms, facets)
        if len(self.words) > 1:
            qualities = (self._match_word(word, terms, facets) for word in self.required_words)
            quality = max(quality, prod(qualities))
        coverage = min(1, len(self.keys[0]) / sum(map(len, name_words)))
        word_factor = self.config.word_quality * (1 + coverage) / 2
        return max(key_quality, word_factor * quality)

    def _match_word(self, word: str, terms: Words, facets: Collection[str]) -> float:
        if any(map(terms.__contains__, list_word_spellings(word))):
            return 1.0
        if self.type_facets[word] in facets:
            return self.config.type_quality
        return self._match_terms(word, terms)

    def _match_terms(self, word: str, terms: Words) -> float:
        if lengths := [len(term) for term in terms if term.startswith(word)]:
            return self.config.prefix_quality * (1 + len(word) / min(lengths)) / 2
        if len(word) < MIN_WORD_LENGTH:
            return 0
        closest_term = process.extractOne(word, terms, scorer=OSA.distance, score_cutoff=1)
        return self.config.typo_quality if closest_term else 0


def is_region_code(code: str, region_key: str) -> bool:
    """Return whether `code` abbreviates `region_key`, as "tx" does "texas" and "ny" "newyork"."""
    return region_key.startswith(code[0]) and LCSseq.similarity(code, region_key) == len(code)


def compute_score(quality: float, weight: float, is_alias: bool, config: SearchConfig) -> float:
    """Combine a match's `quality` with its result's `weight` in photographers.

    A result has many aliases, so one of them often matches inexactly by chance. If `is_alias` is
    set, `quality` is therefore squared.
    """
    quality *= config.alias_quality * quality if is_alias else 1
    return float(quality * (1 + weight) ** config.prior_exponent)
