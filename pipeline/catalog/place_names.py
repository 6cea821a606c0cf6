"""The comparison of a place's names with other names, and the terms that mention a place."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from pipeline.text.lexicon import ARTICLE_WORDS, HONORIFICS, PLACE_TYPES, STOP_WORDS
from pipeline.text.normalization import normalize_text
from pipeline.text.phrase_parser import parse_phrase
from pipeline.text.place_types import PLACE_TYPES_BY_NAME, PlaceType

MAX_TOPONYM_WORDS = 3


class ComparableName(NamedTuple):
    """A name without the words that do not tell places in one destination apart."""

    text: str
    tokens: tuple[str, ...]
    """Its normalized words, without a leading article and the destination's toponyms."""
    content_words: tuple[str, ...]
    """`tokens` without stop words."""
    key: str
    """Its content words run together, so that "Centrumgalerie" equals "Centrum-Galerie"."""
    words: frozenset[str]
    """Its content words, with each place type replaced by its family."""
    distinctive_words: frozenset[str]
    """`words` without place types and honorifics."""
    place_type: PlaceType | None
    """The type that it states."""


@lru_cache(maxsize=2**14)
def analyze_name(text: str, toponyms: frozenset[str]) -> ComparableName:
    """Prepare the name `text` for comparison in a destination with the normalized `toponyms`."""
    parsed = parse_phrase(text)
    tokens = _remove_toponyms(tuple(filter(None, parsed.tokens)), toponyms)
    if len(tokens) > 1 and tokens[0] in ARTICLE_WORDS:
        tokens = tokens[1:]
    content_words = [token for token in tokens if token in parsed.content_words]
    families = {PLACE_TYPES[word].family for word in content_words if word in PLACE_TYPES}
    distinctive_words = frozenset(
        word.removesuffix("s")
        for word in content_words
        if word not in PLACE_TYPES and word not in HONORIFICS
    )
    return ComparableName(
        text,
        tokens,
        tuple(content_words),
        "".join(content_words),
        distinctive_words | families,
        distinctive_words,
        parsed.place_type,
    )


def are_types_compatible(first: PlaceType | None, second: PlaceType | None) -> bool:
    """Return whether one place could have both types. An unknown type is compatible with any."""
    if first is None or second is None:
        return True
    return (
        first.family == second.family
        or first.name in second.refines
        or second.name in first.refines
    )


def compute_name_similarity(first: ComparableName, second: ComparableName) -> float:
    """Return 1 for equivalent names, at least 2/3 if one contains the other, and 0 if unrelated."""
    if first.key == second.key:
        return 1.0 if first.key else 0.0
    shared_count = len(first.words & second.words)
    if not shared_count or not are_types_compatible(first.place_type, second.place_type):
        return 0.0
    if any(map(str.isdigit, first.words ^ second.words)):  # An address is not its street.
        return 0.0
    are_distinctive = first.distinctive_words and second.distinctive_words
    if are_distinctive and first.distinctive_words.isdisjoint(second.distinctive_words):
        return 0.0
    shorter_count, longer_count = sorted((len(first.words), len(second.words)))
    return (2 * shared_count / shorter_count + shared_count / longer_count) / 3


def generate_mention_keys(name: ComparableName) -> Iterator[tuple[str, bool]]:
    """Yield the normalized terms that mention `name`, and whether each omits its place type."""
    if not name.place_type and parse_phrase(name.text).proper_words.isdisjoint(name.tokens):
        return  # "La Ville de Lyon" consists of words that any title has.
    yield normalize_text(name.text), False
    if not name.distinctive_words and not (name.place_type and name.place_type.extent == "single"):
        return  # "Museum" denotes any museum.
    yield from (("".join(name.tokens), False), (name.key, False))
    if not (name.place_type and name.distinctive_words):
        return
    bare_key = "".join(
        token for token in name.tokens if token not in PLACE_TYPES and token not in STOP_WORDS
    )
    if bare_key != name.key:
        yield bare_key, True
        yield bare_key + normalize_text(name.place_type.name), False  # "Bartholdi Fountain"
    if name.tokens[0] in PLACE_TYPES:  # People shorten a long name from its end.
        for length, token in enumerate(name.tokens, start=1):
            if token.removesuffix("s") in name.distinctive_words:
                yield "".join(name.tokens[:length]), False


def parse_place_type(type_text: str) -> PlaceType | None:
    """Return the type that `type_text` in an operator's list denotes, in any language."""
    exact_type = PLACE_TYPES_BY_NAME.get(type_text.lower().replace("_", " "))
    return exact_type or parse_phrase(type_text).place_type


def _remove_toponyms(tokens: tuple[str, ...], toponyms: frozenset[str]) -> tuple[str, ...]:
    """Remove a toponym from either end of `tokens`, unless nothing else would remain."""
    for length in range(min(MAX_TOPONYM_WORDS, len(tokens) - 1), 0, -1):
        if "".join(tokens[-length:]) in toponyms:
            remainder = tokens[:-length]
            return remainder[:-1] if remainder[1:] and remainder[-1] in STOP_WORDS else remainder
        if tokens[0] not in STOP_WORDS and "".join(tokens[:length]) in toponyms:
            return tokens[length:]
    return tokens
