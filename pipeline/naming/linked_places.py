"""Curators' links between landmarks and catalog places, which take precedence over matching."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field

import polars as pl

from pipeline.catalog.uniting import Place, format_place_key
from pipeline.core.overrides import LandmarkOverrides


@dataclass(frozen=True)
class PlaceConstraints:
    """The places and clusters that automatic matching must leave alone."""

    ranks_by_key: Mapping[str, int | None] = field(default_factory=dict)
    """The cluster of each linked place key, or None if its landmark is added or hidden."""
    unlinked_ranks: Set[int] = frozenset()

    def mark_linked_records(self, records: pl.DataFrame) -> pl.Series:
        """Return whether each of `records` has a key in `ranks_by_key`."""
        if not self.ranks_by_key:
            return pl.repeat(False, records.height, eager=True)
        keys = map(format_place_key, records["external_id", "is_osm"].to_dicts())
        return pl.Series([key in self.ranks_by_key for key in keys], dtype=pl.Boolean)

    def find_linked_ranks(self, places: Sequence[Place]) -> dict[int, int | None]:
        """Map the index of each linked one of `places` to its value in `ranks_by_key`."""
        return {
            index: self.ranks_by_key[key]
            for index, place in enumerate(places if self.ranks_by_key else ())
            for key in place.keys
            if key in self.ranks_by_key
        }


def build_place_constraints(
    cluster_ids: Sequence[int], overrides: Mapping[int, LandmarkOverrides]
) -> PlaceConstraints:
    """Extract the links from `overrides`, keyed by id. `cluster_ids` has the id at each rank."""
    ranks_by_id = {landmark_id: rank for rank, landmark_id in enumerate(cluster_ids)}
    ranks_by_key, unlinked_ranks = {}, set()
    for landmark_id, override in overrides.items():
        rank = ranks_by_id.get(landmark_id)
        if override.place_key and (rank is not None or override.is_added or override.hidden):
            ranks_by_key[override.place_key] = rank
        elif override.place_key == "" and rank is not None:
            unlinked_ranks.add(rank)
    return PlaceConstraints(ranks_by_key, unlinked_ranks)
