"""The provider of names that photographers use in tags and titles."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import product

from pipeline.naming.assignment import NameCandidate, NameRegistry, Referent
from pipeline.naming.config import NamingConfig, PhotographerNameConfig
from pipeline.naming.models import LandmarkName, NameSource
from pipeline.naming.phrase_scoring import PhrasesByRank, ScoredPhrase
from pipeline.text.lexicon import ENGLISH, PLACE_TYPES
from pipeline.text.normalization import normalize_text
from pipeline.text.phrase_parser import ParsedPhrase
from pipeline.text.tokenizer import WORD_PATTERN


def propose_photographer_names(
    phrases: PhrasesByRank, local_languages: set[str], config: NamingConfig, registry: NameRegistry
) -> Iterator[NameCandidate]:
    """Yield `phrases` by descending score, so that a name goes where its evidence is strongest.

    Then yield compound names for the landmarks that comprise two buildings, or one and its area.
    """
    name_config = config.photographers
    # "Arc de Triomphe" is not short for "Arc de Triomphe du Carrousel" if it dominates a landmark.
    independent_signatures = {
        best.parsed.signature
        for ranked in phrases.values()
        for best in ranked[:1]
        if best.parsed.is_full_name
        and best.support >= config.scoring.dominant_share
        and best.photographer_count >= name_config.min_independent_count
    }
    accepted: dict[int, ScoredPhrase] = {}
    for rank, phrase in _rank_proposals(phrases, name_config):
        if rank in registry.names or registry.get_referent(phrase.parsed):
            continue
        available = _get_available_phrases(phrases[rank], registry)
        shown, local = _select_languages(phrase, available, local_languages, name_config)
        name = LandmarkName(
            shown.text,
            NameSource.PHOTOGRAPHERS,
            phrase.word_support,
            local_text=local.text if local else None,
            proper_name=shown.text,
            theme=phrase.parsed.theme,
        )
        synonyms = [each.parsed for each in (phrase, shown, local) if each] + [
            other.parsed
            for other in available
            if _is_variant(other.parsed, phrase.parsed, independent_signatures)
        ]
        referent = Referent(rank, shown.text, phrase.is_area, name.theme)
        yield NameCandidate(rank, name, referent, tuple(synonyms))
        if rank in registry.names:
            accepted[rank] = phrase

    for rank, first in accepted.items():
        available = _get_available_phrases(phrases[rank], registry)
        second = next(
            (each for each in available if _is_complement(first, each, name_config)), None
        )
        if second is None:
            continue
        shown, local = _select_languages(second, available, local_languages, name_config)
        name = _join_names(registry.names[rank], first.is_area, shown, local)
        if len(name.text) <= name_config.max_compound_length:
            referent = Referent(rank, shown.text, second.is_area, second.parsed.theme)
            synonyms = [each.parsed for each in (second, shown, local) if each]
            yield NameCandidate(rank, name, referent, tuple(synonyms), replaces_name=True)


def _rank_proposals(
    phrases: PhrasesByRank, config: PhotographerNameConfig
) -> list[tuple[int, ScoredPhrase]]:
    """Return the eligible (rank, phrase) pairs: local phrases first, then by descending score."""
    proposals = [
        (rank, phrase)
        for rank, ranked in phrases.items()
        for phrase in ranked
        if phrase.score >= config.min_relative_score * ranked[0].score
        if phrase.is_local
        or (phrase.parsed.is_full_name and phrase.dominance >= config.min_fallback_dominance)
    ]
    return sorted(proposals, key=lambda proposal: (not proposal[1].is_local, -proposal[1].score))


def _get_available_phrases(
    phrases: list[ScoredPhrase], registry: NameRegistry
) -> list[ScoredPhrase]:
    return [each for each in phrases if each.is_local and not registry.get_referent(each.parsed)]


def _is_variant(
    other: ParsedPhrase, name: ParsedPhrase, independent_signatures: set[frozenset[str]]
) -> bool:
    """Test whether `other` restates `name`: "Fourvière" for "Basilique de Fourvière"."""
    if name.place_type and other.place_type and name.place_type.family != other.place_type.family:
        return False
    if other.proper_words < name.proper_words and other.signature in independent_signatures:
        return False
    is_abbreviation = name.place_type == other.place_type and other.signature <= name.signature
    return is_abbreviation or bool(name.proper_words & other.proper_words)


def _is_complement(
    first: ScoredPhrase, second: ScoredPhrase, config: PhotographerNameConfig
) -> bool:
    """Test whether the phrases name two places with comparable evidence, at most one an area."""
    parsed = second.parsed
    return (
        second.score >= config.min_second_score * first.score
        and second.photographer_count >= config.min_independent_count
        and second.support >= config.min_second_support
        and not (first.is_area and second.is_area)
        and (parsed.content_words[0] in PLACE_TYPES or parsed.ends_with_type)
        and not (parsed.is_type_only or parsed.is_sentence)
        and not _is_redundant(first, second, config)
        and not _is_translation(first, second, config)
    )


def _is_redundant(
    first: ScoredPhrase, second: ScoredPhrase, config: PhotographerNameConfig
) -> bool:
    """Test for two names of one place, or for a building and the square named after it.

    Two buildings with one proper name are one building: "Palais Garnier" and "Opéra Garnier".
    """
    families = {each.place_type.family for each in (first.parsed, second.parsed) if each.place_type}
    is_distinct_area = (
        (first.is_area or second.is_area) and len(families) == 2 and "square" not in families
    )
    return _has_cognate(first.parsed, second.parsed, config) and not is_distinct_area


def _join_names(
    name: LandmarkName, is_area: bool, second: ScoredPhrase, second_local: ScoredPhrase | None
) -> LandmarkName:
    """Add `second` to `name`, with the building first: "Royal Palace, Dam Square"."""
    if not is_area:
        return name._replace(text=f"{name.text}, {second.text}")
    local_text = second_local.text if second_local else None
    return name._replace(text=f"{second.text}, {name.text}", local_text=local_text)


def _select_languages(
    best: ScoredPhrase,
    others: list[ScoredPhrase],
    local_languages: set[str],
    config: PhotographerNameConfig,
) -> tuple[ScoredPhrase, ScoredPhrase | None]:
    """Return the phrase to display for `best`, English if common, and any distinct local one."""
    translations = [
        other
        for other in others
        if other.photographer_count >= config.min_translation_ratio * best.photographer_count
        and _is_translation(best, other, config)
    ]
    if _is_english(best.parsed):
        other_languages = local_languages - {ENGLISH}
        for local in translations:
            if local.parsed.languages & other_languages and not _is_english(local.parsed):
                return _copy_accents(best, local), local
        return best, None
    for english in translations:
        is_common = english.photographer_count >= config.min_english_ratio * best.photographer_count
        is_fragment = set(english.parsed.content_words) < set(best.parsed.content_words)
        if is_common and not is_fragment and _is_english(english.parsed):
            return _copy_accents(english, best), best
    return best, None


def _copy_accents(english: ScoredPhrase, local: ScoredPhrase) -> ScoredPhrase:
    """Spell the proper words of `english` as in `local`: "Schönbrunn Palace"."""
    accented = {
        normalize_text(word): word
        for word in WORD_PATTERN.findall(local.text)
        if not word.isascii()
    }

    def restore_accents(match: re.Match[str]) -> str:
        key = normalize_text(match[0])
        return accented.get(key, match[0]) if key in english.parsed.proper_words else match[0]

    return english._replace(text=WORD_PATTERN.sub(restore_accents, english.text))


def _is_english(parsed: ParsedPhrase) -> bool:
    """Test for an exclusively English word or English word order: "museum" is also German."""
    return parsed.languages == {ENGLISH} or (ENGLISH in parsed.languages and parsed.ends_with_type)


def _is_translation(
    phrase: ScoredPhrase, other: ScoredPhrase, config: PhotographerNameConfig
) -> bool:
    """Test whether the phrases have compatible place types and no conflicting proper words."""
    first, second = phrase.parsed, other.parsed
    if first.content_words == second.content_words or second.is_sentence or second.is_type_only:
        return False
    if first.languages and first.languages == second.languages:
        return False
    min_similarity = config.min_cognate_similarity
    if not first.place_type or not second.place_type:  # Christ the Redeemer, Cristo Redentor
        texts = " ".join(first.content_words), " ".join(second.content_words)
        return (
            first.place_type == second.place_type and _compute_similarity(*texts) >= min_similarity
        )
    has_cognate = _has_cognate(first, second, config)
    if first.place_type != second.place_type:
        return has_cognate and first.place_type.family == second.place_type.family
    is_comparable = (
        first.proper_words and second.proper_words and normalize_text(other.text).isascii()
    )
    are_both_common = min(phrase.support, other.support) >= config.min_synonym_support
    return has_cognate or not is_comparable or are_both_common


def _has_cognate(first: ParsedPhrase, second: ParsedPhrase, config: PhotographerNameConfig) -> bool:
    return any(
        _compute_similarity(word, other_word) >= config.min_cognate_similarity
        for word, other_word in product(first.proper_words, second.proper_words)
    )


@lru_cache(maxsize=2**12)
def _compute_similarity(text: str, other: str) -> float:
    return 1.0 if text == other else SequenceMatcher(None, text, other).ratio()
