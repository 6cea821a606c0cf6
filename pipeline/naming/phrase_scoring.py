"""Scoring of the terms at each landmark as possible names.

A phrase's score is a geometric mean of three weights, times the `FormFactors` that apply to it: its
own, that of all its variants ("Asinelli Tower", "Torre degli Asinelli"), and that of its most used
word, the *anchor*. `config` defines support, concentration and dominance.
"""

from collections import defaultdict
from collections.abc import Mapping
from itertools import filterfalse
from math import prod, sqrt
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import polars as pl

from pipeline.core.arrays import IntArray, compute_index_within_group, mark_members, to_int_array
from pipeline.core.destination_info import DestinationInfo
from pipeline.naming.config import PhraseScoringConfig
from pipeline.naming.name_plausibility import (
    LocalPhrase,
    Mention,
    is_plausible_name,
    starts_with_article,
)
from pipeline.tags.vocabulary import MIN_PHOTOGRAPHERS_PER_TAG, has_significant_support
from pipeline.text.lexicon import (
    COMMON_WORDS,
    ENGLISH,
    PLACE_TYPES,
    get_country_languages,
    get_toponyms,
)
from pipeline.text.normalization import normalize_text
from pipeline.text.phrase_parser import ParsedPhrase, capitalize_name, parse_phrase
from pipeline.text.word_boundaries import is_unspaced

# "Opéra de Lyon". Other languages put the town first: "Dresden Zoo".
_GENITIVE_CONNECTORS = {"fr": "de", "es": "de", "pt": "de", "it": "di"}


class ScoredPhrase(NamedTuple):
    """A term that could name a landmark."""

    key: str
    text: str
    """The display form."""
    parsed: ParsedPhrase
    photographer_count: int
    support: float
    word_support: float
    """The greater of `support` and the support of its most used word."""
    dominance: float
    is_local: bool
    """Whether `dominance` reaches `min_local_dominance`."""
    is_area: bool
    """Whether it denotes an area that visitors walk through, not an object that they look at."""
    score: float


type PhrasesByRank = Mapping[int, list[ScoredPhrase]]


def score_phrases(
    mentions: pl.DataFrame,
    landmark_photographer_counts: IntArray,
    destination: DestinationInfo,
    config: PhraseScoringConfig,
) -> PhrasesByRank:
    """Return the possible names in `mentions`, best first, for each landmark that has any."""
    ranks = to_int_array(mentions["landmark_rank"])
    counts = to_int_array(mentions["photographer_count"])
    totals = landmark_photographer_counts[ranks]
    weights = counts * mentions["concentration"].to_numpy() ** config.concentration_exponent
    is_significant = has_significant_support(counts, totals, config.support_factor)
    is_shared_title = to_int_array(mentions["standalone_count"]) >= MIN_PHOTOGRAPHERS_PER_TAG
    derived = {
        "support": counts / totals,
        "weight": weights,
        "landmark_has_titles": (np.bincount(ranks, is_shared_title) > 0)[ranks],
    }
    mentions = mentions.hstack(pl.DataFrame(derived))[[*Mention._fields]]

    # A bare place type that dominates elsewhere refers to a neighbouring landmark.
    keys = mentions["key"].to_list()
    is_local = mentions["dominance"].to_numpy() >= config.min_local_dominance
    is_type = mark_members(keys, PLACE_TYPES.keys())
    rows = np.flatnonzero(np.where(is_type, is_local, ~mark_members(keys, COMMON_WORDS)))
    rows = rows[np.argsort(-weights[rows], kind="stable")]
    rows = rows[compute_index_within_group(ranks[rows]) < config.max_phrases_per_landmark]

    eligible, significant = defaultdict(list), defaultdict(list)
    records = map(Mention._make, zip(*(column.to_list() for column in mentions[rows]), strict=True))
    for rank, has_support, mention in zip(
        ranks[rows].tolist(), is_significant[rows].tolist(), records, strict=True
    ):
        eligible[rank].append(mention)
        if has_support:
            significant[rank].append(mention)
    scorer = _PhraseScorer(destination, config)
    return {
        rank: scorer.score_mentions(eligible[rank], significant[rank])
        for rank in sorted(significant)
    }


class _PhraseScorer:
    """Scores mentions in the context of one destination, whose own name occurs in many."""

    def __init__(self, destination: DestinationInfo, config: PhraseScoringConfig) -> None:
        self._destination, self._config = destination, config
        self._destination_key = normalize_text(destination.name)
        self._is_village = (destination.population or 0) < config.max_village_population
        self._toponyms = get_toponyms(destination)
        self._parse_cache: dict[str, LocalPhrase] = {}
        self._display_cache: dict[str, str] = {}

    def score_mentions(
        self, mentions: list[Mention], significant: list[Mention]
    ) -> list[ScoredPhrase]:
        """Score the `mentions` that share an identifier with one of `significant`.

        Both lists belong to one landmark and are sorted by descending weight.
        """
        config = self._config
        anchors_by_identifier: dict[str, Mention] = {}
        for mention in significant:
            for identifier in self._parse_text(mention.text).identifiers:
                anchors_by_identifier.setdefault(identifier, mention)

        mentions = _drop_fragments(mentions, config)
        weights_by_signature: defaultdict[frozenset[str], float] = defaultdict(float)
        for mention in mentions:
            weights_by_signature[self._parse_text(mention.text).parsed.signature] += mention.weight

        scored = []
        for mention in mentions:
            phrase = self._parse_text(mention.text)
            anchors = list(filter(None, map(anchors_by_identifier.get, phrase.identifiers)))
            if not anchors or not (factor := self._compute_factor(mention, phrase)):
                continue
            anchor = max(anchors, key=attrgetter("weight"))
            if mention.landmark_has_titles and not (mention.title_count or anchor.title_count):
                factor *= config.factors.tag_only
            if mention.text not in self._display_cache:
                self._display_cache[mention.text] = self._format_name(mention.text)
            is_diffuse = mention.concentration < config.min_specific_concentration
            # One photographer may use several variants, so the anchor's weight bounds their sum.
            variant_weight = min(weights_by_signature[phrase.parsed.signature], anchor.weight)
            phrase_weight = sqrt(mention.weight * variant_weight)
            scored.append(
                ScoredPhrase(
                    key=mention.key,
                    text=self._display_cache[mention.text],
                    parsed=phrase.parsed,
                    photographer_count=mention.photographer_count,
                    support=mention.support,
                    word_support=max(mention.support, anchor.support),
                    dominance=mention.dominance,
                    is_local=mention.dominance >= config.min_local_dominance,
                    is_area=phrase.parsed.is_area if phrase.parsed.place_type else is_diffuse,
                    score=factor * sqrt(phrase_weight * anchor.weight),
                )
            )
        return sorted(scored, key=attrgetter("score"), reverse=True)

    def _parse_text(self, text: str) -> LocalPhrase:
        if cached := self._parse_cache.get(text):
            return cached
        parsed, key = parse_phrase(text), normalize_text(text)
        toponym_words = parsed.proper_words & _find_toponym_words(parsed.tokens, self._toponyms)
        distinctive_words = (
            parsed.proper_words - toponym_words if toponym_words else parsed.proper_words
        )
        unique_types = [each.name for each in parsed.place_types[:1] if each.extent == "single"]
        identifiers = sorted(distinctive_words) or unique_types or [key]
        if self._is_village and self._extends_destination_name(key, parsed):
            identifiers.append(self._destination_key)
        if toponym_words:  # "Jardin Botanique de Lyon" equals "Jardin Botanique".
            parsed = parsed._replace(signature=parsed.signature - toponym_words or parsed.signature)
        phrase = self._parse_cache[text] = LocalPhrase(parsed, distinctive_words, identifiers)
        return phrase

    def _extends_destination_name(self, key: str, parsed: ParsedPhrase) -> bool:
        """Test whether the phrase is the destination's name with a place type: "Ellora Caves"."""
        contains_name = key != self._destination_key and self._destination_key in key
        return contains_name and parsed.theme is not None

    def _compute_factor(self, mention: Mention, phrase: LocalPhrase) -> float:
        """Return the multiplier of the mention's score, or 0 if it cannot be a name."""
        config = self._config
        # A national park's name occurs at all of its landmarks, and names none of them.
        is_specific = mention.concentration >= config.min_specific_concentration
        is_main_site = is_specific and self._extends_destination_name(mention.key, phrase.parsed)
        if mention.key in self._toponyms and not is_main_site:
            return self._compute_toponym_factor(mention, phrase.parsed)
        if not is_plausible_name(mention, phrase, config):
            return 0
        factor = _compute_form_factor(mention, phrase.parsed, config)
        is_extension = is_main_site and self._destination_key in phrase.identifiers
        return factor * config.factors.extends_destination if is_extension else factor

    def _compute_toponym_factor(self, mention: Mention, parsed: ParsedPhrase) -> float:
        """Score the destination's own name, which may be that of its landmark: Stonehenge."""
        if mention.key != self._destination_key or mention.dominance < 1:
            return 0
        config, population = self._config, self._destination.population or 0
        if self._is_village and mention.concentration >= config.min_specific_concentration:
            return config.factors.has_place_type if parsed.place_type or not population else 1
        is_dominant = min(mention.concentration, mention.support) >= config.dominant_share
        is_small_town = population < config.max_small_town_population
        return float(is_small_town and is_dominant)

    def _format_name(self, text: str) -> str:
        """Capitalize `text`, and add the destination's name to a bare place type."""
        town = self._destination.name
        if normalize_text(text) == self._destination_key:
            return town
        name, parsed = capitalize_name(text), parse_phrase(text)
        if parsed.is_full_name:
            return name.removeprefix("The ")
        if not parsed.is_type_only or starts_with_article(text):
            return name
        local_languages = get_country_languages(self._destination.country_code)
        languages = parsed.languages & local_languages & _GENITIVE_CONNECTORS.keys()
        if languages and ENGLISH not in parsed.languages:
            return f"{name} {_GENITIVE_CONNECTORS[min(languages)]} {town}"
        return f"{town} {name}"


def _drop_fragments(mentions: list[Mention], config: PhraseScoringConfig) -> list[Mention]:
    """Drop the phrases that mostly occur inside a longer name, and not on their own.

    "Pont Maréchal" is a fragment of "Pont Maréchal Juin". Unspaced text does not show where a name
    starts or ends, so there the longest phrase wins regardless: 青石塔公园, not 石塔公园.
    """
    names = [
        mention
        for mention in mentions
        if (mention.standalone_count or is_unspaced(mention.key))
        and (parsed := parse_phrase(mention.text)).place_type
        and not parsed.is_sentence
    ]

    def is_fragment(mention: Mention) -> bool:
        if (mention.standalone_count or mention.tag_count) and not is_unspaced(mention.key):
            return False
        min_count = config.dominant_share * mention.photographer_count
        return any(
            mention is not name and mention.key in name.key and name.photographer_count >= min_count
            for name in names
        )

    return list(filterfalse(is_fragment, mentions))


def _find_toponym_words(tokens: tuple[str, ...], toponyms: frozenset[str]) -> set[str]:
    """Return the `tokens` that form `toponyms` of up to three words: Buenos Aires."""
    words = set(toponyms.intersection(tokens))
    for start in range(len(tokens) - 1):
        for ngram in (tokens[start : start + 2], tokens[start : start + 3]):
            if "".join(ngram) in toponyms:
                words.update(ngram)
    return words


def _compute_form_factor(
    mention: Mention, parsed: ParsedPhrase, config: PhraseScoringConfig
) -> float:
    factors = config.factors
    standalone_share = mention.standalone_count / max(mention.title_count - 1, 1)
    conditions = (
        (factors.has_place_type, parsed.place_type is not None),
        (factors.multiword, not parsed.place_type and len(parsed.content_words) > 1),
        (factors.no_proper_word, not parsed.proper_words),
        (factors.type_only, parsed.is_type_only),
        (
            factors.never_standalone,
            mention.title_count > 1 and standalone_share < config.min_standalone_share,
        ),
        (factors.non_latin_script, not mention.key.isascii()),
    )
    return prod((factor for factor, applies in conditions if applies), start=1.0)
