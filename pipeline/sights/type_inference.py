"""The place type of each named landmark: from the catalog, its name, or else its photos' terms."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Set

import numpy as np
import polars as pl

from pipeline.core.geo import LocalProjection
from pipeline.gazetteer import search_towns_by_names
from pipeline.sights.config import TypeInferenceConfig
from pipeline.sights.models import TypeSource
from pipeline.tags.vocabulary import MIN_PHOTOGRAPHERS_PER_TAG
from pipeline.text.lexicon import CONNECTOR_WORDS, ENGLISH, PLACE_TYPES, WORD_LANGUAGES
from pipeline.text.normalization import find_longest_suffix, normalize_text
from pipeline.text.phrase_parser import MIN_STEM_LENGTH, ParsedPhrase, parse_phrase
from pipeline.text.place_types import DEFAULT_PLACE_TYPE, PLACE_TYPES_BY_NAME, PlaceType
from pipeline.text.tokenizer import split_normalized_words

TYPE_SCHEMA = pl.Schema(
    {
        "place_type": pl.String(),  # null for an unnamed cluster
        "type_source": pl.String(),  # a `TypeSource`; null for `DEFAULT_PLACE_TYPE`
    }
)
MAX_KEYWORD_WORDS = 3

_TYPES_BY_KEYWORD = {
    normalize_text(keyword): place_type
    for place_type in PLACE_TYPES_BY_NAME.values()
    for keyword in place_type.keywords
}
_TYPES_BY_TERM = PLACE_TYPES | _TYPES_BY_KEYWORD
_KEYWORDS = frozenset(_TYPES_BY_KEYWORD)
# Photos anywhere mention these surroundings, so they are no evidence of what a sight is.
# "Rock" is also a genre of music.
_BACKGROUND_TYPES = frozenset({"street", "quarter", "river", "building", "house", "steps", "rock"})


def infer_place_types(
    landmarks: pl.DataFrame,
    mentions: pl.DataFrame,
    references: pl.DataFrame,
    town_ranks: Set[int],
    config: TypeInferenceConfig,
) -> pl.DataFrame:
    """Return one `TYPE_SCHEMA` row for each of `landmarks`, whose `place_type` is the catalog's.

    `mentions` has `MENTION_SCHEMA` and `references` has `REFERENCE_SCHEMA`. `town_ranks` are
    the landmarks that have the name of a town at their position.
    """
    named = landmarks.filter("is_named").select("landmark_rank", "name", "local_name", "place_type")
    stated_types = {
        rank: PLACE_TYPES_BY_NAME.get(catalog_type)
        or find_type_in_name(name)
        or find_type_in_name(local_name or "")
        for rank, name, local_name, catalog_type in named.iter_rows()
    }
    town = PLACE_TYPES_BY_NAME["town"]
    for rank in town_ranks:  # A district can be named after its park, as Hyde Park is.
        if (stated := stated_types[rank]) is None or stated.name in town.refines:
            stated_types[rank] = town
    evidence = _collect_evidence(landmarks, mentions, references, stated_types, config)
    rows: list[tuple[str | None, str | None]] = [(None, None)] * landmarks.height
    for rank, catalog_type in named.select("landmark_rank", "place_type").iter_rows():
        stated = stated_types[rank]
        refinements = (each for each in evidence[rank] if not stated or stated.name in each.refines)
        if catalog_type in PLACE_TYPES_BY_NAME and catalog_type != DEFAULT_PLACE_TYPE:
            rows[rank] = catalog_type, TypeSource.CATALOG.value
        elif inferred := next(refinements, None):
            rows[rank] = inferred.name, TypeSource.TAGS.value
        elif stated:
            rows[rank] = stated.name, TypeSource.NAME.value
        else:
            rows[rank] = DEFAULT_PLACE_TYPE, None
    return pl.DataFrame(rows, TYPE_SCHEMA, orient="row")


def find_town_landmarks(
    landmarks: pl.DataFrame, projection: LocalProjection, max_distance_m: float
) -> set[int]:
    """Return the ranks of the `landmarks` named after a gazetteer town within `max_distance_m`."""
    points_by_key = {
        normalize_text(name): (rank, (x, y))
        for rank, name, x, y in landmarks.filter("is_named")[
            "landmark_rank", "name", "x", "y"
        ].rows()
    }
    ranks = set()
    for town in search_towns_by_names(points_by_key):
        rank, point = points_by_key[town.key]
        [town_point] = projection.to_metres(np.array([town.lat]), np.array([town.lon]))
        if normalize_text(town.name) == town.key and math.dist(point, town_point) <= max_distance_m:
            ranks.add(rank)
    return ranks


def find_type_in_name(name: str) -> PlaceType | None:
    """Return the type that `name` states. Of a compound name, the part before the comma counts."""
    name = name.partition(",")[0]
    head_type = _find_head_type(parse_phrase(name))
    for keyword, is_final in _find_keywords(split_normalized_words(name)):
        keyword_type = _TYPES_BY_KEYWORD[keyword]
        if not head_type or is_final or head_type.name in keyword_type.refines:
            return keyword_type
    return head_type


def _find_head_type(phrase: ParsedPhrase) -> PlaceType | None:
    """Return the type of the grammatical head of `phrase`, whose proper words may be foreign."""
    *leading_words, last_word = phrase.tokens or ("",)
    if last_word in PLACE_TYPES and len(leading_words) > 1 and leading_words[-1] in CONNECTOR_WORDS:
        return phrase.place_type if len(phrase.place_types) > 1 else None  # Lady of the Lake
    is_english_order = "of" not in leading_words and WORD_LANGUAGES.get(last_word) == {ENGLISH}
    return PLACE_TYPES.get(last_word, phrase.place_type) if is_english_order else phrase.place_type


def _find_keywords(words: tuple[str, ...]) -> Iterator[tuple[str, bool]]:
    """Yield each keyword in `words`, longest first, and whether it ends them."""
    for length in range(min(MAX_KEYWORD_WORDS, len(words)), 0, -1):
        for start in range(len(words) - length + 1):
            if (key := "".join(words[start : start + length])) in _KEYWORDS:
                yield key, start + length == len(words)
    if words and (suffix := find_longest_suffix(words[-1], _KEYWORDS, MIN_STEM_LENGTH)):
        yield suffix, False


def _collect_evidence(
    landmarks: pl.DataFrame,
    mentions: pl.DataFrame,
    references: pl.DataFrame,
    stated_types: Mapping[int, PlaceType | None],
    config: TypeInferenceConfig,
) -> dict[int, list[PlaceType]]:
    """List the types that the terms at each landmark support, strongest first."""
    count, cluster_counts = pl.col("photographer_count"), landmarks["photographer_count"]
    support = count / pl.lit(cluster_counts).gather("landmark_rank")
    overall_support = count / pl.col("concentration") / cluster_counts.sum()
    terms = (
        mentions.filter(pl.col("key").is_in(list(_TYPES_BY_TERM)))
        # A capitalized word inside a title is part of a name: Bar Harbor is not a bar.
        .with_columns(
            photographer_count=pl.when("is_proper")
            .then(pl.max_horizontal("tag_count", "standalone_count"))
            .otherwise(count)
        )
        .filter(
            count >= MIN_PHOTOGRAPHERS_PER_TAG,
            count * support >= config.support_factor**2,
            (support >= config.min_lift * overall_support) | (pl.col("dominance") == 1),
        )
        .sort(count, "concentration", "key", descending=True)
    )
    visible_counts: dict[tuple[int, str], int] = defaultdict(int)
    for rank, reference_rank, reference_count in references.iter_rows():
        if reference_type := stated_types.get(reference_rank):
            key = rank, reference_type.family
            visible_counts[key] = max(visible_counts[key], reference_count)

    evidence = defaultdict(list)
    for rank, term, term_count in terms.select("landmark_rank", "key", count).iter_rows():
        place_type = _TYPES_BY_TERM[term]
        is_visible = (
            visible_counts[rank, place_type.family] >= config.min_explained_share * term_count
        )
        if not is_visible and place_type.name not in _BACKGROUND_TYPES:
            evidence[rank].append(place_type)
    return evidence
