import json

import polars as pl

from tests.factories.photo_clusters import TEST_DESTINATION, make_cluster_rows
from tests.helpers.markdown_tables import parse_table_rows


def test_reports_matched_reference_sights(run_command, tmp_path):
    photos_path, sights_path = tmp_path / "photos.csv", tmp_path / "sights.csv"
    pl.DataFrame(make_cluster_rows("a", 12) + make_cluster_rows("b", 8, x=700)).write_csv(
        photos_path
    )
    pl.DataFrame(
        {
            "Latitude": [TEST_DESTINATION.lat, TEST_DESTINATION.lat + 0.02],
            "lng": TEST_DESTINATION.lon,
        }
    ).write_csv(sights_path)
    run_command("import", photos_path)
    assert (
        "build" in run_command("evaluate", "landmarks", "--sights", sights_path, fails=True).output
    )

    run_command("build")
    output = run_command("evaluate", "landmarks", "--sights", sights_path).stdout
    assert "20 photos, 2 known sights." in output
    assert parse_table_rows(output)["Wanderlens"] == ["as built", "1", "1"]


def test_reports_the_verdicts_of_top_sights(run_command, tmp_path):
    photos_path, labels_path = tmp_path / "photos.csv", tmp_path / "labels.csv"
    rows = [row | {"title": "Quimby Bridge"} for row in make_cluster_rows("a", 12)]
    rows += [row | {"title": "Zorn Castle"} for row in make_cluster_rows("b", 8, x=700)]
    pl.DataFrame(rows).write_csv(photos_path)
    labels_path.write_text(
        "name,aliases,lat,lon,radius_m,themes,optional_themes\n"
        f"Pont Quimby,,{TEST_DESTINATION.lat},{TEST_DESTINATION.lon},100,bridges,\n"
    )
    run_command("import", photos_path)
    run_command("build")
    output = run_command("evaluate", "landmarks", "--labels", labels_path).stdout
    assert "1 of the top 2 sights" in output
    assert "2. Zorn Castle: unlisted" in output
    assert parse_table_rows(output)["bridges"][:2] == ["1", "1"]
    output = run_command(
        "evaluate", "landmarks", "--labels", labels_path, "--format", "json"
    ).stdout
    summary = json.loads(output)["tables"][0]["rows"][0]
    assert (summary["Correct"], summary["Top sights"]) == (1, 2)


def test_requires_sights_or_names(run_command):
    assert "--sights" in run_command("evaluate", "landmarks", fails=True).output
