"""Dictionary-based segmentation of concatenated tags: "placedesterreaux", "blaueswunder"."""

import re
from collections.abc import Set
from itertools import accumulate, pairwise

from pipeline.core.destination_info import DestinationInfo
from pipeline.text.config import SegmentationConfig
from pipeline.text.lexicon import (
    COMPOUNDING_LANGUAGES,
    CONNECTOR_WORDS,
    ENGLISH,
    GENERIC_WORDS,
    GIVEN_NAMES,
    LEXICON_WORDS,
    OTHER_LANGUAGE,
    PLACE_TYPES,
    STOP_WORDS,
    THEME_WORDS,
    WORD_LANGUAGES,
    get_country_languages,
    get_toponyms,
    restore_spelling,
)
from pipeline.text.normalization import find_longest_suffix

# These three define the dictionary, which is indexed once at import.
MIN_LEXICON_WORD_LENGTH = 3
MIN_RARE_WORD_LENGTH = 4
MIN_UNAMBIGUOUS_TYPE_LENGTH = 5  # Few words end in "square" by coincidence; many end in "port".

type Segments = tuple[str, ...]
type LengthIndex = dict[str, tuple[int, ...]]
"""The sorted lengths of the words that may start with each prefix of `MIN_RARE_WORD_LENGTH`."""

_INFIX_WORDS = CONNECTOR_WORDS | {"and", "et", "und", "our", "fur"}
_SHORT_LENGTHS = tuple(range(1, MIN_RARE_WORD_LENGTH))
_GERMAN_ADJECTIVE = re.compile(r".{3}(sch|lich|ern)e[rsn]?$")
_GERMAN_INFLECTION = re.compile(r"e[rs]?$")
_ELISION = re.compile(r"\b([dl]) (?=\w)")
_TYPE_CONNECTOR_NAME = re.compile("(.{5,}?)(della|des|del|de|du|di)(la)?(.{4,})")
# Pad the letters that normalize to two, so that offsets in a tag equal offsets in its key.
_LIGATURE_PADDING = str.maketrans({"ß": "ß\0", "æ": "æ\0", "œ": "œ\0"})


def _extend_length_index(index: LengthIndex, words: Set[str]) -> LengthIndex:
    extended = dict(index)
    for word in words:
        prefix = word[:MIN_RARE_WORD_LENGTH]
        if len(word) not in (lengths := extended.get(prefix, _SHORT_LENGTHS)):
            extended[prefix] = tuple(sorted((*lengths, len(word))))
    return extended


def _get_min_length(word: str) -> int:
    is_rare = WORD_LANGUAGES.get(word) == {OTHER_LANGUAGE}
    return MIN_RARE_WORD_LENGTH if is_rare else MIN_LEXICON_WORD_LENGTH


_DICTIONARY = {
    word
    for word in (LEXICON_WORDS | THEME_WORDS | GIVEN_NAMES) - STOP_WORDS
    if len(word) >= _get_min_length(word)
}
_DICTIONARY_LENGTHS = _extend_length_index({}, _DICTIONARY | _INFIX_WORDS)
_UNAMBIGUOUS_TYPES = frozenset(
    key for key in PLACE_TYPES if len(key) >= MIN_UNAMBIGUOUS_TYPE_LENGTH
)


class WordSegmenter:
    """Splits tags into words of the lexicon, the destination's toponyms and `local_words`."""

    def __init__(
        self, local_words: Set[str], destination: DestinationInfo, config: SegmentationConfig
    ) -> None:
        self._config = config
        self._toponyms = get_toponyms(destination)
        self._local_words = {
            word for word in local_words | self._toponyms if len(word) >= MIN_RARE_WORD_LENGTH
        } - STOP_WORDS
        self._lengths = _extend_length_index(_DICTIONARY_LENGTHS, self._local_words)
        self._compounding = get_country_languages(destination.country_code) & COMPOUNDING_LANGUAGES

    def insert_spaces(self, key: str, raw_text: str) -> str:
        """Return `raw_text`, whose normalized form is `key`, with spaces between its words."""
        if key in LEXICON_WORDS or key in THEME_WORDS:
            return restore_spelling(key, raw_text)
        config = self._config
        if not config.min_tag_length <= len(key) <= config.max_tag_length or key in self._toponyms:
            return raw_text
        segments = self._segment_by_dictionary(key) or _segment_at_place_type(key)
        if not segments or len(padded := raw_text.translate(_LIGATURE_PADDING)) != len(key):
            return raw_text
        boundaries = zip(accumulate(map(len, segments)), pairwise(segments), strict=False)
        offsets = [offset for offset, pair in boundaries if self._needs_space(*pair)]
        spaced = " ".join(padded[start:end] for start, end in pairwise([0, *offsets, len(key)]))
        return _ELISION.sub(r"\1'", spaced.replace("\0", ""))

    def _segment_by_dictionary(self, key: str) -> Segments | None:
        """Split `key` into the fewest known words (two or more), by dynamic programming."""
        best: dict[int, Segments] = {0: ()}
        for start in range(len(key)):
            if start not in best:
                continue
            max_length = len(key) - max(start, 1)
            prefix = key[start : start + MIN_RARE_WORD_LENGTH]
            for length in self._lengths.get(prefix, _SHORT_LENGTHS):
                if length > max_length:
                    break
                word = key[start : (end := start + length)]
                is_infix = word in _INFIX_WORDS and 0 < start < end < len(key)
                is_known = is_infix or word in self._local_words or word in _DICTIONARY
                if is_known and (end not in best or len(best[start]) + 1 < len(best[end])):
                    best[end] = (*best[start], word)
        return best.get(len(key))

    def _needs_space(self, left: str, right: str) -> bool:
        """Test whether two adjacent words are written separately, unlike "Theaterplatz"."""
        word_languages = WORD_LANGUAGES.get(left, set()), WORD_LANGUAGES.get(right, set())
        if not (word_languages[0] | word_languages[1]) & self._compounding:
            return True
        if any(word in _INFIX_WORDS or word in self._toponyms for word in (left, right)):
            return True
        if all(ENGLISH in languages for languages in word_languages):
            return not all(languages & self._compounding for languages in word_languages)
        if left in PLACE_TYPES:
            return right not in LEXICON_WORDS and right not in THEME_WORDS
        stem = _GERMAN_INFLECTION.sub("", left)
        is_inflected = left in GENERIC_WORDS and stem != left and stem in GENERIC_WORDS
        is_demonym = left.endswith("er") and right == "strasse"  # Prager Straße
        return is_inflected or is_demonym or bool(_GERMAN_ADJECTIVE.search(left))


def _segment_at_place_type(key: str) -> Segments | None:
    """Split `key` into a place type and one unknown word: "trafalgar square"."""
    match = _TYPE_CONNECTOR_NAME.fullmatch(key)
    if (
        match
        and match[1] in _UNAMBIGUOUS_TYPES
        and WORD_LANGUAGES[match[1]] & WORD_LANGUAGES[match[2]]
    ):
        return tuple(filter(None, match.groups()))
    suffix = find_longest_suffix(key, _UNAMBIGUOUS_TYPES, MIN_RARE_WORD_LENGTH)
    if suffix and WORD_LANGUAGES[suffix] & {ENGLISH, "de"}:
        return key.removesuffix(suffix), suffix
    return None
