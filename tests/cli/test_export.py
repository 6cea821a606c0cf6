import csv
import io
import json
from functools import partial

import gpxpy
import numpy as np
import polars as pl
import pytest

from tests.factories.destinations import (
    GHENT,
    LYON,
    TURIN,
    build_guide_from_rows,
    make_destination_rows,
    store_photo_rows,
)
from tests.helpers.cli import run_cli
from wanderlens.services.export_formats import EXPORT_FORMATS, FORMULA_PATTERN, generate_csv
from wanderlens.store.data_directory import DataDirectory

UNSAFE_NAME = '=1+1 "é" </name>\x01'


@pytest.fixture
def run_export(built_directory):
    return partial(run_cli, built_directory, "export")


@pytest.mark.parametrize("export_name", EXPORT_FORMATS)
def test_a_csv_export_is_flagged_as_simulated_and_equals_the_download(
    run_export, client, export_name
):
    content = run_export(export_name, "--destination", "paris").stdout_bytes
    table = pl.read_csv(content)
    assert table["destination"].unique().to_list() == ["paris"]
    assert table["simulated"].all()
    assert client.get(f"/destinations/paris/downloads/{export_name}.csv").data == content


def test_all_formats_contain_the_same_landmarks(run_export, tmp_path):
    table = pl.read_csv(run_export("landmarks").stdout_bytes)
    run_export("landmarks", "--output", tmp_path / "a.GeoJSON")
    features = json.loads((tmp_path / "a.GeoJSON").read_bytes())["features"]
    document = gpxpy.parse(run_export("landmarks", "--format", "gpx").stdout)
    assert table["destination"].n_unique() > 1
    assert [feature["properties"]["id"] for feature in features] == table["id"].to_list()
    waypoints = [(waypoint.name, waypoint.latitude) for waypoint in document.waypoints]
    assert waypoints == table.filter(role="sight")["name", "lat"].rows()
    assert "simulated" in document.name


def test_geojson_rings_are_closed_anticlockwise_and_near_their_landmark(run_export):
    content = run_export("landmarks", "--format", "geojson", "--destination", "paris").stdout
    features = json.loads(content)["features"]
    assert features
    for feature in features:
        centre = feature["properties"]["lon"], feature["properties"]["lat"]
        x, y = (np.array(feature["geometry"]["coordinates"][0]) - centre).T
        assert (x[0], y[0]) == (x[-1], y[-1])
        assert abs(x).max() < 0.02
        signed_area = (x[:-1] * y[1:] - x[1:] * y[:-1]).sum() / 2
        assert signed_area > 0


def test_untrusted_text_is_escaped_in_every_format(run_command, writable_directory):
    with DataDirectory(writable_directory).simulated.guide.open_write_transaction() as db:
        db.execute("UPDATE landmarks SET name = ?", [UNSAFE_NAME])
    csv_content, geojson_content, gpx_content = (
        run_command("export", "landmarks", "--format", file_format).stdout_bytes
        for file_format in ("csv", "geojson", "gpx")
    )
    assert pl.read_csv(csv_content)["name"][0] == f"'{UNSAFE_NAME}"
    assert json.loads(geojson_content)["features"][0]["properties"]["name"] == UNSAFE_NAME
    assert gpxpy.parse(gpx_content.decode()).waypoints[0].name == UNSAFE_NAME.removesuffix("\x01")


def test_no_export_contains_a_tag_that_only_one_photographer_uses(run_command, data_directory):
    rows = [row for centre in (LYON, TURIN, GHENT) for row in make_destination_rows(centre)]
    for centre in LYON, TURIN:
        rows += make_destination_rows(centre, 1, [("", "janedoe")], "jane")
    build_guide_from_rows(data_directory, rows)
    for export_name in EXPORT_FORMATS:
        assert "janedoe" not in run_command("export", export_name).stdout


def test_exporting_a_stale_guide_prints_a_warning(run_command, data_directory):
    build_guide_from_rows(data_directory, make_destination_rows(LYON))
    assert run_command("export", "tags").stderr == ""
    store_photo_rows(data_directory, make_destination_rows(TURIN))
    assert "out of date" in run_command("export", "tags").stderr


@pytest.mark.parametrize(
    ("text", "is_formula"),
    [
        (text, True)
        for text in ["=a", "+a", "-a", "@a", " =a", " -a", "\ta", "\ra", "-1+1", "-1\n=a"]
    ]
    + [(text, False) for text in ["a=b", "-1.5", "+4,83", ""]],
)
def test_csv_escapes_formulas_but_not_signed_numbers(text, is_formula):
    content = "".join(generate_csv(["é", "lon"], [[text, -1.5]]))
    expected_text = f"'{text}" if is_formula else text
    rows = list(csv.reader(io.StringIO(content, newline="")))
    assert rows == [["\ufeffé", "lon"], [expected_text, "-1.5"]]
    assert pl.Series([text]).str.contains(FORMULA_PATTERN.pattern).item() == is_formula


def test_a_survey_without_answers_exports_only_its_header(run_export):
    table = pl.read_csv(run_export("survey").stdout_bytes)
    assert table.is_empty()
    assert {"participant", "choice", "simulated"} <= set(table.columns)


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ("tags --format gpx", "no gpx export of tags; choose csv"),
        ("tags --destination atlantis", "Unknown destination 'atlantis'"),
        ("survey --destination paris", "does not accept --destination"),
    ],
)
def test_invalid_arguments_leave_no_output_file(run_export, tmp_path, arguments, expected_message):
    result = run_export(*arguments.split(), "-o", tmp_path / "a.csv", fails=True)
    assert expected_message in result.stderr
    assert not (tmp_path / "a.csv").exists()


def test_an_existing_file_is_not_overwritten(run_export, tmp_path):
    path = tmp_path / "photos.csv"
    path.write_bytes(b"original")
    assert "File exists" in run_export("tags", "-o", path, fails=True).stderr
    assert path.read_bytes() == b"original"
