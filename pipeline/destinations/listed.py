"""Destinations from a fixed list of circles, as in Eynard et al. (2012), §3."""

from dataclasses import replace

import numpy as np
import polars as pl

from pipeline.core.arrays import FloatArray, IntArray
from pipeline.core.destination_info import DestinationInfo
from pipeline.core.geo import (
    CELLS_PER_DEGREE,
    METRES_PER_DEGREE,
    compute_cell_centres,
    compute_distance_m,
)
from pipeline.destinations.config import DestinationConfig, ListedDestination
from pipeline.gazetteer.lookup import find_towns, load_town
from pipeline.gazetteer.radius_search import find_nearest_towns
from pipeline.text.normalization import normalize_text

HALF_CELL_DEGREES = 0.5 / CELLS_PER_DEGREE


def assemble_listed_destinations(
    cell_ids: IntArray, config: DestinationConfig
) -> list[tuple[DestinationInfo, IntArray]]:
    """Return each of `config.listed` that has any of the sorted, occupied `cell_ids`, with those.

    Landmark ids are derived from positions, so a cell cannot be in two destinations. Where circles
    overlap, it goes to the one whose centre is nearest relative to its radius.
    """
    circles = sorted(set(config.listed))
    cell_lat, cell_lon = compute_cell_centres(cell_ids)
    owners, best_distances = np.full(len(cell_ids), -1), np.ones(len(cell_ids))
    for index, circle in enumerate(circles):
        radius_m = 1000 * circle.radius_km
        extent = radius_m / METRES_PER_DEGREE + HALF_CELL_DEGREES
        rows = slice(*cell_lat.searchsorted([circle.lat - extent, circle.lat + extent]))
        distances = _compute_cell_distances_m(circle, cell_lat[rows], cell_lon[rows]) / radius_m
        owners[rows][distances < best_distances[rows]] = index
        best_distances[rows] = np.minimum(best_distances[rows], distances)

    destinations = []
    geonameids = set()
    for index in np.unique(owners[owners >= 0]).tolist():
        info = _describe_circle(circles[index], config)
        if info.geonameid in geonameids:  # A town's slug can lead to one destination only.
            info = replace(info, geonameid=None)
        geonameids.add(info.geonameid)
        destinations.append((info, cell_ids[owners == index]))
    return destinations


def select_photos_within_radius(photos: pl.DataFrame, destination: DestinationInfo) -> pl.DataFrame:
    """Return the `photos` within `destination.radius_m`, or all of them if that is None."""
    if destination.radius_m is None:
        return photos
    distances_m = compute_distance_m(photos["lat"], photos["lon"], destination.lat, destination.lon)
    return photos.filter(distances_m < destination.radius_m)


def _compute_cell_distances_m(
    circle: ListedDestination, cell_lat: FloatArray, cell_lon: FloatArray
) -> FloatArray:
    """Return the distance from the centre of `circle` to the nearest point of each cell."""
    lon_offsets = (circle.lon - cell_lon + 180) % 360 - 180
    nearest_lon = cell_lon + np.clip(lon_offsets, -HALF_CELL_DEGREES, HALF_CELL_DEGREES)
    nearest_lat = cell_lat + np.clip(circle.lat - cell_lat, -HALF_CELL_DEGREES, HALF_CELL_DEGREES)
    return compute_distance_m(nearest_lat, nearest_lon, circle.lat, circle.lon)


def _describe_circle(circle: ListedDestination, config: DestinationConfig) -> DestinationInfo:
    """Take the metadata of a nearby town with the name of `circle`, or else only its context."""
    name, lat, lon, radius_m = circle.name, circle.lat, circle.lon, 1000 * circle.radius_km
    max_offset_m = max(radius_m, config.naming.max_centre_offset_m)
    for town in find_towns(name):
        if compute_distance_m(town.lat, town.lon, lat, lon) <= max_offset_m:
            return replace(town, name=name, lat=lat, lon=lon, radius_m=radius_m)
    towns = find_nearest_towns(np.array([lat]), np.array([lon]), config.towns.town_search_radius_m)
    distance_m, town_index = min(towns.select("distance_m", "town_index").rows())
    is_remote = distance_m > config.naming.max_context_distance_m
    return replace(
        DestinationInfo(name, lat, lon) if is_remote else load_town(town_index),
        name=name,
        lat=lat,
        lon=lon,
        radius_m=radius_m,
        aliases=frozenset([normalize_text(name)]),
        population=None,
        geonameid=None,
    )
