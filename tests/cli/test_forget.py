import json
import shutil

import pytest

from tests.helpers.cli import run_cli
from wanderlens.store.data_directory import DataDirectory

NAMES_BY_ID = {"11@N00": "Zebulon", "22@N00": "Sam", "33@N00": "Sam", "44@N00": "Kim"}


@pytest.fixture(scope="module")
def csv_path(tmp_path_factory):
    """A file with two photos per photographer, imported and built in the sibling `data`."""
    lines = [
        f"576727{nsid[:2]}1{index},{nsid},{name},45.7578{index},4.832,view{nsid[:2]}{index}"
        for nsid, name in NAMES_BY_ID.items()
        for index in (1, 2)
    ]
    path = tmp_path_factory.mktemp("forget") / "photos.csv"
    path.write_text("\n".join(["id,owner,ownername,lat,lon,title", *lines]), encoding="utf-8")
    run_cli(path.with_name("data"), "import", path)
    run_cli(path.with_name("data"), "build")
    return path


@pytest.fixture(autouse=True)
def copy_built_data(csv_path, data_directory):
    shutil.copytree(csv_path.with_name("data"), data_directory)


def read_all_bytes(directory):
    return b"".join(path.read_bytes() for path in directory.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    "id_or_url",
    [
        "5767271111",
        "https://www.flickr.com/photos/zeb/5767271111/in/photostream/",
        "https://live.staticflickr.com/1/5767271111_ab_z.jpg",
    ],
)
def test_a_photo_is_erased_by_id_or_url(run_command, data_directory, id_or_url):
    assert run_command("forget", "--photo", id_or_url).stdout == "Forgot 1 photo.\n"
    assert b"5767271111" not in read_all_bytes(data_directory)


@pytest.mark.parametrize("name", ["Zebulon", "11@N00"])
def test_a_photographer_is_erased_and_skipped_by_later_imports(
    run_command, csv_path, data_directory, name
):
    assert run_command("forget", "--photographer", name).stdout == "Forgot 2 photos.\n"
    counts = json.loads(run_command("import", "--json", csv_path).stdout)
    assert (counts["added"], counts["duplicates"], counts["skipped"]) == (0, 6, {"forgotten": 2})
    stored_bytes = read_all_bytes(data_directory)
    assert [trace for trace in (b"Zebulon", b"11@N00", b"view11") if trace in stored_bytes] == []
    assert run_command("forget", "--photographer", name).stdout == "Forgot 0 photos.\n"


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ([], "--photo or --photographer"),
        (["--photographer", "Sam"], "22@N00 or 33@N00"),
        (["--photographer", "Kim", "--photographer", "Kym"], "Unknown photographer 'Kym'"),
        (["--photo", ""], "No photo has"),
    ],
)
def test_a_missing_unknown_or_ambiguous_argument_deletes_nothing(
    run_command, data_directory, arguments, expected_message
):
    assert expected_message in run_command("forget", *arguments, fails=True).stderr
    with DataDirectory(data_directory).real.photos.open_read_transaction() as db:
        assert db.execute("SELECT count(*) FROM photos").fetchone()[0] == 8
