"""The naming stage: runs the name providers, then classifies themes and names districts."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import polars as pl

from pipeline.catalog.config import CatalogConfig
from pipeline.core.arrays import get_coordinates, to_int_array
from pipeline.core.destination_info import DestinationInfo
from pipeline.core.overrides import LandmarkOverrides
from pipeline.naming.alternatives import ALTERNATIVE_SCHEMA, list_name_alternatives
from pipeline.naming.assignment import (
    NameCandidate,
    NameProvider,
    NameRegistry,
    Referent,
    assign_names,
)
from pipeline.naming.config import NamingConfig
from pipeline.naming.districts import name_districts
from pipeline.naming.linked_places import PlaceConstraints
from pipeline.naming.mentions import MENTION_SCHEMA, collect_title_phrases, count_mentions
from pipeline.naming.models import CatalogRecord, LandmarkName, NameSource
from pipeline.naming.name_locations import NAME_LOCATION_SCHEMA, locate_names
from pipeline.naming.photographers import propose_photographer_names
from pipeline.naming.phrase_scoring import PhrasesByRank, score_phrases
from pipeline.naming.places import PlaceMatch, PlaceMatcher
from pipeline.naming.positions import propose_positional_names
from pipeline.naming.split_names import propose_split_names
from pipeline.naming.term_positions import TermPositions
from pipeline.naming.theme_classification import ThemeClassifier
from pipeline.naming.wikipedia import propose_article_titles
from pipeline.tags.summary import LandmarkTags
from pipeline.tags.vocabulary import Tags
from pipeline.text.lexicon import get_country_languages, get_toponyms
from pipeline.text.phrase_parser import parse_phrase

NAME_SCHEMA = pl.Schema(
    {
        "name": pl.String(),
        "local_name": pl.String(),
        "name_source": pl.String(),  # a `NameSource`
        "name_support": pl.Float64(),  # see `LandmarkName.support`
        "name_position": pl.String(),  # a `RelativePosition` as a JSON object; null if named
        "is_named": pl.Boolean(),  # see `LandmarkName.is_named`
        "themes": pl.List(pl.String),
        "summary": pl.String(),  # the description in the matching catalog record
        "article_url": pl.String(),  # that record's URL
    }
)
REFERENCE_SCHEMA = pl.Schema(
    {
        "landmark_rank": pl.UInt32(),
        "reference_rank": pl.UInt32(),  # another landmark, whose name is used at this one
        "photographer_count": pl.Int64(),  # photographers who use one variant of that name here
    }
)
_NO_RECORD = CatalogRecord(None, None)


@dataclass(frozen=True)
class NamingResult:
    """The names in one destination."""

    names: list[LandmarkName]
    """In rank order."""
    landmarks: pl.DataFrame
    """`NAME_SCHEMA`, in rank order."""
    districts: dict[int, str]
    """The name of each district that has one."""
    mentions: pl.DataFrame
    """`MENTION_SCHEMA`."""
    references: pl.DataFrame
    """`REFERENCE_SCHEMA`."""
    place_matches: Sequence[PlaceMatch] = ()
    alternatives: pl.DataFrame = field(default_factory=ALTERNATIVE_SCHEMA.to_frame)
    locations: pl.DataFrame = field(default_factory=NAME_LOCATION_SCHEMA.to_frame)
    """The pins that differ from their cluster's peak."""
    photographer_named_ranks: frozenset[int] = frozenset()
    """The clusters that would have a name without a catalog or a curator."""


def name_landmarks(
    photos: pl.DataFrame,
    tags: Tags,
    landmarks: pl.DataFrame,
    landmark_tags: LandmarkTags,
    destination: DestinationInfo,
    overrides: Mapping[int, LandmarkOverrides],
    articles: pl.DataFrame,
    config: NamingConfig = NamingConfig(),
    places: pl.DataFrame | None = None,
    catalog_config: CatalogConfig = CatalogConfig(),
    place_constraints: PlaceConstraints = PlaceConstraints(),
) -> NamingResult:
    """Give each of `landmarks` a unique name and its themes, and name their districts.

    `landmarks` needs `x, y, photographer_count, district`, and `photos` needs `landmark_rank`.
    `overrides` is keyed by landmark rank. `articles` has `ARTICLE_SCHEMA` or is empty, and
    `places` has `DETAILED_PLACE_SCHEMA`.
    """
    matcher = PlaceMatcher(places, landmarks, destination, catalog_config, place_constraints)
    if landmarks.is_empty():
        mentions, references = MENTION_SCHEMA.to_frame(), REFERENCE_SCHEMA.to_frame()
        assign_names([partial(matcher.propose_names, mentions, {})])
        return NamingResult([], NAME_SCHEMA.to_frame(), {}, mentions, references, matcher.matches)
    xy, counts = get_coordinates(landmarks), to_int_array(landmarks["photographer_count"])
    title_phrases = collect_title_phrases(photos, tags, config.scoring.max_titles_per_visit)
    mentions = count_mentions(photos, tags, landmark_tags.usage, title_phrases, overrides)
    phrases = score_phrases(mentions, counts, destination, config.scoring)
    classifier = ThemeClassifier(mentions, phrases, counts, config.themes)
    languages, top_tags = get_country_languages(destination.country_code), landmark_tags.top_tags
    photographer_provider = partial(propose_photographer_names, phrases, languages, config)
    # Pins and matches depend on these names, so that a curator's rename changes neither.
    photographer_names = assign_names([photographer_provider]).names
    positions, toponyms = TermPositions(photos, tags, title_phrases), get_toponyms(destination)
    split_names = list(
        propose_split_names(positions, mentions, photographer_names, xy, counts, toponyms, config)
    )
    generated_names = {each.rank: each.name for each in reversed(split_names)} | photographer_names
    # A catalog follows the photographers because it is matched against their names. Positions
    # come last because they refer to all other names.
    providers: list[NameProvider] = [
        partial(_propose_curator_names, overrides, phrases),
        matcher.propose_linked_names,
        photographer_provider,
        lambda _registry: split_names,
        partial(
            propose_article_titles, articles, xy, top_tags, destination.projection, config.articles
        ),
        partial(matcher.propose_names, mentions, generated_names),
        partial(propose_positional_names, xy, destination, phrases, classifier, config.positions),
    ]
    registry = assign_names(providers)

    ranks = range(len(landmarks))
    names = [registry.names[rank] for rank in ranks]
    themes = [classifier.classify_landmark(rank, registry) for rank in ranks]
    for rank, override in overrides.items():
        if override.themes is not None:
            themes[rank] = override.themes
    records = [registry.records.get(rank, _NO_RECORD) for rank in ranks]
    districts = name_districts(mentions, landmarks, names, destination, config.districts)
    name_table = _build_name_table(names, themes, records)
    references = _list_references(phrases, registry)
    alternatives = list_name_alternatives(
        phrases, matcher.matches, registry, config.max_alternatives_per_source
    )
    locations = locate_names(positions, phrases, photographer_names, xy, config.locations)
    return NamingResult(
        names,
        name_table,
        districts,
        mentions,
        references,
        matcher.matches,
        alternatives,
        locations,
        frozenset(generated_names),
    )


def _list_references(phrases: PhrasesByRank, registry: NameRegistry) -> pl.DataFrame:
    rows = [
        (rank, referent.rank, phrase.photographer_count)
        for rank, ranked in phrases.items()
        for phrase in ranked
        if (referent := registry.get_referent(phrase.parsed)) and referent.rank != rank
    ]
    return pl.DataFrame(rows, REFERENCE_SCHEMA, orient="row")


def _propose_curator_names(
    overrides: Mapping[int, LandmarkOverrides], phrases: PhrasesByRank, _registry: NameRegistry
) -> Iterator[NameCandidate]:
    """Yield curators' names. Each also reserves the phrase it replaces, so no other inherits it."""
    for rank, override in sorted(overrides.items()):
        if text := override.name:
            parsed = parse_phrase(text)
            replaced = [best.parsed for best in phrases.get(rank, [])[:1] if best.is_local]
            name = LandmarkName(
                text, NameSource.CURATOR, support=1.0, proper_name=text, theme=parsed.theme
            )
            referent = Referent(rank, text, parsed.is_area, parsed.theme)
            yield NameCandidate(rank, name, referent, (parsed, *replaced))


def _build_name_table(
    names: list[LandmarkName], themes: list[tuple[str, ...]], records: list[CatalogRecord]
) -> pl.DataFrame:
    columns = {
        "name": [name.text for name in names],
        "local_name": [name.local_text for name in names],
        "name_source": [name.source.value for name in names],
        "name_support": [name.support for name in names],
        "name_position": [name.position and json.dumps(name.position._asdict()) for name in names],
        "is_named": [name.is_named for name in names],
        "themes": list(map(list, themes)),
        "summary": [record.description for record in records],
        "article_url": [record.url for record in records],
    }
    return pl.DataFrame(columns, NAME_SCHEMA)
