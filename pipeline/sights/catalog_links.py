"""The selection of the catalog places that enter a guide, as rows of `PLACE_LINK_SCHEMA`."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl
lazy import shapely

from pipeline.catalog.config import PlaceSightConfig
from pipeline.catalog.uniting import Place
from pipeline.core.arrays import get_coordinates
from pipeline.core.landmark_ids import derive_keyed_id
from pipeline.core.overrides import LandmarkOverrides
from pipeline.core.photo_schema import MIN_PHOTOGRAPHERS_PUBLIC
from pipeline.landmarks.outlines import compute_padded_hull
from pipeline.naming.models import NameSource
from pipeline.naming.name_choice import choose_display_names
from pipeline.naming.places import PlaceMatch
from pipeline.sights.place_links import IMAGE_FIELDS, PLACE_LINK_SCHEMA

_NO_PLACE_LINKS = PLACE_LINK_SCHEMA.to_frame()


def build_place_links(
    matches: Sequence[PlaceMatch],
    clusters: pl.DataFrame,
    overrides: Mapping[int, LandmarkOverrides],
    config: PlaceSightConfig,
) -> pl.DataFrame:
    """Return a row for each of `matches` that has a cluster or is a sight without one.

    `clusters` has `x, y, photographer_count`, and `overrides` is keyed by landmark id. A place that
    is linked to an added or hidden landmark gets that landmark's id.
    """
    if not matches:
        return _NO_PLACE_LINKS
    peaks = shapely.STRtree(shapely.points(get_coordinates(clusters)))
    counts = clusters["photographer_count"].to_list()
    owner_ids = {
        each.place_key: landmark_id
        for landmark_id, each in overrides.items()
        if each.place_key and (each.is_added or each.hidden)
    }
    rows = []
    for place, rank, mention_count in matches:
        # Fewer photographers leave no trace, not even in the ranking.
        mention_count *= mention_count >= MIN_PHOTOGRAPHERS_PUBLIC
        owner_id = next(filter(None, map(owner_ids.get, place.keys)), None) if owner_ids else None
        if rank is None and not (
            owner_id or _is_sight_without_cluster(place, mention_count, config)
        ):
            continue
        row = _describe_place(place, config)
        members = []
        if place.geometry.area:
            members = sorted(
                peaks.query(place.geometry, "dwithin", config.outline_margin_m).tolist()
            )
        if rank is None:
            row["id"] = owner_id or derive_keyed_id(row["place_key"])
            row["name"], row["local_name"] = choose_display_names(place)
            row["name_source"] = NameSource.CATALOG.value
        # In a square or park, the photographers' peak is the better point to go to.
        if rank is None or not (place.is_area and (rank in members or not place.geometry.area)):
            row |= {"x": place.point.x, "y": place.point.y}
        importance = config.photographers_per_mention * mention_count
        importance = max(importance - (0 if rank is None else counts[rank]), 0)
        importance += place.notability**2 * config.notability_share * max(counts, default=1)
        member_ranks = [member for member in members if member != rank]
        rows.append(
            row | {"landmark_rank": rank, "member_ranks": member_ranks, "importance": importance}
        )
    return pl.DataFrame(rows, PLACE_LINK_SCHEMA)


def map_place_aliases(matches: Sequence[PlaceMatch], landmarks: pl.DataFrame) -> dict[int, int]:
    """Map the keyed id of each record in `matches` to the id of its place among `landmarks`."""
    ids_by_key = dict(landmarks["place_key", "id"].drop_nulls().iter_rows())
    return {
        derive_keyed_id(key): ids_by_key[keys[0]]
        for keys in (match.place.keys for match in matches)
        if keys[0] in ids_by_key
        for key in keys
    }


def _is_sight_without_cluster(place: Place, mention_count: float, config: PlaceSightConfig) -> bool:
    is_suggested = place.place_type is None or place.place_type.is_suggested
    is_notable = place.notability >= config.min_notability or (is_suggested and mention_count > 0)
    is_notable &= not (place.place_type and place.place_type.name == "river")  # It has no pin.
    return any(record["is_local"] for record in place.records) and (place.is_listed or is_notable)


def _describe_place(place: Place, config: PlaceSightConfig) -> dict[str, Any]:
    translations = place.get_translations()
    outline = None
    if not isinstance(place.geometry, shapely.Point):
        vertices = compute_padded_hull(
            shapely.get_coordinates(place.geometry), config.outline_margin_m
        )
        outline = np.round(vertices, 1).tolist()
    image = [place.get_fact(f"image_{name.removeprefix('image_')}") for name in IMAGE_FIELDS]
    listed_description = place.records[0]["description"] if place.is_listed else None
    return {
        "place_key": place.keys[0],
        "place_type": place.place_type and place.place_type.name,
        "description": listed_description
        or place.get_fact("short_description")
        or place.get_fact("description"),
        "names": json.dumps(translations, ensure_ascii=False) if translations else None,
        "outline": outline,
        "place_image": dict(zip(IMAGE_FIELDS, image, strict=True)) if all(image) else None,
        **{
            column: place.get_fact(column)
            for column in ("website", "opening_hours", "summary", "article_url")
        },
    }
