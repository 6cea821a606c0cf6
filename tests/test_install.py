"""Check the wheel and the declared dependencies."""

import ast
import re
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
import requests
from hatchling.builders.wheel import WheelBuilder

from tests.helpers.server import start_server

ROOT = Path(__file__).parents[1]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
PROJECT = PYPROJECT["project"]
PACKAGES = {"pipeline", "wanderlens"}
TRANSITIVE_DEPENDENCIES = {
    "jinja2",
    "werkzeug",
    "markupsafe",
    "wtforms",
    "threadpoolctl",
    "urllib3",
}
OPTIONAL_BASELINES = {"implicit"}


def parse_distribution_names(requirements):
    return {re.match(r"[\w.-]+", line)[0].lower().replace("_", "-") for line in requirements}


@pytest.fixture(scope="module")
def site_packages(tmp_path_factory):
    """A directory that holds the extracted wheel."""
    directory = tmp_path_factory.mktemp("wheel")
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(directory), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(directory / "site-packages")
    return directory / "site-packages"


def test_wheel_installs_only_the_two_packages(site_packages):
    assert {
        path.name for path in site_packages.iterdir() if path.suffix != ".dist-info"
    } == PACKAGES


def test_first_run_from_the_wheel_builds_and_serves(site_packages, tmp_path):
    module, function = PROJECT["scripts"]["wanderlens"].split(":")
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    arguments = ["-c", f"import {module}; {module}.{function}()"]
    environment = ascii_locale | {"WANDERLENS_DATA": "data", "PYTHONPATH": str(site_packages)}
    with start_server(arguments, tmp_path, **environment) as url:
        for path, expected in [
            ("destinations/paris", "Eiffel Tower"),
            ("static/css/base.css", "--accent"),
            ("leaflet/leaflet.js", "Leaflet"),
        ]:
            assert expected in requests.get(f"{url}/{path}", timeout=60).text


def test_declared_dependencies_equal_the_imported_libraries():
    modules = {
        (getattr(node, "module", None) or node.names[0].name).partition(".")[0]
        for package in PACKAGES
        for path in (ROOT / package).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Import | ast.ImportFrom)
    }
    distributions = packages_distributions()
    imported = parse_distribution_names(
        name
        for module in modules - sys.stdlib_module_names - PACKAGES
        for name in distributions.get(module, [module])
    )
    extras = [line for extra in PROJECT["optional-dependencies"].values() for line in extra]
    declared = parse_distribution_names(PROJECT["dependencies"] + extras)
    assert imported - TRANSITIVE_DEPENDENCIES - OPTIONAL_BASELINES - {"xstatic"} == declared


def test_every_dependency_is_pinned():
    pins = (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines()
    assert all("==" in line for line in pins)
    assert parse_distribution_names(PROJECT["dependencies"]) <= parse_distribution_names(pins)


def test_make_names_the_required_version_to_an_older_interpreter(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.version_info = (3, 14, 0)", "utf-8")
    python = f"PYTHON=PYTHONPATH=. {sys.executable}"
    command = ["make", "-f", ROOT / "Makefile", python, ".venv/pyvenv.cfg"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.stderr.startswith("Wanderlens needs Python 3.15")
    assert not (tmp_path / ".venv").exists()
