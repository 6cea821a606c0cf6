"""The union of the records that describe one place, from one source or several."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
lazy import shapely
lazy from scipy.sparse import coo_array
lazy from scipy.sparse.csgraph import connected_components

from pipeline.catalog.config import UnitingConfig
from pipeline.catalog.place_names import (
    ComparableName,
    analyze_name,
    are_types_compatible,
    compute_name_similarity,
    parse_place_type,
)
from pipeline.core.destination_info import DestinationInfo
from pipeline.core.geo import LocalProjection
from pipeline.text.lexicon import ENGLISH, get_country_languages, get_toponyms
from pipeline.text.place_types import PLACE_TYPES_BY_NAME, PlaceType

type Record = dict[str, Any]
"""A row of `DETAILED_PLACE_SCHEMA` after `score_notability`."""
# Unlike a field's annotation, an alias is evaluated lazily, and so does not import Shapely.
type Geometry = shapely.Geometry
type Point = shapely.Point

_TITLE_QUALIFIER = re.compile(r"\s*\(.*\)$")  # "Zwinger (Dresden)"
_SUBTITLE_SEPARATOR = re.compile(r" [-–:] |: ")
_GENERIC_TYPES = frozenset({"building", "artwork", "street"})


@dataclass(frozen=True)
class Place:
    """A known place, with its geometry in the metres of a destination's projection."""

    records: Sequence[Record]
    """In order of authority: an operator's list, then by notability."""
    names: Sequence[ComparableName]
    """The names that photographers may use, starting with the main one."""
    place_type: PlaceType | None
    geometry: Geometry
    point: Point
    notability: float

    @property
    def keys(self) -> list[str]:
        """The permanent key of each record. If any is OpenStreetMap's, the first is."""
        records = sorted(self.records, key=lambda record: not record["is_osm"])
        return list(dict.fromkeys(map(format_place_key, records)))

    @property
    def is_listed(self) -> bool:
        return bool(self.records[0]["is_listed"])

    @property
    def is_area(self) -> bool:
        return self.place_type is not None and self.place_type.extent == "area"

    def get_fact(self, column: str) -> Any:
        """Return the most authoritative value of `column`, or None."""
        return next((record[column] for record in self.records if record[column]), None)

    def get_translations(self) -> dict[str, str]:
        """Return the place's name by language code."""
        return {
            language: text
            for record in reversed(self.records)
            for language, text in _parse_other_names(record).items()
            if not language.endswith("_name")
        }


def unite_records(
    records: pl.DataFrame, destination: DestinationInfo, config: UnitingConfig
) -> list[Place]:
    """Return one place for each group of `records` that share an id, or a name and a location."""
    records = records.sort(
        "is_listed",
        "notability",
        "external_id",
        descending=[True, True, False],
        maintain_order=True,
    )
    points, geometries = project_geometries(records, destination.projection)
    toponyms = get_toponyms(destination)
    languages = {ENGLISH, "mul", *get_country_languages(destination.country_code)}
    places = []
    for record, geometry, point in zip(records.to_dicts(), geometries, points, strict=True):
        names = [analyze_name(text, toponyms) for text in _list_names(record, languages)]
        place_type = _determine_type(record, names[0], geometry)
        places.append(Place([record], names, place_type, geometry, point, record["notability"]))
    pairs = np.array([*_find_duplicate_pairs(places, config)], np.int64).reshape(-1, 2)
    graph = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(places), len(places)))
    groups = defaultdict(list)
    for label, place in zip(connected_components(graph, directed=False)[1], places, strict=True):
        groups[label].append(place)
    return [_merge_places(group) for group in groups.values()]


def format_place_key(record: Record) -> str:
    """Return the permanent key of `record`, such as "osm:way/123"."""
    external_id: str = record["external_id"]
    return f"osm:{external_id}" if record["is_osm"] else external_id.replace("/", ":", 1)


def project_geometries(records: pl.DataFrame, projection: LocalProjection) -> tuple[Any, Any]:
    """Return arrays of the point and of the geometry of each of `records`, in metres."""
    points = shapely.points(projection.to_metres(records["lat"], records["lon"]))
    geometries = shapely.transform(
        shapely.from_wkb(records["geometry"].to_numpy()),
        lambda lon_lat: projection.to_metres(lon_lat[:, 1], lon_lat[:, 0]),
    )
    return points, np.where(shapely.is_missing(geometries), points, geometries)


def _parse_other_names(record: Record) -> dict[str, str]:
    return {
        key: text
        for column in ("labels", "names")
        if record[column]
        for key, text in json.loads(record[column]).items()
    }


def _list_names(record: Record, languages: set[str]) -> list[str]:
    """Return the main name of `record`, its alternative names, and those in `languages`."""
    names = [record["name"]]
    if record["is_listed"]:  # "Passerelle Saint Georges - Abbé Paul Couturier"
        names.append(_SUBTITLE_SEPARATOR.split(record["name"])[0])
    for key, text in _parse_other_names(record).items():
        if key in languages or key.endswith("_name"):
            names += text.split(";")
    names.append((record["wikipedia"] or "").partition(":")[2])
    names += [_TITLE_QUALIFIER.sub("", name) for name in names]
    return list(dict.fromkeys(filter(None, map(str.strip, names))))


def _determine_type(
    record: Record, name: ComparableName, geometry: shapely.Geometry
) -> PlaceType | None:
    """Return the operator's type, or else that of the tags. The name may refine the latter."""
    if listed_type := record["type_text"] and parse_place_type(record["type_text"]):
        return listed_type
    tag_type, stated_type = PLACE_TYPES_BY_NAME.get(record["tag_type"]), name.place_type
    if record["tag_type"] == "street" and geometry.area:
        tag_type = PLACE_TYPES_BY_NAME["square"]  # A pedestrian area, unless it spans a bridge.
        return stated_type if stated_type and stated_type.name == "bridge" else tag_type
    if tag_type and stated_type and tag_type.is_suggested:
        is_refinement = (
            tag_type.name in _GENERIC_TYPES
            or tag_type.theme in stated_type.themes
            # Mappers tag what covers a square, such as a lawn.
            or (stated_type.name == "square" and tag_type.extent == "area")
        )
        return stated_type if is_refinement and stated_type.theme else tag_type
    return tag_type


def _find_duplicate_pairs(
    places: Sequence[Place], config: UnitingConfig
) -> Iterator[tuple[int, int]]:
    """Yield the index pairs of the single-record `places` that are the same place."""
    indices_by_key = defaultdict(list)
    for index, place in enumerate(places):
        record, name = place.records[0], place.names[0]
        keys = (
            (record["external_id"], np.inf),
            (record["wikidata_id"], config.max_same_item_distance_m),
            (name.key, config.max_same_name_distance_m),
        )
        for key, max_distance_m in keys:
            indices_by_key[key, max_distance_m].append(index)
    geometries = np.array([place.geometry for place in places], dtype=object)
    for (key, max_distance_m), indices in indices_by_key.items():
        if key and len(indices) > 1:
            tree = shapely.STRtree(geometries[indices])
            pairs = tree.query(tree.geometries, "dwithin", min(max_distance_m, 1e7))
            for first, second in np.take(indices, pairs).T.tolist():
                if key != places[first].names[0].key or _are_compatible(
                    places[first], places[second]
                ):
                    yield first, second

    # A listed record joins only its most similar neighbour, so that it cannot chain two places.
    listed_count = sum(place.is_listed for place in places)
    pairs = shapely.STRtree(geometries).query(
        geometries[:listed_count], "dwithin", config.max_similar_name_distance_m
    )
    candidates = sorted(
        (similarity, -second, first)
        for first, second in pairs.T.tolist()
        if not places[second].is_listed and _are_compatible(places[first], places[second])
        if (similarity := _compare_places(places[first], places[second]))
        >= config.min_name_similarity
    )
    yield from {first: -negated_second for _, negated_second, first in candidates}.items()


def _are_compatible(first: Place, second: Place) -> bool:
    """Test the types, so that a square does not unite with the station or café named after it."""
    types = [place.place_type or place.names[0].place_type for place in (first, second)]
    if all(types):
        return are_types_compatible(*types)
    return all(each is None or (each.is_suggested and each.theme != "transport") for each in types)


def _compare_places(first: Place, second: Place) -> float:
    return max(
        compute_name_similarity(name, other) for name in first.names for other in second.names
    )


def _merge_places(places: Sequence[Place]) -> Place:
    """Merge `places`, which are in order of authority. The largest geometry is the outline."""
    if len(places) == 1:
        return places[0]
    largest = max(places, key=lambda place: (place.geometry.area, place.geometry.length))
    return Place(
        [place.records[0] for place in places],
        list(dict.fromkeys(name for place in places for name in place.names)),
        next((place.place_type for place in places if place.place_type), None),
        largest.geometry,
        largest.point,
        max(place.notability for place in places),
    )
