"""The choice between a matched place's names and the name that photographers use."""

from collections.abc import Sequence

from pipeline.catalog.config import MatchingConfig
from pipeline.catalog.place_names import (
    ComparableName,
)
from pipeline.catalog.uniting import Place
from pipeline.naming.models import LandmarkName, NameSource
from pipeline.text.lexicon import ENGLISH
from pipeline.text.normalization import normalize_text
from pipeline.text.phrase_parser import parse_phrase

_LATIN_LETTERS = frozenset("abcdefghijklmnopqrstuvwxyz")


def choose_display_names(place: Place) -> tuple[str, str | None]:
    """Return the name of `place` to display, and its local name if that differs.

    The local name is what signs say, so English replaces it only if it is in another script.
    """
    local_text, english_text = place.names[0].text, place.get_translations().get(ENGLISH)
    if english_text and _LATIN_LETTERS.isdisjoint(normalize_text(local_text)):
        return english_text, local_text
    return local_text, None


def choose_name(
    place: Place,
    current: LandmarkName | None,
    current_names: Sequence[ComparableName],
    config: MatchingConfig,
) -> LandmarkName | None:
    """Return the name that `place` gives to its cluster, or None if `current` is better.

    Official names are often longer than those in use, so one replaces the photographers' name only
    if it is equivalent to that name or completes it.
    """
    if current is None:
        text, local_text = choose_display_names(place)
    elif current.text != current.proper_name:  # A compound name covers a second place too.
        return None
    else:
        used_name = current_names[0]
        texts = [
            *(
                _choose_spelling(name, used_name)
                for name in place.names
                if name.key == used_name.key
            ),
            *(name.text for name in place.names if _is_completion(name, used_name, config)),
        ]
        if not texts:
            return None
        text = texts[0]
        local_text = current.local_text if current.local_text != text else None
    theme = place.place_type.theme if place.place_type else parse_phrase(text).theme
    return LandmarkName(
        text,
        NameSource.CATALOG,
        support=1.0,
        local_text=local_text,
        proper_name=text,
        theme=theme or None,
    )


def _is_completion(name: ComparableName, used_name: ComparableName, config: MatchingConfig) -> bool:
    """Test for "Pont Maréchal Juin" after "Pont Maréchal", or "Neues Rathaus" after "Rathaus"."""
    if not 0 < len(name.content_words) - len(used_name.content_words) <= config.max_added_words:
        return False
    used = parse_phrase(used_name.text)
    is_one_word = len(used.content_words) == 1 or not used_name.distinctive_words
    return name.key.startswith(used_name.key) or (is_one_word and name.key.endswith(used_name.key))


def _choose_spelling(name: ComparableName, used_name: ComparableName) -> str:
    """Return the better spelling of two equivalent names: with spaces, with accents, short."""

    def rank_spelling(candidate: ComparableName) -> tuple[int, int, int]:
        accent_count = sum(char.isalpha() and not char.isascii() for char in candidate.text)
        return len(candidate.content_words), accent_count, -len(normalize_text(candidate.text))

    # The first wins a tie: the catalog has the hyphens, and the photographers the language.
    candidates = (name, used_name) if name.tokens == used_name.tokens else (used_name, name)
    return max(candidates, key=rank_spelling).text
