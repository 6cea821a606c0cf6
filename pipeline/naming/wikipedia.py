"""The provider of Wikipedia titles: articles are matched by distance and word overlap."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

import polars as pl
lazy from scipy.spatial import KDTree

from pipeline.core.arrays import FloatArray
from pipeline.core.geo import LocalProjection
from pipeline.naming.assignment import NameCandidate, NameRegistry, Referent
from pipeline.naming.config import ArticleMatchingConfig
from pipeline.naming.models import CatalogRecord, LandmarkName, NameSource
from pipeline.text.lexicon import PLACE_TYPES, STOP_WORDS
from pipeline.text.normalization import normalize_text
from pipeline.text.phrase_parser import parse_phrase
from pipeline.text.tokenizer import split_normalized_words

_TITLE_QUALIFIER = r"\s*\(.*\)$|, .*$"  # "Freedom Square (Kharkiv)", "Zwinger, Dresden"

type TagCounts = Sequence[tuple[str, int]]
"""The label and photographer count of each of a landmark's top tags."""


def propose_article_titles(
    articles: pl.DataFrame,
    landmark_xy: FloatArray,
    top_tags: pl.DataFrame,
    projection: LocalProjection,
    config: ArticleMatchingConfig,
    registry: NameRegistry,
) -> Iterator[NameCandidate]:
    """Match `articles` (`ARTICLE_SCHEMA`) to landmarks one to one, and yield their titles.

    A title replaces a name that has weak support or that is a part of the title.
    """
    if articles.is_empty():
        return
    articles = articles.sort("page").with_columns(pl.col("title").str.replace(_TITLE_QUALIFIER, ""))
    article_xy = projection.to_metres(articles["lat"].to_numpy(), articles["lon"].to_numpy())
    pairs = KDTree(landmark_xy).sparse_distance_matrix(
        KDTree(article_xy), config.max_distance_m, output_type="ndarray"
    )
    matches = _match_articles(
        pairs.tolist(), articles["title"].to_list(), top_tags, registry, config
    )
    for rank, article_index in matches.items():
        title, url, summary = articles["title", "url", "summary"].row(article_index)
        current, parsed = registry.names.get(rank), parse_phrase(title)
        local_text = current.local_text if current else None
        name = LandmarkName(
            title,
            NameSource.CATALOG,
            support=1.0,
            local_text=local_text if local_text != title else None,
            proper_name=title,
            theme=parsed.theme or (current.theme if current else None),
        )
        yield NameCandidate(
            rank,
            name,
            Referent(rank, title, parsed.is_area, name.theme),
            (parsed,),
            replaces_name=current is not None and _is_better_name(title, current, config),
            record=CatalogRecord(url, summary),
        )


def _match_articles(
    pairs: list[tuple[int, int, float]],
    titles: list[str],
    top_tags: pl.DataFrame,
    registry: NameRegistry,
    config: ArticleMatchingConfig,
) -> dict[int, int]:
    """Match greedily among `pairs` of (rank, article index, metres). Return indices by rank."""
    title_counts = Counter(word for title in titles for word in set(_extract_words(title)))
    frequent_words = {
        word for word, count in title_counts.items() if count >= config.min_frequent_word_titles
    }
    tags = top_tags["landmark_rank", "label", "photographer_count"].rows_by_key("landmark_rank")
    costs = []
    for rank, article_index, distance_m in pairs:
        title, name = titles[article_index], registry.names.get(rank)
        overlap = _compute_overlap(title, _weigh_words(title, name, tags.get(rank, []), config))
        if _matches_by_location(title, name, distance_m, frequent_words, config):
            overlap = max(overlap, config.min_overlap)
        if overlap >= config.min_overlap:
            penalty = config.distance_penalty * distance_m / config.max_distance_m
            costs.append((penalty - overlap, rank, article_index))

    matches: dict[int, int] = {}
    matched_articles = set()
    for _, rank, article_index in sorted(costs):
        if rank not in matches and article_index not in matched_articles:
            matches[rank] = article_index
            matched_articles.add(article_index)
    return matches


def _weigh_words(
    title: str, name: LandmarkName | None, tags: TagCounts, config: ArticleMatchingConfig
) -> dict[str, float]:
    """Weigh the words and whole keys of a landmark's `name` and `tags`, from 0 to 1.

    Tags also mention neighbours, so they are ignored if `title` has another place type than a
    well-supported `name`.
    """
    if name and name.support >= config.min_strong_support:
        name_types, title_types = _extract_place_types(name.text), _extract_place_types(title)
        if name_types and title_types and name_types.isdisjoint(title_types):
            tags = []
    # A pinned tag has a count of 0 if no photo at the landmark has it.
    max_count = max([1, *(count for _, count in tags)])
    weights = [((count / max_count) ** 0.5 * config.max_tag_weight, label) for label, count in tags]
    if name:
        weights += [(1.0, text) for text in (name.text, name.local_text) if text]
    return {
        word: weight
        for weight, text in sorted(weights)
        for word in (normalize_text(text), *_extract_words(text))
    }


def _compute_overlap(title: str, word_weights: Mapping[str, float]) -> float:
    """Return the mean weight of the words of `title`. A shared place type alone scores 0."""
    words = _extract_words(title)
    is_informative = any(word in word_weights and word not in PLACE_TYPES for word in words)
    overlap = sum(word_weights.get(word, 0) for word in words) / len(words) if is_informative else 0
    return max(overlap, word_weights.get(normalize_text(title), 0))


def _matches_by_location(
    title: str,
    name: LandmarkName | None,
    distance_m: float,
    frequent_words: set[str],
    config: ArticleMatchingConfig,
) -> bool:
    """Test whether the article is close enough to match without sharing an informative word."""
    place_types = _extract_place_types(title)
    if not place_types:  # Battles and companies have coordinates too.
        return False
    if name is None:
        return distance_m < config.max_unnamed_distance_m
    return (
        distance_m < config.max_generic_distance_m
        and set(_extract_words(title)) <= place_types | frequent_words
        and place_types <= _extract_place_types(name.text)
    )


def _is_better_name(title: str, name: LandmarkName, config: ArticleMatchingConfig) -> bool:
    is_partial = set(_extract_words(name.text)) < set(_extract_words(title))
    return is_partial or name.support < config.min_strong_support


def _extract_place_types(text: str) -> set[str]:
    return {word for word in _extract_words(text) if word in PLACE_TYPES}


@lru_cache(maxsize=2**12)
def _extract_words(text: str) -> tuple[str, ...]:
    """Return the content words, with place types in English: "Pont Neuf" gives bridge, neuf."""
    return tuple(
        normalize_text(PLACE_TYPES[word].name) if word in PLACE_TYPES else word
        for word in split_normalized_words(text)
        if word in PLACE_TYPES or (len(word) > 1 and word not in STOP_WORDS)
    )
