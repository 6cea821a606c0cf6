import csv
import io
import shutil

import polars as pl
import pytest

from pipeline.catalog.config import CoverageConfig
from pipeline.core.landmark_ids import derive_keyed_id
from tests.factories.places import convert_to_lon_lat, format_osm_xml
from tests.helpers.cli import run_cli
from tests.helpers.html import create_test_client
from wanderlens.services.export_formats import ODBL_URL
from wanderlens.services.import_places import extend_cut_extracts, import_place_files
from wanderlens.store.catalog import save_place_details
from wanderlens.store.data_directory import DataDirectory

FAR_X_M = 50_000
OSM_XML = format_osm_xml(
    {
        1: (40, 0, {"name": "Théâtre Graslin", "amenity": "theatre", "opening_hours": "24/7"}),
        2: (600, 0, {"name": "Musée Dobrée", "tourism": "museum", "wikidata": "Q1"}),
        3: (FAR_X_M, 0, {"name": "Château Lointain", "historic": "castle"}),
    },
    ways={1: ([1, 2], {"highway": "footway"})},
)


def write_file(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def write_photos(directory, x):
    coordinates = (convert_to_lon_lat(x + index, index) for index in range(12))
    rows = [
        f"{x}-{index},p{index},{lon},{lat},Théâtre Graslin"
        for index, (lon, lat) in enumerate(coordinates)
    ]
    return write_file(directory / f"{x}.csv", "\n".join(["id,photographer,lon,lat,title", *rows]))


def list_sources(data_directory):
    """Return the place count of each source that `places list` prints."""
    lines = run_cli(data_directory, "places", "list").stdout.splitlines()[2:]
    return {name: int(place_count) for name, place_count, *_ in map(str.split, lines)}


@pytest.fixture(scope="module")
def catalog_directory(tmp_path_factory):
    """A built guide with one cluster, an OpenStreetMap file and Wikidata details."""
    files = tmp_path_factory.mktemp("catalog")
    directory = files / "data"
    run_cli(directory, "import", write_photos(files, 0))
    run_cli(directory, "places", "import", write_file(files / "town.osm", OSM_XML))
    details = {
        "wikidata_id": "Q1",
        "short_description": "A <b>museum</b>",
        "image_url": "https://images.example/a.jpg",
        "image_page_url": "https://images.example/a",
        "image_author": "Ada",
        "image_licence": "CC BY 4.0",
    }
    with DataDirectory(directory).real.photos.open_write_transaction() as db:
        save_place_details(db, pl.DataFrame([details]))
    run_cli(directory, "build")
    return directory


@pytest.fixture(scope="module")
def catalog_client(catalog_directory):
    return create_test_client(catalog_directory, tile_url="none")


def test_the_catalog_describes_a_cluster_and_adds_a_sight(catalog_client):
    features = catalog_client.get("/api/destinations/nantes/landmarks").json["features"]
    columns = "name", "role", "name_source", "place_type", "opening_hours"
    assert [tuple(feature["properties"][name] for name in columns) for feature in features] == [
        ("Théâtre Graslin", "sight", "catalog", "theatre", "24/7"),
        ("Musée Dobrée", "sight", "catalog", "museum", None),
    ]


def test_a_sight_with_no_cluster_shows_its_description_and_credited_image(catalog_client):
    page = catalog_client.get(
        f"/destinations/nantes/landmarks/{derive_keyed_id('osm:node/2')}"
    ).text
    assert "A &lt;b&gt;museum&lt;/b&gt;" in page
    assert "https://images.example/a.jpg" in page
    assert "Ada · CC BY 4.0" in page


def test_the_id_of_a_matched_place_redirects_to_its_cluster(catalog_client):
    url = f"/destinations/nantes/landmarks/{derive_keyed_id('osm:node/1')}"
    assert "<h1>Théâtre Graslin</h1>" in catalog_client.get(url, follow_redirects=True).text


def test_pages_and_maps_credit_openstreetmap_without_tiles(catalog_client):
    for url in "/destinations/nantes", "/maps/first.js":
        assert "openstreetmap.org/copyright" in catalog_client.get(url).text


@pytest.mark.parametrize(
    "path",
    [
        *(f"downloads/landmarks.{extension}" for extension in ("csv", "geojson", "gpx")),
        *("walk.gpx", "trip.kml", "trip.ics?date=2027-05-03"),
    ],
)
def test_downloads_carry_the_licence(catalog_client, path):
    text = catalog_client.get(f"/destinations/nantes/{path}").text
    assert ODBL_URL in text.replace("\r\n ", "")  # iCalendar folds long lines.


def test_removing_a_source_restores_the_guide_without_it(
    catalog_directory, data_directory, run_command
):
    shutil.copytree(catalog_directory, data_directory)
    run_command("places", "remove", "town.osm")
    assert ODBL_URL in run_command("export", "landmarks").stdout
    run_command("build")
    rows = list(csv.DictReader(io.StringIO(run_command("export", "landmarks").stdout)))
    assert [row["name"] for row in rows] == ["Théâtre Graslin"]
    assert "attribution" not in rows[0]
    assert "No source 'town.osm'" in run_command("places", "remove", "town.osm", fails=True).output


def test_a_path_replaces_its_source_and_a_namesake_does_not(run_command, data_directory, tmp_path):
    path = write_file(tmp_path / "list.csv", "name,lat,lon\nA,1,2")
    assert "Added" in run_command("places", "import", path).output
    assert "Unchanged" in run_command("places", "import", path).output
    write_file(path, "name,lat,lon\nA,1,2\nB,1,3")
    assert "Replaced" in run_command("places", "import", path).output
    run_command("places", "import", write_file(tmp_path / "b/list.csv", "name,lat,lon\nC,1,4"))
    assert list_sources(data_directory) == {"list.csv": 2, "list.csv-2": 1}


def test_a_failed_import_stores_nothing(run_command, data_directory, tmp_path):
    good_path = write_file(tmp_path / "good.csv", "name,lat,lon\nA,1,2")
    bad_path = write_file(tmp_path / "bad.csv", "name,lat,lon\nB,north,west")
    result = run_command("places", "import", good_path, bad_path, fails=True)
    assert "bad.csv: no usable place or street (no valid coordinates)" in result.output
    assert list_sources(data_directory) == {}


def test_a_large_extract_is_cut_and_kept_for_later_photos(run_command, data_directory, tmp_path):
    run_command("import", write_photos(tmp_path, 0))
    path = write_file(tmp_path / "country.osm", OSM_XML)
    config = CoverageConfig(max_uncut_file_bytes=0)
    import_place_files(DataDirectory(data_directory).real, [path], config=config)
    assert list_sources(data_directory) == {"country.osm": 2}

    path.unlink()
    run_command("backup", backup_directory := tmp_path / "backup")
    collection = DataDirectory(backup_directory).real
    run_cli(backup_directory, "import", write_photos(tmp_path, FAR_X_M))
    extend_cut_extracts(collection)
    assert list_sources(backup_directory) == {"country.osm": 3}
    run_cli(backup_directory, "places", "remove", "country.osm")
    assert not any(collection.extracts_path.iterdir())
