"""Whether the evidence for a phrase suffices to make it a name, for each form of phrase."""

from typing import NamedTuple

from pipeline.naming.config import PhraseScoringConfig
from pipeline.tags.vocabulary import MIN_PHOTOGRAPHERS_PER_TAG
from pipeline.text.concepts import load_concepts_by_key
from pipeline.text.lexicon import (
    ARTICLE_WORDS,
    CAPTION_WORDS,
)
from pipeline.text.phrase_parser import ParsedPhrase
from pipeline.text.subjects import is_subject
from pipeline.text.word_boundaries import is_unspaced


class Mention(NamedTuple):
    """A row of `MENTION_SCHEMA` with derived columns."""

    key: str
    text: str
    is_proper: bool
    photographer_count: int
    tag_count: int
    title_count: int
    standalone_count: int
    concentration: float
    dominance: float
    support: float
    weight: float
    landmark_has_titles: bool
    """Whether several photographers share any standalone phrase at the landmark."""

    @property
    def is_capitalized(self) -> bool:
        """Whether titles capitalize its last word, as in a name and unlike in a sentence."""
        last_word = self.text.rpartition(" ")[2]
        is_caseless = last_word.upper() == last_word.lower() and not last_word.isascii()  # Thai
        return self.title_count > 1 and (last_word != last_word.lower() or is_caseless)


class LocalPhrase(NamedTuple):
    """A phrase parsed with knowledge of the destination's toponyms."""

    parsed: ParsedPhrase
    distinctive_words: frozenset[str]
    """Its proper words, excluding toponyms."""
    identifiers: list[str]
    """Its distinctive words, or else a place type that a town has once, or else its key."""


def is_plausible_name(mention: Mention, phrase: LocalPhrase, config: PhraseScoringConfig) -> bool:
    """Test whether the evidence in `mention` suffices for a name of this form."""
    parsed = phrase.parsed
    distinctive_words = phrase.distinctive_words
    count = mention.photographer_count
    if not parsed.content_words:
        return False
    if is_subject(mention.text):  # Only much agreement makes one a name: "Cape Cod".
        is_phrase = len(parsed.content_words) > 1
        return is_phrase and count >= config.high_count and _is_fixed_phrase(mention, config)
    if is_unspaced(mention.key) and not parsed.is_type_only:
        return _is_unspaced_name(mention, parsed, config)
    if (parsed.place_type or distinctive_words) and _is_fixed_phrase(mention, config):
        return True
    if parsed.is_full_name and parsed.tokens[-1] in CAPTION_WORDS:
        return False  # "Jordan Pond Sunset"
    has_high_support = mention.support >= config.high_support
    if parsed.is_sentence and not (
        distinctive_words and count >= config.low_count and has_high_support
    ):
        return False
    if count < config.high_count and any(map(str.isdigit, mention.key)):
        return False  # a sequence number in an album, unlike "Pier 39"
    if parsed.is_type_only and starts_with_article(mention.text):
        is_attested = mention.standalone_count >= config.low_count
        return mention.is_capitalized and is_attested and has_high_support
    if parsed.is_type_only:
        is_unique = parsed.place_types[0].extent == "single" and mention.dominance == 1
        return is_unique and mention.support >= config.low_support
    if parsed.place_type:
        return bool(parsed.proper_words) or _is_generic_typed_name(mention, config)
    if mention.concentration / mention.dominance < config.min_peak_concentration:
        return False
    if distinctive_words:
        return _is_proper_untyped_name(mention, config)
    return _is_generic_untyped_name(mention, parsed, config)


def starts_with_article(text: str) -> bool:
    return text.partition(" ")[0].lower() in ARTICLE_WORDS


def _is_fixed_phrase(mention: Mention, config: PhraseScoringConfig) -> bool:
    """Test whether so many titles consist of the phrase that it is a name in any form."""
    standalone_support = mention.support * mention.standalone_count / mention.photographer_count
    return (
        mention.standalone_count >= config.min_fixed_phrase_count
        and standalone_support >= config.min_fixed_phrase_support
        and mention.dominance == 1
        and mention.is_capitalized
    )


def _is_unspaced_name(mention: Mention, parsed: ParsedPhrase, config: PhraseScoringConfig) -> bool:
    """Test a phrase in a script that has no capitals to tell a name from a remark."""
    if parsed.place_type:  # Short words end in a place type by coincidence: 出门 is "to go out".
        is_short = len(mention.key) < config.min_unspaced_name_length
        return not is_short or mention.tag_count + mention.standalone_count >= config.low_count
    return (
        mention.key not in load_concepts_by_key()
        and min(mention.tag_count, mention.standalone_count) >= MIN_PHOTOGRAPHERS_PER_TAG
        and mention.support >= config.high_support
        and mention.concentration >= config.min_exclusive_concentration
    )


def _is_generic_typed_name(mention: Mention, config: PhraseScoringConfig) -> bool:
    """Test a place type with lexicon words: "Red Fort", "Théâtre antique"."""
    if mention.is_capitalized:
        return mention.standalone_count > 0  # Otherwise it is part of a longer name.
    is_shared_title = mention.standalone_count > 1 and mention.support >= config.low_support
    return is_shared_title or _is_frequent_tag(mention, config)


def _is_proper_untyped_name(mention: Mention, config: PhraseScoringConfig) -> bool:
    """Test unlisted words without a place type: "Zwinger"."""
    count = mention.photographer_count
    if mention.title_count > 1 and not mention.is_capitalized:
        return False
    is_titled_as_name = mention.is_proper and mention.standalone_count >= config.low_count
    if mention.key in load_concepts_by_key() and not is_titled_as_name:
        return False  # a common noun: "pigeons"
    if mention.support >= config.high_support:
        return count >= config.low_count or mention.standalone_count > 1
    is_attested = (
        count >= config.high_count
        or (
            count > config.low_count and mention.concentration >= config.min_exclusive_concentration
        )
        or (mention.is_proper and mention.title_count >= config.low_count)
    )
    return is_attested and mention.support >= config.low_support


def _is_generic_untyped_name(
    mention: Mention, parsed: ParsedPhrase, config: PhraseScoringConfig
) -> bool:
    """Test lexicon words, optionally with a toponym: "Notre-Dame", "Vieux Lyon"."""
    words = parsed.content_words
    if len(words) < 2 or parsed.proper_words.issuperset(words):
        return False
    if mention.is_capitalized:
        is_attested = mention.standalone_count >= config.low_count
    else:
        is_attested = _is_frequent_tag(mention, config)
    is_frequent = mention.photographer_count >= config.high_count
    return is_attested and mention.support >= (
        config.low_support if is_frequent else config.high_support
    )


def _is_frequent_tag(mention: Mention, config: PhraseScoringConfig) -> bool:
    return (
        not mention.title_count
        and mention.photographer_count >= config.low_count
        and mention.support >= config.low_support
    )
