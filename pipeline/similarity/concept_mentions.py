"""Matching of tags against the concept lexicon, with toponym disambiguation."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pipeline import gazetteer
from pipeline.core.arrays import FloatArray
from pipeline.core.destination_info import DestinationInfo
from pipeline.core.geo import to_cartesian
from pipeline.similarity.config import ConceptMatchingConfig
from pipeline.text.concepts import load_concept_lexicon, load_concepts_by_key
from pipeline.text.lexicon import get_toponyms
from pipeline.text.normalization import normalize_text


class ConceptMention(NamedTuple):
    tag_index: int
    concept: str
    is_exact: bool
    """False for a partial mention, where the concept is only one word of the tag."""


def find_concept_mentions(
    keys: Sequence[str],
    labels: Sequence[str],
    destination: DestinationInfo,
    config: ConceptMatchingConfig,
) -> list[ConceptMention]:
    """Return the concepts that the tags in `keys` denote at `destination`, exact mentions first.

    `labels` holds the tags' display forms and may be shorter than `keys`. Only tags with a label
    are searched for partial mentions.
    """
    concepts_by_key = load_concepts_by_key()
    toponyms = _find_local_toponyms(destination, config)
    exact_mentions = [
        ConceptMention(tag_index, concepts_by_key[key], is_exact=True)
        for tag_index, key in enumerate(keys)
        if key in concepts_by_key and key not in toponyms
    ]
    partial_mentions = [
        ConceptMention(tag_index, concept, is_exact=False)
        for tag_index, (key, label) in enumerate(zip(keys, labels, strict=False))
        if key not in toponyms
        for concept in _find_partial_concepts(key, label, config)
    ]
    # A town's name, such as Cambridge, is not a mention of the concept that it contains.
    compound_keys = {keys[mention.tag_index] for mention in partial_mentions}
    town_keys = {town.key for town in gazetteer.search_towns_by_names(compound_keys)}
    return exact_mentions + [
        mention for mention in partial_mentions if keys[mention.tag_index] not in town_keys
    ]


@lru_cache(maxsize=2**16)
def _find_partial_concepts(key: str, label: str, config: ConceptMatchingConfig) -> tuple[str, ...]:
    """Return the concepts within an unlisted tag: "bridge" for "Pont Neuf" or "towerbridge"."""
    lexicon = load_concept_lexicon()
    if key in lexicon:
        return ()
    if " " in label:
        words = [normalize_text(word) for word in label.split()]
        words += [first + second for first, second in pairwise(words)]  # Such as "town hall".
    else:
        words = _find_listed_affixes(key, config)
    return tuple(concept for word in words if (concept := lexicon.get(word)))


def _find_listed_affixes(key: str, config: ConceptMatchingConfig) -> list[str]:
    """Return the longest prefix and the longest suffix of `key` that are in the lexicon."""
    lexicon, min_length = load_concept_lexicon(), config.min_affix_length
    prefixes, suffixes = _index_lexicon_affixes(min_length)
    lengths = range(len(key) - config.min_remainder_length, min_length - 1, -1)
    affixes = []
    if key[:min_length] in prefixes:
        affixes += [key[:length] for length in lengths if key[:length] in lexicon][:1]
    if key[-min_length:] in suffixes:
        affixes += [key[-length:] for length in lengths if key[-length:] in lexicon][:1]
    return affixes


@cache
def _index_lexicon_affixes(length: int) -> tuple[set[str], set[str]]:
    """Return the first and the last `length` characters of all keys, as a fast prefilter."""
    lexicon = load_concept_lexicon()
    return {key[:length] for key in lexicon}, {key[-length:] for key in lexicon}


def _find_local_toponyms(
    destination: DestinationInfo, config: ConceptMatchingConfig
) -> frozenset[str]:
    """Return the keys that are toponyms at `destination`, whatever they denote elsewhere."""
    town_keys, town_points = _load_homonymous_towns(config.min_town_population)
    offsets = town_points - to_cartesian(destination.lat, destination.lon)
    is_nearby = np.linalg.norm(offsets, axis=1) < config.toponym_radius_m
    return get_toponyms(destination).union(town_keys[is_nearby].tolist())


@cache
def _load_homonymous_towns(min_population: int) -> tuple[NDArray[np.str_], FloatArray]:
    """Return the keys and Cartesian coordinates of the towns whose name is a lexicon key."""
    towns = gazetteer.look_up_place_names(load_concepts_by_key()).filter(
        pl.col("population") >= min_population, kind="town"
    )
    return towns["key"].to_numpy(), to_cartesian(towns["lat"].to_numpy(), towns["lon"].to_numpy())
