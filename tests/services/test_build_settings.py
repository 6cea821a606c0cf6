"""The settings that shape a guide are stored with its collection."""

import json

import pytest

from tests.factories.destinations import build_guide_from_rows, store_photo_rows
from tests.helpers.curation import CURATION_PHOTOS, CuratorSession
from wanderlens.store.artifacts import read_artifact
from wanderlens.store.data_directory import DataDirectory


def read_sigma(data_directory, slug="lyon"):
    with DataDirectory(data_directory).real.guide.open_read_transaction() as db:
        return json.loads(read_artifact(db, slug, "page"))["sigma"]


@pytest.fixture(autouse=True)
def build_with_sigma(data_directory, run_command):
    store_photo_rows(data_directory, CURATION_PHOTOS)
    run_command("build", env={"WANDERLENS_SIGMA": "77"})


def test_a_server_without_the_variable_publishes_an_edit_with_the_stored_sigma(data_directory):
    CuratorSession(data_directory).submit_edit("hide_tag", tag="zx81")
    assert [read_sigma(data_directory, slug) for slug in ("lyon", "turin")] == [77, 77]


def test_sigma_outlives_the_guide_until_a_build_changes_it(data_directory, run_command):
    assert "is current" in run_command("status").stdout
    for path in data_directory.glob("guide.db*"):
        path.unlink()
    build_guide_from_rows(data_directory)
    assert read_sigma(data_directory) == 77
    run_command("build", env={"WANDERLENS_SIGMA": "0"})
    assert read_sigma(data_directory) != 77
    assert build_guide_from_rows(data_directory).rebuilt_count == 0
