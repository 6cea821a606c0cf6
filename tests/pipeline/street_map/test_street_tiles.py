import json
import zlib
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import shapely

from pipeline.core.catalog_schema import SHAPE_SCHEMA, STREET_SCHEMA, Catalog
from pipeline.core.geo import LocalProjection
from pipeline.street_map.config import StreetMapConfig
from pipeline.street_map.layers import project_to_mercator
from pipeline.street_map.sea import build_sea_polygon
from pipeline.street_map.tiles import (
    ARTIFACT_PREFIX,
    TILE_EXTENT,
    build_street_tiles,
    find_surrounding_tiles,
)
from tests.factories.streets import PROJECTION, make_way

CONFIG = StreetMapConfig(tile_zooms=(14,))


def build_tiles(ways=(), shapes=(), config=CONFIG, projection=PROJECTION):
    """Return the decoded tiles by key. `shapes` are pairs of kind and geometry in degrees."""
    shape_rows = [("way/1", kind, geometry.wkb) for kind, geometry in shapes]
    catalog = Catalog(
        streets=pl.DataFrame(ways, STREET_SCHEMA),
        shapes=pl.DataFrame(shape_rows, SHAPE_SCHEMA, orient="row"),
    )
    tiles = build_street_tiles(catalog, projection, config)
    assert all(len(tile) <= config.max_tile_bytes for tile in tiles.values())
    return {
        name.removeprefix(ARTIFACT_PREFIX): json.loads(zlib.decompress(tile))
        for name, tile in tiles.items()
    }


def test_empty_catalog_has_no_tiles():
    assert build_tiles() == {}


def test_street_keeps_its_coordinates_and_name():
    way = make_way(0, 200 + 50j, highway="residential", name='Rue "A"')
    [(key, tile)] = build_tiles([way]).items()
    origin = np.array(key.split("/")[1:], int)
    expected = (project_to_mercator(way["lat"], way["lon"]) * 2**14 - origin) * TILE_EXTENT
    assert np.reshape(tile["minor"], (2, 2)).cumsum(axis=0) == pytest.approx(expected, abs=0.5)
    assert tile["label"] == [[*expected.round().ravel(), 'Rue "A"']]
    assert key in find_surrounding_tiles(way["lat"], way["lon"], 14)


def test_tunnels_and_ferries_are_omitted_and_squares_are_filled():
    ways = [
        make_way(0, 100, highway="primary", tunnel="yes"),
        make_way(0, 100j, highway=None, route="ferry"),
        make_way(0, 50, 50 + 50j, 0, highway="pedestrian", area="yes"),
    ]
    assert [list(tile) for tile in build_tiles(ways).values()] == [["square"]]


def test_street_that_is_repeated_per_direction_is_one_line():
    ways = [make_way(*points) for points in [(0, 50), (50, 0), (50, 50j), (50j, 50)]]
    [tile] = build_tiles(ways).values()
    assert len(tile["path"]) == 1


def test_parts_of_a_lake_are_dissolved():
    parts = [shapely.box(west, 45, west + 1 / 1024, 45.001) for west in (5, 5 + 1 / 1024)]
    [tile] = build_tiles(shapes=[("water", part) for part in parts]).values()
    assert len(tile["water"]) == 1


def test_layer_that_exceeds_the_size_limit_is_omitted_from_every_tile():
    points = np.random.default_rng(0).uniform(0, 200, (300, 2)) @ [1, 1j]
    ways = [make_way(*points), make_way(5000, 5100), make_way(0, 5100, highway="primary")]
    assert sum("path" in tile for tile in build_tiles(ways).values()) == 2
    tiles = build_tiles(ways, config=replace(CONFIG, max_tile_bytes=300))
    assert {layer for tile in tiles.values() for layer in tile} == {"major"}


def test_street_across_the_antimeridian_is_in_the_tiles_on_both_sides():
    way = make_way(0, 1) | {"lat": [-16.8, -16.8], "lon": [179.999, -179.999]}
    tiles = build_tiles([way], projection=LocalProjection(-16.8, 179.99))
    assert {key.split("/")[1] for key in tiles} == {"0", str(2**14 - 1)}


def test_sea_is_on_the_right_of_a_coastline_with_a_gap_and_an_island():
    island = shapely.box(400, -600, 600, -400, ccw=True).exterior.coords
    coastline = shapely.MultiLineString([[(0, 0), (450, 0)], [(550, 0), (1000, 0)], island, island])
    sea = build_sea_polygon(coastline, CONFIG)
    assert shapely.contains_xy(sea, [(500, -5), (100, -2000), (395, -500)]).all()
    assert not shapely.contains_xy(sea, [(500, 5), (100, 2000), (500, -500)]).any()
