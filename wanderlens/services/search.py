"""One ranking over the guide's destinations, sights and tags, and the gazetteer's towns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from itertools import chain
from typing import NamedTuple

from pipeline import gazetteer
from pipeline.gazetteer import PlaceSearchResult
from pipeline.search.config import SearchConfig
from pipeline.search.query import (
    Interpretation,
    Scope,
    find_area_scopes,
    iterate_interpretations,
    list_qualifier_keys,
)
from pipeline.search.scoring import NameQuery, compute_score
from pipeline.search.words import Words, format_facet, list_area_facets, split_words
from pipeline.text.edit_distance import generate_single_edits
from pipeline.text.normalization import normalize_text
from wanderlens.store import destination_queries, landmark_queries, search_index
from wanderlens.store.database import Connection
from wanderlens.store.destination_queries import Destination
from wanderlens.store.landmark_queries import Landmark

MIN_QUERY_LENGTH = 2
MAX_CORRECTED_WORDS = 2
MAX_QUALIFIER_DESTINATIONS = 8
"""The destinations that an incomplete or ambiguous qualifier can denote."""


class ResultKind(StrEnum):
    DESTINATION = auto()
    SIGHT = auto()
    TAG = auto()
    TOWN = auto()


@dataclass(frozen=True)
class SearchResult:
    """One match of a query."""

    kind: ResultKind
    name: str
    matched_name: str | None
    """The other name of the result that the query matched, if it did not match `name`."""
    is_exact: bool
    """Whether the query is one whole name of the result, without a typo or a qualifier."""
    destination: Destination | None
    """The destination itself, or the one whose guide holds the sight or covers the town."""
    landmark: Landmark | None
    town: PlaceSearchResult | None


class _Candidate(NamedTuple):
    kind: ResultKind
    identifier: int | str
    """A slug, a landmark id, a tag's label or a GeoNames id."""
    quality: float
    weight: float
    matched_name: str | None = None
    slug: str | None = None
    town: PlaceSearchResult | None = None


def search_guide(
    db: Connection, query: str, limit: int, config: SearchConfig = SearchConfig()
) -> list[SearchResult]:
    """Return up to `limit` results for `query`, by descending score."""
    words = split_words(query)
    key = "".join(words)
    if len(key) < MIN_QUERY_LENGTH:
        return []
    corrections = _correct_words(db, words) | {key: _find_corrections(db, key)}
    qualifier_keys = list_qualifier_keys(words)
    scopes = find_area_scopes(words, qualifier_keys, config)
    candidates = list(_find_destinations_in_area(db, scopes.get(key), limit, config))
    for typed_key, slug, quality in _find_named_destinations(
        db, words, qualifier_keys, corrections, config
    ):
        scope, facet = scopes.setdefault(typed_key, {}), format_facet("destination", slug)
        scope[facet] = max(quality, scope.get(facet, 0))

    interpretations = list(iterate_interpretations(words, scopes, config))
    candidates += _find_tags(db, interpretations[0].name, corrections[key], limit)
    towns: list[_Candidate] = []
    for interpretation in interpretations:
        candidates += _find_names(db, interpretation, corrections, limit)
        towns += _find_towns(interpretation, limit)
    candidates += _attach_towns_to_guides(db, towns, config)
    return _load_results(db, _select_best_candidates(candidates, limit, config), query)


def _find_corrections(db: Connection, word: str) -> list[str]:
    """Return the indexed terms that are one typo from `word`."""
    edits = generate_single_edits(word, search_index.list_adjacent_terms(db, word))
    return search_index.select_known_terms(db, edits)


def _correct_words(db: Connection, words: Words) -> dict[str, list[str]]:
    """Map each of several `words` that is not indexed to the indexed terms one typo away."""
    if len(words) == 1:
        return {}
    known_words = search_index.select_known_terms(db, words)
    unknown_words = [word for word in words if word not in known_words]
    return {word: _find_corrections(db, word) for word in unknown_words[:MAX_CORRECTED_WORDS]}


def _find_named_destinations(
    db: Connection,
    words: Words,
    qualifier_keys: Mapping[str, str],
    corrections: Mapping[str, Sequence[str]],
    config: SearchConfig,
) -> Iterator[tuple[str, str, float]]:
    """Yield the typed key, slug and match quality of each destination that some `words` name."""
    if len(words) == 1:
        return
    limit = MAX_QUALIFIER_DESTINATIONS
    readings = {
        term: (word, config.typo_quality) for word in words for term in corrections.get(word, ())
    }
    readings |= {key: (typed_key, 1) for key, typed_key in qualifier_keys.items()}
    for term, slug, _ in search_index.find_exact_terms(db, "destination", readings, limit):
        typed_key, quality = readings[term]
        yield typed_key, slug, quality
    if len(words[-1]) >= MIN_QUERY_LENGTH:
        for _, slug, _ in search_index.find_terms_by_prefix(db, "destination", words[-1], limit):
            yield words[-1], slug, config.prefix_quality


def _find_destinations_in_area(
    db: Connection, scope: Scope | None, limit: int, config: SearchConfig
) -> Iterator[_Candidate]:
    if not scope:
        return
    facet_groups = scope, [search_index.DESTINATION_FACET]
    for row in search_index.find_names_by_facets(db, facet_groups, limit):
        quality = config.area_quality * max(scope.get(facet, 0) for facet in row["facets"].split())
        slug, weight = row["destination"], config.destination_weight * row["weight"]
        yield _Candidate(ResultKind.DESTINATION, slug, quality, weight, slug=slug)


def _find_names(
    db: Connection,
    interpretation: Interpretation,
    corrections: Mapping[str, Sequence[str]],
    limit: int,
) -> Iterator[_Candidate]:
    """Yield the destinations and sights that match `interpretation`."""
    name_query, scopes = interpretation.name, interpretation.scopes
    config = name_query.config
    # Whole names have a query of their own, so that weightier partial matches cannot displace them.
    keys = *name_query.keys, *corrections.get(name_query.keys[0], ())
    name_facets = [format_facet("name", key) for key in keys]
    rows = search_index.find_names_by_facets(db, [name_facets, *scopes], limit)
    term_groups = name_query.list_term_groups(corrections)
    rows += search_index.find_names_by_terms(
        db, term_groups, scopes, limit * config.candidates_per_result
    )
    for slug, landmark_id, name, is_alias, weight, words, facet_text in dict.fromkeys(rows):
        facets = facet_text.split()
        quality = name_query.match_name(tuple(words.split()), facets)
        if landmark_id is None:
            kind, identifier = ResultKind.DESTINATION, slug
            weight *= config.destination_weight
        else:
            kind, identifier = ResultKind.SIGHT, landmark_id
            facets.append(format_facet("destination", slug))
        quality *= interpretation.match_scopes(facets)
        yield _Candidate(kind, identifier, quality, weight, name if is_alias else None, slug)


def _find_tags(
    db: Connection, name_query: NameQuery, corrections: Sequence[str], limit: int
) -> Iterator[_Candidate]:
    config, key = name_query.config, name_query.keys[0]
    limit = max(1, round(limit * config.max_tag_share))
    for term, label, weight in chain(
        search_index.find_exact_terms(db, "tag", [key], 1),
        search_index.find_terms_by_prefix(db, "tag", key, limit),
        search_index.find_exact_terms(db, "tag", corrections, 1),
    ):
        quality = config.tag_quality * name_query.match_key(term)
        yield _Candidate(ResultKind.TAG, label, quality, weight)


def _find_towns(interpretation: Interpretation, limit: int) -> Iterator[_Candidate]:
    """Yield the towns that match `interpretation`."""
    name_query = interpretation.name
    config = name_query.config
    if interpretation.scopes:
        towns = gazetteer.search_towns_by_names(name_query.keys)
    else:
        towns = gazetteer.search_towns_by_names(name_query.keys, limit)
        inexact_limit = max(1, round(limit * config.max_inexact_town_share))
        key = name_query.keys[0]
        towns += gazetteer.search_towns_by_prefix(key, inexact_limit)
        towns += _find_misspelled_towns(key, inexact_limit, config)
    for town in towns:
        quality = name_query.match_key(town.key)
        quality *= interpretation.match_scopes(list_area_facets(town.country_code, town.region))
        weight = town.population / config.inhabitants_per_photographer
        weight *= 1 if town.exact else config.town_alias_weight
        alias = None if town.exact else town.key.capitalize()
        yield _Candidate(ResultKind.TOWN, town.geonameid, quality, weight, alias, town=town)


def _find_misspelled_towns(key: str, limit: int, config: SearchConfig) -> list[PlaceSearchResult]:
    """Return towns whose main name is one typo from `key`. Almost any text is near some alias."""
    if len(key) < config.min_town_typo_length:
        return []
    edits = generate_single_edits(key, gazetteer.list_adjacent_names(key))
    return [town for town in gazetteer.search_towns_by_names(edits, limit) if town.exact]


def _attach_towns_to_guides(
    db: Connection, towns: Sequence[_Candidate], config: SearchConfig
) -> Iterator[_Candidate]:
    """Replace each of `towns` that has a guide by its destination, and mark those inside one."""
    geonameids = [int(town.identifier) for town in towns if town.quality]
    destinations = destination_queries.get_destinations_by_geonameid(db, geonameids)
    covering_slugs = search_index.find_covering_destinations(db, geonameids)
    for town in towns:
        if destination := destinations.get(int(town.identifier)):
            slug = destination.slug
            weight = config.destination_weight * destination.photographer_count
            yield _Candidate(
                ResultKind.DESTINATION, slug, town.quality, weight, town.matched_name, slug
            )
        elif covering_slug := covering_slugs.get(int(town.identifier)):
            yield town._replace(slug=covering_slug, weight=town.weight + config.covered_town_weight)
        else:
            yield town


def _select_best_candidates(
    candidates: Sequence[_Candidate], limit: int, config: SearchConfig
) -> list[_Candidate]:
    """Keep the best match of each result, and return the top `limit` by descending score."""
    scores = [
        compute_score(candidate.quality, candidate.weight, bool(candidate.matched_name), config)
        for candidate in candidates
    ]
    min_score = config.min_relative_score * max(scores, default=0)
    best_candidates: dict[tuple[ResultKind, int | str], _Candidate] = {}
    for index in sorted(range(len(scores)), key=scores.__getitem__, reverse=True):
        if scores[index] > min_score or candidates[index].quality == 1:
            best_candidates.setdefault(candidates[index][:2], candidates[index])
    return list(best_candidates.values())[:limit]


def _load_results(
    db: Connection, candidates: Sequence[_Candidate], query: str
) -> list[SearchResult]:
    slugs = {candidate.slug for candidate in candidates if candidate.slug}
    destinations = destination_queries.get_destinations_by_slug(db, slugs)
    landmark_ids = [int(item.identifier) for item in candidates if item.kind is ResultKind.SIGHT]
    landmarks = landmark_queries.get_landmarks_by_id(db, landmark_ids) if landmark_ids else {}
    results = []
    for kind, identifier, quality, _, matched_name, slug, town in candidates:
        destination = destinations.get(slug or "")
        landmark = landmarks[int(identifier)] if kind is ResultKind.SIGHT else None
        record = landmark or town or destination
        if matched_name and not landmark and normalize_text(matched_name) == normalize_text(query):
            # The gazetteer's aliases have no accents or spaces, which the query may have.
            matched_name = query.title() if query.islower() else query
        name = record.name if record else str(identifier)
        results.append(
            SearchResult(kind, name, matched_name, quality == 1, destination, landmark, town)
        )
    return results
