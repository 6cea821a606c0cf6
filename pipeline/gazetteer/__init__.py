"""The towns, regions, countries and continents of the world, from GeoNames and Unicode CLDR."""

from pipeline.gazetteer.lookup import (
    PlaceSearchResult,
    find_towns,
    find_towns_in_cells,
    get_town_by_geonameid,
    list_adjacent_names,
    list_regions,
    look_up_place_names,
    search_areas,
    search_towns_by_names,
    search_towns_by_prefix,
)
from pipeline.gazetteer.world_grid import compute_inhabited_grid

__all__ = [
    "PlaceSearchResult",
    "compute_inhabited_grid",
    "find_towns",
    "find_towns_in_cells",
    "get_town_by_geonameid",
    "list_adjacent_names",
    "list_regions",
    "look_up_place_names",
    "search_areas",
    "search_towns_by_names",
    "search_towns_by_prefix",
]
