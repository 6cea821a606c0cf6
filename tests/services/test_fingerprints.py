import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pipeline.build_settings import BuildSettings
from tests.factories.destinations import LYON, make_destination_rows, store_photo_rows
from wanderlens.services import fingerprints
from wanderlens.services.fingerprints import SOURCE_ROOT

BUILD_AND_PRINT_USED_FILES = """
import sys
from wanderlens.cli.main import cli
from wanderlens.services import fingerprints
fingerprints.compute_source_fingerprint(fingerprints.SOURCE_ROOT)  # Cached, so not recorded below.
sys.addaudithook(lambda event, arguments: event == "open" and print(arguments[0]))
cli(["--data", sys.argv[1], "build"], standalone_mode=False)
for name, module in list(sys.modules.items()):
    if name.startswith("pipeline."):
        print(module.__file__)
"""


@pytest.fixture(scope="module")
def source_copy(tmp_path_factory):
    root = tmp_path_factory.mktemp("source")
    for package in "pipeline", "wanderlens":
        shutil.copytree(SOURCE_ROOT / package, root / package)
    return root


@pytest.mark.parametrize(
    ("path", "affects_guide"),
    [
        ("pipeline/guide.py", True),
        ("pipeline/landmarks/detection.py", True),
        ("pipeline/curation/edits.py", True),
        ("pipeline/data/blacklist.toml", True),
        ("wanderlens/services/build_plan.py", True),
        ("pipeline/survey/results.py", False),
        ("pipeline/evaluate/landmarks.py", False),
        ("pipeline/sources/csv_reader.py", False),
        ("pipeline/simulation/captions.py", False),
        ("pipeline/data/simulation/sights.csv", False),
        ("pipeline/curation/tag_checks.py", False),
        ("wanderlens/views/home.py", False),
    ],
)
def test_the_fingerprint_changes_only_with_files_that_affect_a_guide(
    source_copy, path, affects_guide
):
    compute_uncached = fingerprints.compute_source_fingerprint.__wrapped__
    old_fingerprint = compute_uncached(source_copy)
    (source_copy / path).write_bytes((source_copy / path).read_bytes() + b"# A comment.\n")
    assert (compute_uncached(source_copy) != old_fingerprint) == affects_guide


def test_the_fingerprint_covers_every_pipeline_file_that_a_build_uses(data_directory):
    store_photo_rows(data_directory, make_destination_rows(LYON))
    command = [sys.executable, "-X", "utf8", "-c", BUILD_AND_PRINT_USED_FILES, data_directory]
    output = subprocess.check_output(command, cwd=SOURCE_ROOT, encoding="utf-8")
    used_paths = {
        path
        for path in map(Path, output.splitlines())
        if path.is_relative_to(SOURCE_ROOT / "pipeline") and "__pycache__" not in path.parts
    }
    assert SOURCE_ROOT / "pipeline/data/blacklist.toml" in used_paths
    uncovered_paths = used_paths.difference(fingerprints.list_guide_source_files(SOURCE_ROOT))
    assert uncovered_paths == {SOURCE_ROOT / "pipeline/curation/__init__.py"}


@pytest.mark.parametrize(
    "setting", [{"clustering": "meanshift"}, {"sigma": 30}, {"tau": 0.4}, {"trip_gap_hours": 4}]
)
def test_each_build_setting_changes_the_fingerprint(setting):
    default_fingerprint = fingerprints.compute_config_fingerprint(BuildSettings().to_config())
    config = BuildSettings(**setting).to_config()
    assert fingerprints.compute_config_fingerprint(config) != default_fingerprint


def test_the_config_repr_is_independent_of_the_hash_seed():
    """The fingerprint hashes `repr(config)`, so a set in any config would force rebuilds."""
    script = "from pipeline.config import BuildConfig; print(ascii(BuildConfig()))"
    first_output, second_output = (
        subprocess.check_output(
            [sys.executable, "-c", script],
            cwd=SOURCE_ROOT,
            env=os.environ | {"PYTHONHASHSEED": seed},
        )
        for seed in "12"
    )
    assert first_output == second_output
