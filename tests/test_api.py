"""The Python API, the private exports and the example notebook."""

import csv
import gc
import json
import tempfile
from datetime import datetime
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import wanderlens
from tests.helpers.cli import run_cli

NOTEBOOK_PATH = Path(__file__).parents[1] / "examples" / "guide.ipynb"
HOSTILE_NAME = "{{ 7*7 }}</script><img src=x onerror=alert(1)>`${1}\\"
SIGHTS = [("Old Cathedral", "church"), ("Stone Castle", "castle"), ("Rose Park", "park")]


def create_rows():
    """Return photos in Lyon: 12 photographers at the first sight, and 2 fewer at each next."""
    return [
        {
            "id": f"{rank}-{index}",
            "photographer": f"u{index}",
            "lat": 45.76 + rank * 0.004 + index * 1.3e-5,
            "lon": 4.83 + index * 1.7e-5,
            "taken": datetime(2019, 5, index + 1, 9 + rank, 30),
            "title": title,
            "tags": [tag, "secretalbum"] if index == 0 else [tag],
        }
        for rank, (title, tag) in enumerate(SIGHTS)
        for index in range(12 - 2 * rank)
    ]


@pytest.fixture(scope="module")
def guide():
    return wanderlens.build_guide(pl.DataFrame(create_rows()), progress=False)


@pytest.fixture(scope="module")
def simulated_guide(built_directory):
    return wanderlens.open_guide(built_directory)


def test_frame_becomes_ranked_landmarks(guide):
    assert guide.destinations.select("slug", "photos", "photographers").rows() == [("lyon", 30, 12)]
    expected = [("Old Cathedral", 12), ("Stone Castle", 10), ("Rose Park", 8)]
    assert guide.landmarks.select("name", "photographers").rows() == expected
    assignments = guide.photo_assignments.join(guide.landmarks, left_on="landmark", right_on="id")
    assert sorted(assignments["name"].value_counts().rows()) == sorted(expected)


def test_pandas_frame_is_cleaned_like_an_import(guide, capsys):
    rows = [*create_rows(), create_rows()[0], create_rows()[0] | {"id": "x", "lat": None}]
    pandas_guide = wanderlens.build_guide(pd.DataFrame(rows).set_index("photographer"))
    assert pandas_guide.landmarks.equals(guide.landmarks)
    assert pandas_guide.trajectories.equals(guide.trajectories)
    assert "Skipped rows: 1 no position" in capsys.readouterr().err


def test_photographer_is_found_despite_case_and_spacing(guide):
    expected = guide.recommend_landmarks("lyon", "u11")
    assert guide.recommend_landmarks("lyon", " U11 ").equals(expected)


def test_tag_scores_include_a_single_photographers_tag(guide):
    scores = guide.tag_scores.filter(tag="secretalbum")
    assert scores["landmark"].to_list() == guide.landmarks["id"].to_list()
    assert scores["tf"].to_list() == pytest.approx([1 / 12, 1 / 10, 1 / 8])


def test_trajectory_lists_stops_in_order(guide):
    stops = guide.trajectories.filter(photographer="u9").select("stop", "landmark", "arrived")
    first_id, second_id, _ = guide.landmarks["id"]
    assert stops.rows() == [
        (1, first_id, datetime(2019, 5, 10, 9, 30)),
        (2, second_id, datetime(2019, 5, 10, 10, 30)),
    ]


@pytest.mark.parametrize("method", ["ours", "paper"])
def test_recommendations_exclude_visited_landmarks(guide, method):
    assert guide.recommend_landmarks("lyon", "u9", method)["name"].to_list() == ["Rose Park"]
    assert guide.recommend_landmarks("lyon", "u0", method).is_empty()


def test_similarities_extend_the_public_list(simulated_guide, client):
    public = client.get("/api/destinations/paris/similar?system=D").json
    similar = simulated_guide.find_similar_destinations("paris", "D", limit=20)
    assert similar.height == 11
    assert similar["slug"].head(5).to_list() == [row["slug"] for row in public]
    pairs = simulated_guide.similarities.filter(destination="paris", system="D")
    assert pairs["score"].to_list() == pytest.approx(similar["score"].to_list(), abs=1e-5)


def test_vectors_have_no_pseudonyms(simulated_guide):
    assert set(simulated_guide.vectors["system"]) == set("ABCDE")
    assert not simulated_guide.vectors["tag"].str.starts_with("#").any()


def test_map_keeps_names_inert_and_loads_no_remote_script():
    guide = wanderlens.build_guide(pl.DataFrame(create_rows()), progress=False)
    guide.landmarks = guide.landmarks.with_columns(name=pl.lit(HOSTILE_NAME))
    page = guide.create_map("lyon").get_root().render()
    markers = json.loads(page.partition("name] of ")[2].partition(") {")[0])
    assert [name for *_, name in markers] == [HOSTILE_NAME] * 3
    assert "<img" not in page
    assert 'src="http' not in page


def test_temporary_directory_is_deleted_with_the_guide(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    guide = wanderlens.build_guide(pl.DataFrame(create_rows()), progress=False)
    assert len(list(tmp_path.iterdir())) == 1
    del guide
    gc.collect()
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("photos", "expected_message"),
    [
        (create_rows(), "not list"),
        ("missing.csv", "does not exist"),
        (pl.DataFrame(create_rows()).drop("photographer"), "photographer"),
        (pl.DataFrame(create_rows()[:2]), "three photographers"),
    ],
)
def test_unusable_photos_raise_user_error(photos, expected_message):
    with pytest.raises(wanderlens.UserError, match=expected_message):
        wanderlens.build_guide(photos, progress=False)


@pytest.mark.parametrize(
    ("method_name", "arguments", "expected_message"),
    [
        ("create_map", ["atlantis"], "Unknown destination 'atlantis'"),
        ("find_similar_destinations", ["lyon", "F"], "system must be"),
        ("find_similar_destinations", ["lyon", "D", 0], "limit must be"),
        ("recommend_landmarks", ["lyon", "nobody"], "'nobody' has no photos"),
        ("recommend_landmarks", ["lyon", "u9", "best"], "method must be"),
    ],
)
def test_invalid_argument_raises_user_error(guide, method_name, arguments, expected_message):
    with pytest.raises(wanderlens.UserError, match=expected_message):
        getattr(guide, method_name)(*arguments)


@pytest.mark.parametrize(
    ("export_name", "table_name"),
    [("assignments", "photo_assignments"), ("topics", "topics"), ("trajectories", "trajectories")],
)
def test_private_export_equals_the_table_and_has_no_download(
    built_directory, simulated_guide, client, export_name, table_name
):
    text = run_cli(built_directory, "export", export_name, "--destination", "paris").stdout
    header, *rows = csv.reader(text.removeprefix("\ufeff").splitlines())
    expected = getattr(simulated_guide, table_name).filter(destination="paris")
    assert header == [*expected.columns, "simulated"]
    exported_ids = [row[header.index("landmark")] for row in rows]
    assert exported_ids == expected["landmark"].cast(str).fill_null("").to_list()
    assert client.get(f"/destinations/paris/downloads/{export_name}.csv").status_code == 404


def test_example_notebook_runs_and_is_stored_without_outputs():
    variables = {}
    for cell in json.loads(NOTEBOOK_PATH.read_text(encoding="utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            assert cell["outputs"] == []
            exec("".join(cell["source"]), variables)
    assert variables["overview"]["name"][0] == variables["landmarks"]["name"][0]
    assert set(variables["similar"]["system"]) == {"D", "E"}
    assert variables["recommendations"].height == 10


def test_destination_without_landmarks_has_empty_results():
    rows = [
        {"photographer": f"u{index}", "lat": 45.76 + index * 0.004, "lon": 4.83}
        for index in range(3)
    ]
    guide = wanderlens.build_guide(pl.DataFrame(rows), progress=False)
    assert guide.photo_assignments["landmark"].to_list() == [None] * 3
    tables = guide.tag_scores, guide.topics, guide.trajectories
    assert [table.height for table in (*tables, guide.recommend_landmarks("lyon", "u0"))] == [0] * 4
