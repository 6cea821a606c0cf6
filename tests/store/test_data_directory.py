"""A data directory that cannot be used safely is refused with a message."""

import errno
import resource
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.factories.destinations import LYON, make_destination_rows, store_photo_rows
from wanderlens.cli import backup
from wanderlens.store.database import format_file_uri


@pytest.fixture(autouse=True)
def store_photos(data_directory):
    store_photo_rows(data_directory, make_destination_rows(LYON))


def read_databases(data_directory):
    return {path.name: path.read_bytes() for path in data_directory.glob("*.db")}


@pytest.mark.parametrize("filename", ["photos.db", "guide.db", "people.db"])
def test_a_newer_release_s_directory_is_refused_untouched(data_directory, run_command, filename):
    for path in data_directory.glob("*.db"):
        with closing(sqlite3.connect(path, autocommit=True)) as db:
            db.execute("PRAGMA user_version = 1")
            if path.name == filename:
                db.execute("INSERT INTO _sqlite_migrations (migration_set, name) VALUES ('x', 'y')")
    expected = read_databases(data_directory)
    for command in ["build"], ["status"], ["curator", "list"], ["places", "list"]:
        assert "newer release" in run_command(*command, fails=True).stderr
    assert read_databases(data_directory) == expected


def test_a_missing_people_database_is_not_replaced(data_directory, run_command):
    (data_directory / "people.db").unlink()
    for command in ["status"], ["curator", "list"], ["build"]:
        assert "people.db is missing" in run_command(*command, fails=True).stderr
    assert not (data_directory / "people.db").exists()


def test_a_database_that_cannot_grow_is_reported_in_one_line(data_directory):
    result = subprocess.run(
        [sys.executable, "app.py", "--data", data_directory, "status"],
        cwd=Path(__file__).parents[2],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1024, 1024)),
        capture_output=True,
        text=True,
        check=False,
    )
    [line] = result.stderr.splitlines()
    assert "the disk is full" in line


def test_a_full_disk_without_a_filename_is_reported(run_command, monkeypatch):
    def raise_disk_error(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(backup, "create_backup", raise_disk_error)
    assert "the disk is full" in run_command("backup", "copy", fails=True).stderr


def test_file_uris_equal_those_of_pathlib(tmp_path):
    path = tmp_path / "50% of é #1?" / "photos.db"
    assert format_file_uri(path) == path.as_uri()
