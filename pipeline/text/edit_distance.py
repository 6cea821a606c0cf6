"""Spelling variants for typo-tolerant search."""

from collections.abc import Iterable
from string import ascii_lowercase

lazy from rapidfuzz.distance import Prefix

MIN_WORD_LENGTH = 3
"""A shorter word is within one edit of too many others."""
MAX_WORD_LENGTH = 30


def generate_single_edits(word: str, adjacent_terms: Iterable[str] | None = None) -> set[str]:
    """Return all strings one deletion, insertion, substitution or transposition from `word`.

    `word` must be normalized. The result is empty if its length is outside
    `MIN_WORD_LENGTH` to `MAX_WORD_LENGTH`.

    `adjacent_terms` are the neighbors of `word` in a sorted vocabulary. No term shares a longer
    prefix with `word` than they do, so the edits after that prefix are omitted.
    """
    if not MIN_WORD_LENGTH <= len(word) <= MAX_WORD_LENGTH:
        return set()
    terms = [word] if adjacent_terms is None else adjacent_terms
    max_index = max((Prefix.similarity(word, term) for term in terms), default=0)
    variants = set()
    for index in range(max_index + 1):
        prefix, suffix = word[:index], word[index:]
        variants.update([prefix + suffix[1:], prefix + suffix[1:2] + suffix[:1] + suffix[2:]])
        for tail in suffix, suffix[1:]:
            variants.update([f"{prefix}{letter}{tail}" for letter in ascii_lowercase])
    return variants - {word}
