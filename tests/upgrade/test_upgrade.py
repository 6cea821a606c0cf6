"""A data directory of each released format opens whole. See create_fixture.py for its content."""

import csv
import json
import shutil
import tarfile
import time
from pathlib import Path

import pytest
import requests

from tests.helpers.cli import run_cli
from tests.helpers.html import create_test_client, fetch_html, fetch_landmarks
from tests.helpers.server import start_server

ROOT = Path(__file__).parents[2]
ARCHIVES = sorted(Path(__file__).parent.glob("format-*.tar.zst"))
COUNTS = ("photos", "photographers")


@pytest.fixture(scope="module", params=ARCHIVES, ids=lambda path: path.name)
def released(request, tmp_path_factory):
    """The extracted archive, which no test changes."""
    directory = tmp_path_factory.mktemp("released")
    with tarfile.open(request.param) as archive:
        archive.extractall(directory, filter="data")
    return directory


@pytest.fixture(scope="module")
def expected(released):
    return json.loads((released / "expected.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def upgraded(released, tmp_path_factory):
    """A copy of the data directory on which `serve` has run, and no other command."""
    directory = shutil.copytree(released / "data", tmp_path_factory.mktemp("upgraded") / "data")
    with start_server(["app.py", "serve"], ROOT, WANDERLENS_DATA=str(directory)) as url:
        for page in "", "/landmarks/1", "/for-you?liked=1", "/walk", "/similar":
            requests.get(f"{url}/destinations/lyon{page}", timeout=60).raise_for_status()
    return directory


@pytest.fixture
def visitor(upgraded):
    return create_test_client(upgraded)


@pytest.fixture
def returning_user(visitor, expected, monkeypatch):
    """A client with the release's cookies, at a time when they have not expired."""
    monkeypatch.setattr(time, "time", lambda: expected["created"] + 60)
    for area, value in expected["cookies"].items():
        visitor.set_cookie(f"wanderlens-{area}", value, path=f"/{area}")
    return visitor


def index_records(records, key, fields):
    return {record[key]: [record[field] for field in fields] for record in records}


def test_slugs_keep_their_destination_and_photos(visitor, expected):
    fields = ("name", "lat", "lon", *COUNTS)
    destinations = visitor.get("/api/destinations").json
    assert index_records(destinations, "slug", fields) == index_records(
        expected["destinations"], "slug", fields
    )


def test_ids_keep_their_landmark(visitor, expected):
    for slug, landmarks in expected["landmarks"].items():
        features = visitor.get(f"/api/destinations/{slug}/landmarks").json["features"]
        by_id = {feature["properties"]["id"]: feature for feature in features}
        assert by_id.keys() == {landmark["id"] for landmark in landmarks}
        for landmark in landmarks:
            feature = by_id[landmark["id"]]
            assert feature["geometry"]["coordinates"] == pytest.approx(landmark["point"], abs=1e-4)
            assert [feature["properties"][key] for key in COUNTS] == [*map(landmark.get, COUNTS)]


def test_edits_stay_in_effect(visitor, expected):
    by_id = {landmark["id"]: landmark for landmark in fetch_landmarks(visitor, "lyon")}
    cathedral, bridge, market = (by_id[each["id"]] for each in expected["landmarks"]["lyon"][:3])
    assert (cathedral["name"], bridge["name"]) == ("Saint Jean", "Iron Bridge")
    assert cathedral["tags"] == ["river", "church", "nikon", "gothic"]
    assert bridge["tags"] == ["bridge", "canal", "river"]
    assert (market["themes"], market["tags"]) == (["museums"], ["market"])

    prefix, ids = "/destinations/lyon/landmarks", expected["edited_ids"]
    assert visitor.get(f"{prefix}/{ids['hidden']}").status_code in (404, 410)
    assert visitor.get(f"{prefix}/{ids['merged']}").location == f"{prefix}/{ids['merge_target']}"


def test_curator_stays_logged_in_and_sees_the_whole_log(returning_user):
    page = fetch_html(returning_user, "/curate/edits")
    assert len(page.select(".log > li")) == 14
    assert len(page.select(".log .undo")) == 13


def test_password_still_logs_in(visitor, expected):
    token = fetch_html(visitor, "/curate/login").select_one("[name=csrf_token]")["value"]
    response = visitor.post("/curate/login", data={"csrf_token": token, **expected["curator"]})
    assert (response.status_code, response.location) == (303, "/curate")


def test_survey_answers_are_exported_unchanged(upgraded, expected):
    expected_rows = list(csv.DictReader(expected["survey"].splitlines()))
    rows = csv.DictReader(run_cli(upgraded, "export", "survey").stdout.splitlines())
    assert [{key: row[key] for key in expected_rows[0]} for row in rows] == expected_rows


def test_participant_resumes_at_the_next_question(returning_user):
    response = returning_user.get("/survey", follow_redirects=True)
    assert (response.status_code, response.request.path) == (200, "/survey/1/3")


def test_reimport_adds_neither_duplicates_nor_forgotten_photos(released, data_directory):
    shutil.copytree(released / "data", data_directory)
    report = json.loads(run_cli(data_directory, "import", "--json", released / "photos.csv").stdout)
    assert report["added"] == 0
