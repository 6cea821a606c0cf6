import json

import polars as pl
import pytest

from wanderlens.store.data_directory import DataDirectory

HEADER = "id,owner,lat,lon,title,source\n"
REAL_CSV = (
    HEADER + "5767272397,ann,45.5,4.5,a,\n5767272397,ann,45.5,4.5,a,\n5767272398,bob,0,0,=1+1,\n"
)
SIMULATED_CSV = HEADER + "1,sim,45.5,4.5,a,simulated\n"


@pytest.fixture
def write_file(tmp_path):
    def write_file(text, name="photos.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write_file


def run_import(wanderlens, *paths):
    summary = json.loads(wanderlens("import", "--json", *paths).stdout)
    return {key: summary[key] for key in ("read", "added", "duplicates", "skipped")}


def test_counts_cover_every_row_and_reimport_adds_nothing(run_command, write_file):
    expected = {"read": 3, "added": 1, "duplicates": 1, "skipped": {"no position": 1}}
    assert run_import(run_command, write_file(REAL_CSV)) == expected
    assert run_import(run_command, write_file(REAL_CSV)) == expected | {"added": 0, "duplicates": 2}
    text = run_command("import", write_file(REAL_CSV)).stdout
    assert text.startswith("Read 3 rows: 0 added, 2 duplicates, 1 skipped.\n  no position: 1\n")


def test_invalid_file_rolls_back_whole_import(run_command, write_file, data_directory):
    result = run_command(
        "import", write_file(REAL_CSV), write_file("a,b\n1,2", "bad.csv"), fails=True
    )
    assert "bad.csv: no column for photographer" in result.stderr
    assert not DataDirectory(data_directory).real.has_photos()


def test_missing_file_error_names_file(run_command, tmp_path):
    assert (
        "gone.csv: cannot open the file"
        in run_command("import", tmp_path / "gone.csv", fails=True).stderr
    )


def test_skipped_report_escapes_spreadsheet_formulas(run_command, write_file, tmp_path):
    report_path = tmp_path / "skipped.csv"
    run_command("import", "--skipped", report_path, write_file(REAL_CSV))
    rows = pl.read_csv(report_path).select("file", "row", "reason", "title").rows()
    assert rows == [(str(write_file(REAL_CSV)), 4, "no position", "'=1+1")]


def test_skipped_report_does_not_escape_negative_coordinates(run_command, write_file, tmp_path):
    report_path = tmp_path / "skipped.csv"
    run_command("import", "--skipped", report_path, write_file("owner,lat,lon,title\n,-1.5,2,-A1"))
    assert pl.read_csv(report_path).select("lat", "title").rows() == [(-1.5, "'-A1")]


def test_skipped_report_never_overwrites_file(run_command, write_file):
    path = write_file(REAL_CSV)
    run_command("import", "--skipped", path, path, fails=True)
    assert path.read_text(encoding="utf-8") == REAL_CSV


def test_options_resolve_ambiguous_file(run_command, data_directory, tmp_path):
    path = tmp_path / "a.csv"
    path.write_bytes("lon;lat;Légende;date\n35,6;139,7;été;01/02/1970".encode("cp1252"))
    options = "--encoding cp1252 --column title=Légende --day-first --swap-coordinates"
    run_command("import", *options.split(), "--photographer", "ann", path)
    with DataDirectory(data_directory).real.photos.open_read_transaction() as db:
        photo = db.execute("SELECT photographer, lat, title, taken FROM photos").fetchone()
    assert tuple(photo) == ("ann", 35.6, "été", 31 * 86_400)


@pytest.mark.parametrize("option", [["--encoding", "klingon"], ["--column", "colour=x"]])
def test_invalid_option_error_names_option(run_command, write_file, option):
    assert option[0] in run_command("import", *option, write_file(REAL_CSV), fails=True).stderr


def test_unparsed_dates_are_reported(run_command, write_file):
    result = run_command("import", write_file("owner,lat,lon,date\nann,1,2,last week"))
    assert "date or time: 1. Dates such as 'last week'" in result.stderr


def test_simulated_photos_go_to_separate_collection(run_command, write_file, data_directory):
    directory = DataDirectory(data_directory)
    assert "simulated collection" in run_command("import", write_file(SIMULATED_CSV)).stderr
    assert directory.get_active_collection().simulated
    assert not directory.real.has_photos()

    assert "is now inactive" in run_command("import", write_file(REAL_CSV)).stderr
    assert "is now inactive" not in run_command("import", write_file(REAL_CSV)).stderr
    assert not directory.get_active_collection().simulated
    assert directory.simulated.has_photos()


@pytest.mark.parametrize(
    ("path", "expected_read", "expected_added"),
    [
        ("div400", 27_546, 27_237),
        ("lyon", 132_473, 62_359),
        ("dresden", 17_879, 17_879),
        ("acadia", 34_933, 34_933),
        ("yfcc/yfcc100m_dataset_1k.tsv", 1_000, 141),
        ("yfcc/yfcc4k.csv", 4_536, 4_536),
        ("replies", 40, 8),
    ],
)
def test_real_datasets_import_without_options(
    run_command, shared_data_directory, path, expected_read, expected_added
):
    counts = run_import(run_command, shared_data_directory / path)
    assert (counts["read"], counts["added"]) == (expected_read, expected_added)
