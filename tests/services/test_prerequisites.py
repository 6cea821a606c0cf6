import pytest

from tests.factories.destinations import (
    LYON,
    TURIN,
    build_guide_from_rows,
    make_destination_rows,
    store_photo_rows,
)
from tests.helpers.html import create_test_client
from wanderlens.cli import serve
from wanderlens.services.fingerprints import is_build_current
from wanderlens.services.prerequisites import upgrade_collection
from wanderlens.store.build_status import get_build_timestamp
from wanderlens.store.data_directory import DataDirectory


@pytest.fixture
def collection(data_directory):
    build_guide_from_rows(data_directory, make_destination_rows(LYON))
    return DataDirectory(data_directory).real


def downgrade_guide_format(collection):
    """Mark the guide as format 1, and make its serialized values unreadable."""
    with collection.guide.open_write_transaction() as db:
        db.execute("UPDATE builds SET format_version = 1, patches = x'00', votes = x'00'")
        db.execute("UPDATE artifacts SET content = x'00'")
        db.execute("UPDATE landmark_details SET details = '{}'")


def test_serve_rebuilds_an_outdated_guide_before_it_listens(collection, run_command, monkeypatch):
    responses = []

    def request_page(settings, listener, on_ready):
        responses.append(create_test_client(settings.data).get("/destinations/lyon"))

    monkeypatch.setattr(serve, "run_server", request_page)
    downgrade_guide_format(collection)
    assert not is_build_current(collection)
    assert "Upgrading" in run_command("serve").stderr
    assert "Old Cathedral" in responses[0].text
    assert run_command("serve").stderr == ""


def test_export_rebuilds_an_outdated_guide_and_keeps_its_ids(collection, run_command):
    expected = run_command("export", "tags").stdout
    downgrade_guide_format(collection)
    assert run_command("export", "tags").stdout == expected


def test_a_stale_guide_in_the_current_format_is_not_rebuilt(collection, data_directory):
    def read_build_timestamp():
        with collection.guide.open_read_transaction() as db:
            return get_build_timestamp(db)

    expected = read_build_timestamp()
    store_photo_rows(data_directory, make_destination_rows(TURIN))
    upgrade_collection(collection, {})
    assert read_build_timestamp() == expected
