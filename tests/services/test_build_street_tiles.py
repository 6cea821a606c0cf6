import shutil
from unittest.mock import patch

import pytest

from pipeline import guide
from tests.helpers.cli import run_cli
from wanderlens.services.build import build_collection
from wanderlens.store.data_directory import Collection
from wanderlens.store.photos import read_cells, refresh_cells
from wanderlens.store.street_tiles import list_street_tile_keys, read_street_tile


@pytest.fixture
def collection(street_directory, data_directory):
    return Collection(shutil.copytree(street_directory, data_directory))


def read_tiles(collection):
    with collection.guide.open_read_transaction() as db:
        keys = list_street_tile_keys(db, "nantes")
        return {key: read_street_tile(db, "nantes", key) for key in keys}


def test_rebuilds_for_changed_photos_keep_the_tiles(collection):
    expected = read_tiles(collection)
    assert expected
    for _ in range(2):
        with collection.photos.open_write_transaction() as db:
            refresh_cells(db, read_cells(db)["cell"])
        with patch.object(guide, "build_street_tiles") as build_street_tiles:
            assert build_collection(collection).rebuilt_count == 1
        build_street_tiles.assert_not_called()
        assert read_tiles(collection) == expected


def test_a_changed_catalog_replaces_the_tiles(collection, street_directory, tmp_path):
    source_path = street_directory.with_suffix(".osm")
    path = tmp_path / source_path.name
    path.write_bytes(source_path.read_bytes().replace(b"Rue Haute", b"Rue Basse"))
    run_cli(collection.path, "places", "remove", source_path.name)
    run_cli(collection.path, "places", "import", path)
    build_collection(collection)
    content = b"".join(read_tiles(collection).values())
    assert b"Rue Basse" in content and b"Rue Haute" not in content
