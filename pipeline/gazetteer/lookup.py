"""Gazetteer lookups by name and by GeoNames id.

A `place_index` is a row of the `places` table, and a `name_index` is a row of `names`.
"""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

from pipeline.core.arrays import BoolArray, IntArray, expand_ranges
from pipeline.core.destination_info import DestinationInfo
from pipeline.gazetteer.cache import load_column, read_rows
from pipeline.text.normalization import normalize_text

MAX_AREAS_PER_PREFIX = 4
MAX_PREFIX_MATCHES_PER_TOWN = 20
"""An approximate bound on the names of one town that share a prefix."""


class PlaceSearchResult(NamedTuple):
    """A town that matched a search. It omits the aliases, which are slow to load."""

    geonameid: int
    name: str
    region: str | None
    country: str | None
    country_code: str
    lat: float
    lon: float
    population: int
    key: str
    """The normalized name that matched."""
    exact: bool
    """Whether `key` is the town's primary name."""


class AreaSearchResult(NamedTuple):
    """A region or country that matched a search."""

    key: str
    """The normalized name that matched."""
    kind: str
    name: str
    country_code: str


def find_towns(query: str) -> list[DestinationInfo]:
    """Return the towns named `query`, most probable first.

    Comma-separated qualifiers restrict the region and country, as in "Rome, Georgia, US".
    """
    key, *qualifiers = (normalize_text(part) for part in query.split(","))
    name_indices = _rank_town_names(_find_name_indices([key]))
    homonyms = map(load_town, load_column("names", "place")[name_indices].tolist())
    return [
        town
        for town in homonyms
        if set(qualifiers) <= town.surroundings | {"", normalize_text(town.country_code or "")}
    ]


def get_town_by_geonameid(geonameid: int) -> DestinationInfo | None:
    """Return the town with `geonameid`, or None if there is none."""
    place_indices = np.flatnonzero(load_column("places", "geonameid")[: count_towns()] == geonameid)
    return load_town(int(place_indices[0])) if len(place_indices) else None


def search_towns_by_prefix(normalized_prefix: str, limit: int) -> list[PlaceSearchResult]:
    """Return the `limit` most probable towns with a name that starts with `normalized_prefix`."""
    name_indices = _filter_town_names(_find_prefix_indices(normalized_prefix))
    weights = load_column("names", "weight")[name_indices]
    max_candidates = limit * MAX_PREFIX_MATCHES_PER_TOWN
    if len(name_indices) > max_candidates > 0:
        min_weight = np.partition(weights, -max_candidates)[-max_candidates]
        name_indices = name_indices[weights >= min_weight]
    return _load_search_results(_rank_town_names(name_indices)[:limit])


def search_towns_by_names(
    normalized_names: Iterable[str], limit: int | None = None
) -> list[PlaceSearchResult]:
    """Return up to `limit` towns that have any of `normalized_names`, most probable first."""
    return _load_search_results(_rank_town_names(_find_name_indices(normalized_names))[:limit])


def list_adjacent_names(key: str) -> list[str]:
    """Return the normalized names that sort immediately before and after `key`."""
    names = load_column("names", "key")
    index = int(names.searchsorted(np.array(key.encode(), names.dtype)))
    return [name.decode() for name in names[max(index - 1, 0) : index + 1].tolist()]


def search_areas(
    normalized_names: Iterable[str], normalized_prefix: str | None = None
) -> list[AreaSearchResult]:
    """Return the regions and countries with one of `normalized_names`.

    Add the `MAX_AREAS_PER_PREFIX` most probable names that start with `normalized_prefix`.
    """
    place_indices = load_column("names", "place")
    name_indices = _find_name_indices(normalized_names)
    if normalized_prefix:
        indices = _find_prefix_indices(normalized_prefix)
        indices = indices[place_indices[indices] >= count_towns()]
        order = np.argsort(-load_column("names", "weight")[indices], kind="stable")
        name_indices = np.append(name_indices, indices[order[:MAX_AREAS_PER_PREFIX]])
    areas = [
        AreaSearchResult(
            load_column("names", "key")[index].decode(),
            *(_read_text(column, place_indices[index]) for column in AreaSearchResult._fields[1:]),
        )
        for index in name_indices[place_indices[name_indices] >= count_towns()]
    ]
    return [area for area in areas if area.country_code]


@cache
def list_regions(country_codes: tuple[str, ...]) -> list[tuple[str, str]]:
    """Return the country code and name of each region in the countries `country_codes`."""
    indices = np.arange(count_towns(), len(load_column("places", "kind")))
    areas = read_rows("places", indices, "kind", "country_code", "name")
    regions = areas.filter(pl.col("country_code").is_in(country_codes), kind="region")
    return regions.drop("kind").rows()


def find_towns_in_cells(cell_ids: IntArray) -> tuple[IntArray, IntArray]:
    """Return the GeoNames ids and the cells of the towns in the distinct grid cells `cell_ids`."""
    town_cells = load_column("places", "cell")[: count_towns()]
    starts, ends = town_cells.searchsorted(cell_ids), town_cells.searchsorted(cell_ids, "right")
    place_indices = expand_ranges(starts, ends)[1]
    return load_column("places", "geonameid")[place_indices], town_cells[place_indices]


def look_up_place_names(keys: Iterable[str]) -> pl.DataFrame:
    """Return a row for each place that has one of the normalized names `keys`.

    The columns are those of `NAME_SCHEMA`, and kind, lat, lon, country_code and population of
    `PLACE_SCHEMA`; both are in `table_builder`.
    """
    names = read_rows("names", _find_name_indices(keys), "key", "exact", "weight", "place")
    place_columns = ("kind", "lat", "lon", "country_code", "population")
    return names.hstack(read_rows("places", names["place"], *place_columns))


def load_town(place_index: int) -> DestinationInfo:
    """Load the town at `place_index`, with its aliases and those of its enclosing areas."""
    area_indices = (
        int(load_column("places", kind)[place_index]) for kind in ("region", "country", "continent")
    )
    return DestinationInfo(
        name=_read_text("name", place_index),
        lat=float(load_column("places", "lat")[place_index]),
        lon=float(load_column("places", "lon")[place_index]),
        country_code=_read_text("country_code", place_index),
        country=_read_area_name("country", place_index),
        region=_read_area_name("region", place_index),
        population=int(load_column("places", "population")[place_index]) or None,
        timezone=_read_text("timezone", place_index),
        geonameid=int(load_column("places", "geonameid")[place_index]),
        aliases=load_aliases(place_index),
        surroundings=_load_area_aliases(*area_indices),
    )


def load_aliases(place_index: int) -> frozenset[str]:
    """Load the normalized names of the place at `place_index`."""
    place_indices = load_column("aliases", "place")
    bounds = np.array([place_index, place_index + 1], place_indices.dtype)
    start, end = np.searchsorted(place_indices, bounds)
    keys = load_column("names", "key")[load_column("aliases", "name")[start:end]]
    return frozenset(map(bytes.decode, keys.tolist()))


@cache
def count_towns() -> int:
    """Count the towns, which are the first rows of `places` and the only ones with an id."""
    return int(np.count_nonzero(load_column("places", "geonameid")))


@cache
def _load_area_aliases(*place_indices: int) -> frozenset[str]:
    return frozenset().union(*(load_aliases(index) for index in place_indices if index >= 0))


def _load_search_results(name_indices: IntArray) -> list[PlaceSearchResult]:
    """Keep only the first of the homonyms in one region, which would be displayed identically."""
    unique_results: dict[tuple[str, str | None, str], PlaceSearchResult] = {}
    for result in map(_load_search_result, name_indices):
        unique_results.setdefault((result.name, result.region, result.country_code), result)
    return list(unique_results.values())


def _load_search_result(name_index: int) -> PlaceSearchResult:
    place_index = load_column("names", "place")[name_index]
    return PlaceSearchResult(
        geonameid=load_column("places", "geonameid")[place_index].item(),
        name=_read_text("name", place_index),
        region=_read_area_name("region", place_index),
        country=_read_area_name("country", place_index),
        country_code=_read_text("country_code", place_index),
        lat=float(load_column("places", "lat")[place_index]),
        lon=float(load_column("places", "lon")[place_index]),
        population=int(load_column("places", "population")[place_index]),
        key=load_column("names", "key")[name_index].decode(),
        exact=bool(load_column("names", "exact")[name_index]),
    )


def _find_name_indices(keys: Iterable[str]) -> IntArray:
    """Return the indices of the names that equal one of `keys`, in ascending order."""
    names = load_column("names", "key")
    # The queries must have the column's width, or NumPy would copy the column to widen it.
    fitting_keys = [key for key in map(str.encode, keys) if len(key) <= names.itemsize]
    queries = np.array(sorted(fitting_keys), names.dtype)  # Sorted keys are faster to find.
    starts = names.searchsorted(queries)
    starts = np.unique(starts[names.take(starts, mode="clip") == queries])
    return expand_ranges(starts, names.searchsorted(names[starts], "right"))[1]


def _find_prefix_indices(prefix: str) -> IntArray:
    """Return the indices of the names that start with `prefix`."""
    names, lower_bound = load_column("names", "key"), prefix.encode()
    if len(lower_bound) >= names.itemsize:
        return _find_name_indices([prefix])
    start, end = names.searchsorted(np.array([lower_bound, lower_bound + b"\xff"], names.dtype))
    return np.arange(start, end)


def _filter_town_names(name_indices: IntArray) -> IntArray:
    is_town: BoolArray = load_column("names", "place")[name_indices] < count_towns()
    return name_indices[is_town]


def _rank_town_names(name_indices: IntArray) -> IntArray:
    """Keep the highest-weighted name of each town, and sort by descending weight."""
    name_indices = _filter_town_names(name_indices)
    if len(name_indices) < 2:
        return name_indices
    weights = load_column("names", "weight")[name_indices]
    name_indices = name_indices[np.argsort(-weights, kind="stable")]
    _, first_positions = np.unique(load_column("names", "place")[name_indices], return_index=True)
    return np.asarray(name_indices[np.sort(first_positions)])


def _read_text(column: str, place_index: int) -> str:
    return str(load_column("places", column)[place_index].decode())


def _read_area_name(kind: str, place_index: int) -> str | None:
    area_index = load_column("places", kind)[place_index]
    return None if area_index < 0 else _read_text("name", area_index)
