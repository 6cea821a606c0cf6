"""Names for destinations that are not in the gazetteer, extracted from photographers' terms."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import polars as pl

from pipeline.core.destination_info import DestinationInfo
from pipeline.destinations.config import DestinationNamingConfig
from pipeline.destinations.town_matching import select_top_rows
from pipeline.gazetteer import look_up_place_names
from pipeline.gazetteer.lookup import load_aliases
from pipeline.text.concepts import load_concepts_by_key
from pipeline.text.lexicon import (
    CAPTION_WORDS,
    GENERIC_WORDS,
    PLACE_TYPES,
    STOP_WORDS,
)
from pipeline.text.normalization import normalize_text
from pipeline.text.phrase_parser import capitalize_name, parse_phrase
from pipeline.text.subjects import is_subject
from pipeline.text.tokenizer import WORD_PATTERN
from pipeline.text.word_boundaries import TYPED_NAME_PATTERN, UNSPACED_PATTERN, is_unspaced

PARK_DESIGNATIONS = ("np", "nationalpark", "nationalmonument", "statepark")


class TermUsage(NamedTuple):
    """A term's count, summed over the clusters of a destination, and its spelling."""

    term_count: int
    label: str


def select_proper_names(term_counts: pl.DataFrame, config: DestinationNamingConfig) -> pl.DataFrame:
    """Select the best proper name of each cluster in `term_counts`, which has a `region` column.

    Among terms with similar counts, select the one that is most frequent in the whole region.
    """
    term_count, sample_size = pl.col("term_count"), pl.col("sample_size")
    title_count = pl.col("title_count")
    is_capitalized = pl.when(title_count > 0).then(2 * pl.col("capitalized_count") >= title_count)
    candidates = term_counts.filter(
        term_count >= config.min_term_share * sample_size,
        is_capitalized.fill_null(term_count >= config.min_tag_only_share * sample_size),
    )
    candidates = _drop_generic_terms(candidates).filter(
        term_count >= config.min_candidate_ratio * term_count.max().over("cluster_index")
    )
    return select_top_rows(candidates, term_count.sum().over("region", "key"), term_count, "key")


def _drop_generic_terms(terms: pl.DataFrame) -> pl.DataFrame:
    """Drop common words, subjects, countries, continents and the cluster's own region.

    An unspaced term has no capitals that would mark a name, so it must state a place type.
    """
    if terms.is_empty():  # This is the case in any city; it avoids loading the word lists.
        return terms
    common_words = [
        *STOP_WORDS,
        *CAPTION_WORDS,
        *GENERIC_WORDS,
        *PLACE_TYPES,
        *PARK_DESIGNATIONS,
        *load_concepts_by_key(),
    ]
    places = look_up_place_names(terms["key"].unique())
    countries = places.filter(pl.col("kind").is_in(["country", "continent"]))
    aliases_by_region = {
        region: " ".join(load_aliases(region)) for region in terms["region"].unique() if region >= 0
    }
    region_aliases = pl.col("region").replace_strict(
        aliases_by_region, default="", return_dtype=pl.String
    )
    return terms.filter(
        # A substring match also drops "Rhône-Alpes" in Auvergne-Rhône-Alpes.
        ~region_aliases.str.contains(pl.col("key"), literal=True),
        ~pl.col("key").is_in(common_words),
        ~pl.col("label").is_in(list(filter(is_subject, terms["label"].unique()))),
        ~pl.col("key").str.contains(UNSPACED_PATTERN)
        | pl.col("key").str.contains(TYPED_NAME_PATTERN),
        ~pl.col("key").is_in(countries["key"].implode()),
    )


def expand_to_full_name(
    key: str, terms: Mapping[str, TermUsage], config: DestinationNamingConfig
) -> str:
    """Return the longest phrase in `terms` that accounts for most uses of the term `key`."""
    min_count = config.min_full_name_ratio * terms[key].term_count
    labels = [
        label
        for other_key, (term_count, label) in terms.items()
        if other_key == key
        or (key in other_key and term_count >= min_count and _is_multiword_name(label))
    ]
    longest_label = max(labels, key=lambda label: (len(normalize_text(label)), label))
    return capitalize_name(longest_label).removeprefix("The ")


def _is_multiword_name(label: str) -> bool:
    """Reject single words, and captions that end in a common word, such as "Uluru at dusk"."""
    if is_unspaced(label):
        return parse_phrase(label).is_full_name
    *leading_words, last_word = WORD_PATTERN.findall(label)
    return bool(leading_words) and (label.islower() or not last_word.islower())


def find_compound_aliases(keys: Iterable[str], destination: DestinationInfo) -> set[str]:
    """Return the `keys` that join an alias of `destination` to its area or its designation.

    Examples are "lyonfrance" and "acadianationalpark".
    """
    return {
        key
        for key in keys
        for split in range(1, len(key))
        if key[:split] in destination.aliases
        and (key[split:] in destination.surroundings or key[split:] in PARK_DESIGNATIONS)
    }
