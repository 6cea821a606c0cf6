import subprocess
import sys
from pathlib import Path

SLOW_IMPORTS = {"flask", "numpy", "polars", "requests", "rich", "scipy", "sqlite_utils"}
RUN_AND_PRINT_MODULES = """
import sys
from wanderlens.cli.main import cli
for arguments in ["--help"], ["--data", sys.argv[1], "status"]:
    cli(arguments, standalone_mode=False)
print(*sys.modules, file=sys.stderr)
"""


def test_status_does_not_create_the_data_directory(run_command, data_directory):
    assert "no photos yet" in run_command("status").stdout
    assert not data_directory.exists()


def test_real_photos_deactivate_the_simulation_and_require_a_build(
    run_command, writable_directory, tmp_path
):
    (tmp_path / "a.csv").write_bytes(b"owner,lat,lon\nann,1,2")
    run_command("import", tmp_path / "a.csv")
    _, real_section, simulated_section = run_command("status").stdout.split("\n\n")
    for expected in "Real collection (in use)", " 1 photos", "out of date":
        assert expected in real_section
    for expected in "Simulated collection (not in use)", "12,000 photos", "build is current":
        assert expected in simulated_section


def test_a_deleted_guide_is_reported_as_out_of_date(run_command, writable_directory):
    (writable_directory / "simulated" / "guide.db").unlink()
    assert "out of date" in run_command("status").stdout


def test_help_and_status_import_no_slow_library(built_directory):
    command = [sys.executable, "-c", RUN_AND_PRINT_MODULES, built_directory]
    result = subprocess.run(command, capture_output=True, check=True, cwd=Path(__file__).parents[2])
    assert SLOW_IMPORTS.intersection(result.stderr.decode().split()) == set()
