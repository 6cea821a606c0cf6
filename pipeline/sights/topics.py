"""The topics that a sight's page shows. The models keep the unpruned output of Algorithm 2."""

import json
from collections import defaultdict
from typing import Any

import polars as pl

from pipeline.sights.models import Role
from pipeline.text.blacklist import is_blacklisted
from pipeline.text.concepts import load_concepts_by_key
from pipeline.text.phrase_parser import ParsedPhrase, parse_phrase
from pipeline.text.place_types import PLACE_TYPES_BY_NAME

type Topic = dict[str, Any]
type Meaning = frozenset[str]


def prune_topics(landmarks: pl.DataFrame) -> pl.Series:
    """Return the `topics` of the final `landmarks` without the uninformative tags of sights.

    These are dates, the names of other sights, and translations of the sight's name, its type or
    an earlier topic.
    """
    sights = landmarks.filter(role=Role.SIGHT.value)
    names, date_keys = _SightNames(sights), _find_date_keys(sights)
    pruned = [
        _prune_sight_topics(rank, topics, names, date_keys)
        for rank, topics in enumerate(sights["topics"].to_list())
    ]
    topics = landmarks["topics"]
    # Polars parses nested values from JSON far faster than it converts Python objects.
    encoded = pl.Series("topics", list(map(json.dumps, pruned)), pl.String)
    return pl.concat([encoded.str.json_decode(topics.dtype), topics.slice(sights.height)])


class _SightNames:
    """Finds the sights that a tag denotes."""

    def __init__(self, sights: pl.DataFrame) -> None:
        self._words: list[set[str]] = []
        self._ranks_by_word: dict[str, set[int]] = defaultdict(set)
        self._common_names: list[Meaning] = []
        """The signatures of the names that have no proper word: "Musée des Beaux-Arts"."""
        rows = sights.select("is_named", "place_type", "name", "local_name").iter_rows()
        for rank, (is_named, place_type, *names) in enumerate(rows):
            phrases = [parse_phrase(name) for name in names if name and is_named]
            type_words = {place_type, PLACE_TYPES_BY_NAME[place_type].family}
            self._words.append(type_words.union(*(phrase.signature for phrase in phrases)))
            self._common_names += [
                phrase.signature
                for phrase in phrases
                if len(phrase.signature) > 1 and not phrase.proper_words
            ]
            identifiers = [word for phrase in phrases for word in phrase.proper_words]
            if PLACE_TYPES_BY_NAME[place_type].extent == "single":
                identifiers.append(place_type)
            for word in identifiers:
                self._ranks_by_word[word].add(rank)

    def denotes_sight(self, phrase: ParsedPhrase, rank: int) -> bool:
        """Test whether `phrase` has only words of the name and type of the sight at `rank`."""
        return phrase.signature <= self._words[rank]

    def denotes_any_sight(self, phrase: ParsedPhrase) -> bool:
        """Test whether `phrase` denotes a sight by a proper word, a unique type or a whole name."""
        if any(map(phrase.signature.issuperset, self._common_names)):
            return True
        ranks = (rank for word in phrase.signature for rank in self._ranks_by_word.get(word, ()))
        return any(self.denotes_sight(phrase, rank) for rank in ranks)


def _prune_sight_topics(
    rank: int, topics: list[Topic], names: _SightNames, date_keys: set[str]
) -> list[Topic]:
    seen_meanings: set[Meaning] = set()

    def accept_tag(tag: Topic, is_root: bool) -> bool:
        phrase = parse_phrase(tag["label"])
        is_own_name = names.denotes_sight(phrase, rank)
        if tag["key"] in date_keys or (not is_own_name and names.denotes_any_sight(phrase)):
            return False
        concept = load_concepts_by_key().get(tag["key"])
        meanings = {phrase.signature, frozenset([concept or tag["key"]])}
        if is_own_name:
            # One topic may stand for the sight itself, if it has more to say than the name.
            meanings = {frozenset()}
            if not is_root or not tag["subtopics"]:
                return False
        is_new = seen_meanings.isdisjoint(meanings)
        seen_meanings.update(meanings)
        return is_new

    roots = [topic for topic in topics if accept_tag(topic, is_root=True)]
    return [
        topic | {"subtopics": [tag for tag in topic["subtopics"] if accept_tag(tag, is_root=False)]}
        for topic in roots
    ]


def _find_date_keys(sights: pl.DataFrame) -> set[str]:
    """Return the tags that are digits with a blacklisted word, such as a month: "8decembre"."""
    key = pl.col("key")
    tags = sights.select(pl.col("tags").explode().struct["key"]).filter(key.str.contains(r"\d"))
    return set(tags.filter(is_blacklisted(key.str.replace_all(r"\d", "")))["key"])
