"""The application of curators' facts: added sights, pins, descriptions, closures and photos."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from pipeline.catalog.config import PlaceSightConfig
from pipeline.core.geo import LocalProjection
from pipeline.core.landmark_ids import derive_keyed_id
from pipeline.core.overrides import LandmarkOverrides
from pipeline.naming.models import NameSource
from pipeline.naming.places import PlaceMatch
from pipeline.naming.stage import NamingResult
from pipeline.sights.models import CLOSED_EXPRESSIONS
from pipeline.sights.place_links import PLACE_LINK_SCHEMA

type PlaceLink = dict[str, Any]
"""A row of `PLACE_LINK_SCHEMA`."""


@dataclass(frozen=True)
class CuratedLinks:
    """The result of `apply_curator_facts`."""

    place_links: pl.DataFrame
    """`PLACE_LINK_SCHEMA`."""
    overrides_by_id: dict[int, LandmarkOverrides]
    """Those of each edited landmark, including what it inherits from its place."""
    overrides_by_rank: dict[int, LandmarkOverrides]
    """The same by cluster rank. The landmarks with no cluster follow the last cluster."""


def apply_curator_facts(
    place_links: pl.DataFrame,
    matches: Sequence[PlaceMatch],
    clusters: pl.DataFrame,
    overrides: Mapping[int, LandmarkOverrides],
    projection: LocalProjection,
    config: PlaceSightConfig,
) -> CuratedLinks:
    """Write `overrides`, keyed by landmark id, into the `place_links` of the catalog's `matches`.

    An added sight, and an edited cluster with no place, get a row of their own. `clusters` has `id`
    and `photographer_count`. An added sight ranks at least like a place with a notability of 1.
    """
    if not overrides:
        return CuratedLinks(place_links, {}, {})
    cluster_ids = clusters["id"].to_list()
    added_importance = config.notability_share * max(clusters["photographer_count"], default=1)
    links_by_id: dict[int, PlaceLink] = {
        link["id"] or cluster_ids[link["landmark_rank"]]: link for link in place_links.to_dicts()
    }
    ranks_by_id = {landmark_id: rank for rank, landmark_id in enumerate(cluster_ids)}
    for landmark_id, override in overrides.items():
        if landmark_id in ranks_by_id:
            links_by_id.setdefault(landmark_id, {"landmark_rank": ranks_by_id[landmark_id]})
        elif override.is_added:
            link = links_by_id.setdefault(landmark_id, {"id": landmark_id, "importance": 0})
            link["importance"] = max(link["importance"], added_importance)

    place_overrides = {
        match.place.keys[0]: overrides[place_id]
        for match in matches
        for place_id in map(derive_keyed_id, reversed(match.place.keys))
        if place_id in overrides
    }
    links, effective_overrides = [], {}
    for landmark_id, link in links_by_id.items():
        override = overrides.get(landmark_id, LandmarkOverrides())
        if override.hidden:
            continue
        # The edits of a place outlast the arrival of its cluster.
        if inherited := place_overrides.get(link.get("place_key", "")):
            override = override.inherit_from(inherited)
        ranks_by_id.setdefault(landmark_id, len(ranks_by_id))
        links.append(link | _convert_to_facts(override, link, projection))
        if override != LandmarkOverrides():
            effective_overrides[landmark_id] = override
    return CuratedLinks(
        pl.DataFrame(links, PLACE_LINK_SCHEMA),
        effective_overrides,
        {ranks_by_id[key]: override for key, override in effective_overrides.items()},
    )


def keep_merge_target_pins(
    naming: NamingResult, cluster_ids: Sequence[int], overrides: Mapping[int, LandmarkOverrides]
) -> NamingResult:
    """Remove the clusters into which `overrides` merge others from the `locations` of `naming`.

    Otherwise the name of an absorbed landmark could move the pin to that landmark.
    """
    target_ids = {override.merged_into for override in overrides.values()}
    ranks = [rank for rank, landmark_id in enumerate(cluster_ids) if landmark_id in target_ids]
    if not ranks:
        return naming
    return replace(naming, locations=naming.locations.filter(~pl.col("landmark_rank").is_in(ranks)))


def apply_chosen_photos(
    landmarks: pl.DataFrame, photos: pl.DataFrame, overrides: Mapping[int, LandmarkOverrides]
) -> pl.DataFrame:
    """Put the photo that `overrides`, keyed by id, chooses first in its landmark's `gallery`.

    A photo that is no longer among `photos`, or no longer openly licensed, is ignored.
    """
    keys_by_id = {key: each.photo_key for key, each in overrides.items() if each.photo_key}
    if not keys_by_id:
        return landmarks
    is_chosen = pl.col("key").is_in(list(keys_by_id.values()))
    indices_by_key = dict(
        photos.with_row_index().filter(is_chosen, "showable")["key", "index"].rows()
    )
    indices_by_id = {key: indices_by_key.get(photo_key) for key, photo_key in keys_by_id.items()}
    chosen_index = pl.col("id").replace_strict(indices_by_id, default=None, return_dtype=pl.Int64)
    gallery = pl.concat_list(chosen_index, "gallery").list.drop_nulls()
    gallery = gallery.list.unique(maintain_order=True).cast(landmarks.schema["gallery"])
    return landmarks.with_columns(gallery=gallery)


def _convert_to_facts(
    override: LandmarkOverrides, link: PlaceLink, projection: LocalProjection
) -> PlaceLink:
    """Return the columns of `link` that `override` replaces."""
    facts: PlaceLink = {}
    if override.name:
        facts |= {"name": override.name, "name_source": NameSource.CURATOR.value}
    if override.coordinates:
        lat, lon = np.array([override.coordinates]).T
        [[facts["x"], facts["y"]]] = projection.to_metres(lat, lon).tolist()
    if override.description is not None:
        facts["description"] = override.description or None
    if override.is_closed:
        facts["opening_hours"] = CLOSED_EXPRESSIONS[0]
    elif override.is_closed is False and link.get("opening_hours") in CLOSED_EXPRESSIONS:
        facts["opening_hours"] = None
    return facts
