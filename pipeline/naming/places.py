"""The provider of catalog names: clusters and places are matched jointly, one to one.

Photos are taken at a distance from their subject, so the nearest place is often wrong. A pair's
score therefore combines words, type, distance and notability, and the total score is maximized.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl
lazy import shapely

from pipeline.catalog.config import CatalogConfig
from pipeline.catalog.notability import score_notability
from pipeline.catalog.place_names import (
    ComparableName,
    analyze_name,
    generate_mention_keys,
)
from pipeline.catalog.uniting import Place, project_geometries, unite_records
from pipeline.core.arrays import get_coordinates
from pipeline.core.destination_info import DestinationInfo
from pipeline.naming.assignment import (
    NameCandidate,
    NameRegistry,
    Referent,
)
from pipeline.naming.linked_places import PlaceConstraints
from pipeline.naming.models import LandmarkName, NameSource
from pipeline.naming.name_choice import (
    choose_name,
)
from pipeline.naming.place_scoring import (
    get_reach_m,
    maximize_total_score,
    score_named_cluster,
    score_unnamed_cluster,
)
from pipeline.text.lexicon import get_toponyms
from pipeline.text.normalization import normalize_column, normalize_text
from pipeline.text.phrase_parser import parse_phrase

MIN_FILTER_WORD_LENGTH = 3


class PlaceMatch(NamedTuple):
    """A place near the photos, with its evidence."""

    place: Place
    rank: int | None
    """The cluster that shows it, if any."""
    mention_count: float
    """The weighted number of photographers who name it, summed over the clusters in view."""


class PlaceMatcher:
    """Matches catalog records to clusters, and keeps the result in `matches`."""

    def __init__(
        self,
        records: pl.DataFrame | None,
        clusters: pl.DataFrame,
        destination: DestinationInfo,
        config: CatalogConfig,
        constraints: PlaceConstraints,
    ) -> None:
        """`records` has `DETAILED_PLACE_SCHEMA`, and `clusters` has `x, y, photographer_count`."""
        self.matches: list[PlaceMatch] = []
        self._records, self._xy = records, get_coordinates(clusters)
        self._photographer_counts = clusters["photographer_count"].to_list()
        self._destination, self._config = destination, config
        self._constraints = constraints

    def propose_linked_names(self, _registry: NameRegistry) -> Iterator[NameCandidate]:
        """Yield the names of the places that curators linked, so that no other cluster has them."""
        if self._records is None or not self._constraints.ranks_by_key:
            return
        records = self._records.filter(self._constraints.mark_linked_records(self._records))
        if records.is_empty():
            return
        records = score_notability(records, self._config.notability)
        places = unite_records(records, self._destination, self._config.uniting)
        for index, rank in self._constraints.find_linked_ranks(places).items():
            name = choose_name(places[index], None, [], self._config.matching)
            if name and rank is not None:
                yield _create_candidate(rank, name, places[index])

    def propose_names(
        self,
        mentions: pl.DataFrame,
        photographer_names: Mapping[int, LandmarkName],
        registry: NameRegistry,
    ) -> Iterator[NameCandidate]:
        """Match the places to the clusters, given their names so far, and yield the new names.

        A cluster that a curator renamed also matches by its entry in `photographer_names`.
        """
        if self._records is None or self._records.is_empty():
            return
        toponyms, config = get_toponyms(self._destination), self._config.matching
        cluster_names, curator_names = (
            {
                rank: [analyze_name(text, toponyms) for text in _list_subject_names(name)]
                for rank, name in names.items()
            }
            for names in _separate_curator_names(registry, photographer_names)
        )
        used_names = [*chain(*cluster_names.values(), *curator_names.values())]
        places = self._select_places(self._records, used_names)
        distances_m = self._measure_distances(places)
        mention_counts = self._count_mentions(mentions, places, used_names, distances_m)
        view_counts = _count_view_mentions(mentions, used_names)
        linked_ranks = self._constraints.find_linked_ranks(places)
        fixed_ranks = {*linked_ranks.values(), *self._constraints.unlinked_ranks}
        scores = {}
        for (index, rank), distance_m in distances_m.items():
            if index in linked_ranks or rank in fixed_ranks:
                continue
            if rank in cluster_names:
                score = score_named_cluster(places[index], cluster_names[rank], distance_m, config)
            else:
                support = mention_counts[index].get(rank, 0) / self._photographer_counts[rank]
                view_support = view_counts.get(rank, 0) / self._photographer_counts[rank]
                score = score_unnamed_cluster(
                    places[index], support, view_support, distance_m, config
                )
            if names := curator_names.get(rank):
                curator_score = score_named_cluster(places[index], names, distance_m, config)
                score += config.curator_name_weight * curator_score
            if score > 0:
                scores[index, rank] = score
        ranks = maximize_total_score(scores, len(places), len(self._xy))
        self.matches = [
            PlaceMatch(
                place,
                linked_ranks.get(index, ranks.get(index)),
                sum(mention_counts[index].values()),
            )
            for index, place in enumerate(places)
        ]
        for index, rank in ranks.items():
            if rank in curator_names:
                continue
            current = registry.names.get(rank)
            if name := choose_name(places[index], current, cluster_names.get(rank, []), config):
                yield _create_candidate(rank, name, places[index])
            if rank not in registry.names:  # The name belongs to another landmark.
                self.matches[index] = self.matches[index]._replace(rank=None)

    def _select_places(
        self, records: pl.DataFrame, used_names: Sequence[ComparableName]
    ) -> list[Place]:
        """Unite the records that can matter: notable ones, and those named like a cluster."""
        words = {
            word
            for name in used_names
            for word in name.distinctive_words or [name.key]
            if len(word) >= MIN_FILTER_WORD_LENGTH or not word.isascii()
        }
        all_names = normalize_column(pl.concat_str("name", "names", ignore_nulls=True))
        records = records.with_columns(is_linked=self._constraints.mark_linked_records(records))
        records = score_notability(records, self._config.notability).filter(
            pl.col("is_linked") | pl.col("is_listed") | pl.col("name").str.contains(r"\p{L}"),
            pl.col("is_linked")
            | (pl.col("notability") >= self._config.matching.min_candidate_notability)
            | all_names.str.contains_any(pl.lit(sorted(words), pl.List(pl.String))),
        )
        # Any other record could only enter the guide through a cluster or a mention in one.
        is_sight = records["is_listed"] | (
            records["notability"] >= self._config.sights.min_notability
        )
        _, geometries = project_geometries(records, self._destination.projection)
        peaks = shapely.STRtree(shapely.points(self._xy))
        near_indices, _ = peaks.query(geometries, "dwithin", self._config.matching.view_distance_m)
        is_near = np.bincount(near_indices, minlength=records.height) > 0
        records = records.filter((is_sight | records["is_linked"]).to_numpy() | is_near)
        return unite_records(records, self._destination, self._config.uniting)

    def _measure_distances(self, places: Sequence[Place]) -> dict[tuple[int, int], float]:
        """Return the metres between each place and each cluster in its reach, by index and rank."""
        geometries = np.array([place.geometry for place in places], dtype=object)
        reaches_m = np.array([get_reach_m(place, self._config.matching) for place in places])
        points = shapely.points(self._xy)
        indices, ranks = shapely.STRtree(points).query(geometries, "dwithin", reaches_m)
        distances_m = shapely.distance(geometries[indices], points[ranks])
        pairs = zip(indices.tolist(), ranks.tolist(), strict=True)
        return dict(zip(pairs, distances_m.tolist(), strict=True))

    def _count_mentions(
        self,
        mentions: pl.DataFrame,
        places: Sequence[Place],
        used_names: Sequence[ComparableName],
        distances_m: Mapping[tuple[int, int], float],
    ) -> list[dict[int, float]]:
        """Return, for each place, the weighted number of photographers who name it, by rank."""
        config = self._config.matching
        # "Bourse" means the cluster "Palais de la Bourse", and not the square beside it.
        reserved_keys = {key for name in used_names for key, _ in generate_mention_keys(name)}
        reserved_keys.update(*(name.tokens for name in used_names))
        weights_by_key = defaultdict(list)
        main_keys = {place.names[0].key for place in places}
        for index in {index for index, _ in distances_m}:
            if places[index].notability >= config.min_candidate_notability:
                main_name, *aliases = places[index].names
                # A part often carries the name or the article of the whole.
                for name in main_name, *(each for each in aliases if each.key not in main_keys):
                    for key, is_bare in generate_mention_keys(name):
                        if key not in reserved_keys:
                            weight = config.bare_name_weight if is_bare else 1.0
                            weights_by_key[key].append((index, weight))
        mentions = mentions.filter(pl.col("key").is_in(list(weights_by_key)))
        counts: list[dict[int, float]] = [{} for _ in places]
        for rank, key, count in mentions["landmark_rank", "key", "photographer_count"].iter_rows():
            for index, weight in weights_by_key[key]:
                if distances_m.get((index, rank), np.inf) <= config.view_distance_m:
                    counts[index][rank] = max(counts[index].get(rank, 0), weight * count)
        return counts


def _separate_curator_names(
    registry: NameRegistry, photographer_names: Mapping[int, LandmarkName]
) -> tuple[dict[int, LandmarkName], dict[int, LandmarkName]]:
    """Return the generated names, including those that curators replaced, and curators' names."""
    curator_names = {
        rank: name for rank, name in registry.names.items() if name.source is NameSource.CURATOR
    }
    names = {rank: name for rank, name in registry.names.items() if rank not in curator_names}
    names |= {rank: name for rank, name in photographer_names.items() if rank in curator_names}
    return names, curator_names


def _list_subject_names(name: LandmarkName) -> list[str]:
    """Return the texts of `name`. Of "Royal Palace, Dam Square", the subject is the building."""
    text = name.text if name.text == name.proper_name else name.text.partition(", ")[0]
    return [text, name.local_text] if name.local_text else [text]


def _create_candidate(rank: int, name: LandmarkName, place: Place) -> NameCandidate:
    referent = Referent(rank, name.text, place.is_area, name.theme)
    return NameCandidate(rank, name, referent, (parse_phrase(name.text),), replaces_name=True)


def _count_view_mentions(
    mentions: pl.DataFrame, used_names: Sequence[ComparableName]
) -> dict[int, int]:
    """Return, by rank, the most photographers who use one of the `used_names` of an object."""
    keys = [normalize_text(name.text) for name in used_names if not parse_phrase(name.text).is_area]
    counts = (
        mentions.filter(pl.col("key").is_in(keys))
        .group_by("landmark_rank")
        .agg(pl.max("photographer_count"))
    )
    return dict(counts.iter_rows())
