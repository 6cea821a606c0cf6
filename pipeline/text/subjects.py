"""Subjects: what a photo shows, as opposed to where it was taken. A subject is no place name."""

from functools import cache

from pipeline.text.concepts import pluralize_noun
from pipeline.text.data_files import read_data_file
from pipeline.text.lexicon import CONNECTOR_WORDS, ENGLISH
from pipeline.text.normalization import normalize_text
from pipeline.text.phrase_parser import parse_phrase

MAX_INITIALISM_LENGTH = 3
"""A Latin word this short is an operator, a club or an event more often than a place: "DB"."""


def is_subject(text: str) -> bool:
    """Test whether `text` denotes a species, a product or an organization.

    The grammatical head decides: "Rock Hyrax" and "Zèbre de Grévy" are subjects, and "Eagle Rock"
    and "Place du Lion" are not.
    """
    key, parsed, subjects = normalize_text(text), parse_phrase(text), _load_subjects()
    if key in subjects or (
        key.isascii() and len(key) <= MAX_INITIALISM_LENGTH and not parsed.place_type
    ):
        return True
    if not CONNECTOR_WORDS.isdisjoint(parsed.tokens[1:]):
        return parsed.tokens[0] in subjects
    is_head_final = ENGLISH in parsed.languages or not parsed.place_type
    return is_head_final and not subjects.isdisjoint(parsed.tokens[-1:])


@cache
def _load_subjects() -> frozenset[str]:
    lines = read_data_file("subjects.txt").splitlines()
    keys = {normalize_text(word) for line in lines if line[:1] != "#" for word in line.split()}
    return frozenset(keys | set(map(pluralize_noun, keys)))
