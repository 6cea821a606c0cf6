"""The concept lexicon: one canonical English term for a tag's translations and plurals."""

from functools import cache

from pipeline.text.data_files import read_data_file
from pipeline.text.lexicon import PLACE_TYPES
from pipeline.text.normalization import normalize_text
from pipeline.text.place_types import PLACE_TYPES_BY_NAME

LEXICON_FILE_NAME = "concepts.txt"
MINOR_CONCEPT_PREFIX = "~"
EXCLUSION_MARKER = "-"
"""Replaces the concept on a line of keys that contain a concept's key only by coincidence."""
UNLISTED_TYPE_CONCEPTS = {
    "ancient theatre": "amphitheatre",
    "headland": "coast",
    "market square": "town square",
    "nature reserve": "wilderness",
    "observation wheel": "Ferris wheel",
    "rock": "rocks",
    "square": "town square",
}
"""The place types whose names are not in the lexicon. As a tag, "square" is a photo format."""


@cache
def load_concept_lexicon() -> dict[str, str | None]:
    """Return the concept of each normalized key and its plural, or None for an excluded key."""
    lexicon = {
        key: None if concept == EXCLUSION_MARKER else concept.removeprefix(MINOR_CONCEPT_PREFIX)
        for concept, synonyms in read_lexicon_entries()
        for key in map(normalize_text, [concept, *synonyms])
        if key
    }
    return {pluralize_noun(key): concept for key, concept in lexicon.items()} | lexicon


@cache
def load_concepts_by_key() -> dict[str, str]:
    """Return the concept of each normalized key that has one."""
    return {key: concept for key, concept in load_concept_lexicon().items() if concept}


@cache
def load_minor_concepts() -> frozenset[str]:
    """Return the concepts that do not characterize a destination: parts, materials and motifs."""
    return frozenset(
        concept.removeprefix(MINOR_CONCEPT_PREFIX)
        for concept, _ in read_lexicon_entries()
        if concept.startswith(MINOR_CONCEPT_PREFIX)
    )


@cache
def load_concepts_by_place_type() -> dict[str, str]:
    """Return the concept of each place type that has one."""
    keys = {
        name: normalize_text(UNLISTED_TYPE_CONCEPTS.get(name, name)) for name in PLACE_TYPES_BY_NAME
    }
    concepts_by_key = load_concepts_by_key()
    return {name: concepts_by_key[key] for name, key in keys.items() if key in concepts_by_key}


def get_concept_family(concept: str) -> str:
    """Return the family of the place type that `concept` names, or else `concept` itself."""
    place_type = PLACE_TYPES.get(normalize_text(concept))
    return place_type.family if place_type else concept


def read_lexicon_entries() -> list[tuple[str, list[str]]]:
    """Parse the lexicon's `concept: synonym synonym` lines, keeping each concept's prefix."""
    lines = read_data_file(LEXICON_FILE_NAME).splitlines()
    entries = (line.split(":") for line in lines if line and not line.startswith("#"))
    return [(concept, synonyms.split()) for concept, synonyms in entries]


def pluralize_noun(word: str) -> str:
    """Return the regular English plural of `word`."""
    if word.endswith(("s", "x", "sh", "ch")):
        return word + "es"
    if word.endswith("y") and word[-2] not in "aeiou":
        return word[:-1] + "ies"
    return word + "s"
