import pytest

from pipeline.core.photo_schema import PHOTO_SCHEMA
from pipeline.simulation import create_simulation
from pipeline.text.place_types import PLACE_TYPES_BY_NAME
from wanderlens.store.data_directory import DataDirectory
from wanderlens.store.dataframe_io import select_frame


def read_simulated_photos(data_directory):
    query = f"SELECT {', '.join(PHOTO_SCHEMA)} FROM photos ORDER BY key"
    with DataDirectory(data_directory).simulated.photos.open_read_transaction() as db:
        return select_frame(db, PHOTO_SCHEMA, query)


def test_simulation_replaces_the_previous_one(run_command, data_directory):
    run_command("simulate", "--photos", 50, "--seed", 1)
    assert "replacing the previous simulation" in run_command("simulate", "--photos", 1).stdout
    assert read_simulated_photos(data_directory).height == 1
    assert not DataDirectory(data_directory).real.has_photos()


def test_simulation_stores_a_typed_and_described_place_per_real_sight(run_command, data_directory):
    run_command("simulate", "--photos", 50)
    with DataDirectory(data_directory).simulated.photos.open_read_transaction() as db:
        places = db.execute("SELECT type_text, description FROM places").fetchall()
    sights = create_simulation(50).sights.filter(is_synthetic=False)
    assert len(places) == sights.height
    assert all(place_type in PLACE_TYPES_BY_NAME and text for place_type, text in places)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_output_file_round_trips_through_import(run_command, data_directory, tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    run_command("simulate", "--photos", 500, "--output", path)
    run_command("import", path)
    expected = create_simulation(500).generate_all().photos
    assert read_simulated_photos(data_directory).equals(expected)
    stems = {file.stem for file in tmp_path.glob(f"*.{suffix}")}
    assert stems == {"a", "a-truth", "a-travellers", "a-sights"}
    assert "already exists" in run_command("simulate", "--output", path, fails=True).stderr
