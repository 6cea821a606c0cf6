import os
import shutil

from app import create_app
from pipeline.curation.edits import Edit, EditAction
from tests.helpers.cli import run_cli
from tests.helpers.curators import create_curator_client
from tests.helpers.survey import read_exported_answers, start_survey, submit_answers
from wanderlens.settings import Settings
from wanderlens.store import backup, destination_queries, edits, landmark_queries
from wanderlens.store.data_directory import DataDirectory


def count_table_rows(path):
    """Return the row count of every table in the data directory at `path`."""
    data_directory, row_counts = DataDirectory(path), {}
    for database in data_directory.real.databases + data_directory.simulated.databases:
        with database.open_read_transaction() as db:
            for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
                (row_count,) = db.execute(f'SELECT count(*) FROM "{table}"').fetchone()
                row_counts[database.path.relative_to(path), table] = row_count
    return row_counts


def test_a_restored_backup_has_all_committed_data_and_sessions(
    run_command, writable_directory, tmp_path
):
    settings = Settings(data=writable_directory, offline=True)
    backup_directory = tmp_path / "copies" / "día 1"
    app = create_app(settings)
    curator, participant = create_curator_client(app), start_survey(app)
    collection = DataDirectory(writable_directory).get_active_collection()
    with (
        collection.people.open_read_transaction() as people_db,
        collection.guide.open_write_transaction() as guide_db,
    ):
        people_db.execute("PRAGMA schema_version")  # Keeps the answers in the write-ahead log.
        submit_answers(participant, "1", "none")
        expected_counts = count_table_rows(writable_directory)
        expected_answers = read_exported_answers(writable_directory)
        guide_db.execute("DELETE FROM destinations")  # Uncommitted during the backup.
        run_command("backup", backup_directory)

    shutil.rmtree(writable_directory)
    run_cli(backup_directory, "backup", writable_directory)
    assert count_table_rows(writable_directory) == expected_counts
    assert read_exported_answers(writable_directory) == expected_answers
    assert "The build is current" in run_command("status").stdout
    curator.application = participant.application = create_app(settings)
    assert curator.get("/curate/survey").status_code == 200
    assert participant.get("/survey").location == "/survey/1/3"
    if os.name == "posix":
        assert backup_directory.stat().st_mode & 0o777 == 0o700


def test_a_restored_edit_applies_to_the_same_landmark(run_command, writable_directory, tmp_path):
    collection = DataDirectory(writable_directory).get_active_collection()
    with (
        collection.people.open_write_transaction() as people_db,
        collection.guide.open_read_transaction() as guide_db,
    ):
        slug = destination_queries.list_largest_destinations(guide_db)[0].slug
        [landmark] = landmark_queries.list_ranked_landmarks(guide_db, slug, 1)
        edit = Edit(EditAction.RENAME_LANDMARK, slug, landmark.id, value="Old Oak")
        edits.record_edit(people_db, guide_db, edit, "Renamed", "ada")
    run_command("backup", tmp_path / "copy")
    shutil.rmtree(writable_directory)
    (tmp_path / "copy").rename(writable_directory)
    run_command("build")
    with collection.guide.open_read_transaction() as guide_db:
        [restored] = landmark_queries.get_landmarks_by_id(guide_db, [landmark.id]).values()
    assert (restored.name, restored.lat) == ("Old Oak", landmark.lat)


def test_a_backup_excludes_concurrent_writes(writable_directory, tmp_path, monkeypatch):
    source, copy_database = DataDirectory(writable_directory), backup._copy_database

    def write_then_copy(snapshot, path):
        with source.simulated.guide.open_write_transaction() as db:
            db.execute("DELETE FROM profiles")
        copy_database(snapshot, path)

    source.real.apply_migrations()
    expected = count_table_rows(writable_directory)
    monkeypatch.setattr(backup, "_copy_database", write_then_copy)
    backup.create_backup(source, tmp_path / "copy")
    assert count_table_rows(tmp_path / "copy") == expected
    assert count_table_rows(writable_directory) != expected


def test_an_existing_output_directory_is_rejected(run_command, writable_directory, tmp_path):
    assert "already exists" in run_command("backup", tmp_path, fails=True).stderr


def test_a_data_directory_without_databases_is_rejected(run_command, tmp_path):
    assert "No database to back up" in run_command("backup", tmp_path / "copy", fails=True).stderr


def test_a_corrupt_database_leaves_no_backup(run_command, writable_directory, tmp_path):
    with DataDirectory(writable_directory).simulated.photos.path.open("r+b") as stream:
        stream.seek(200_000)
        stream.write(b"\xff" * 50_000)
    stderr = run_command("backup", tmp_path / "copy", fails=True).stderr
    assert "corrupt" in stderr or "malformed" in stderr
    assert list(tmp_path.iterdir()) == [writable_directory]
