import gc
import os
import shutil
from functools import partial
from pathlib import Path
from unittest.mock import patch

import pytest
from flask import Flask
from hypothesis import settings
from jinja2 import FileSystemBytecodeCache
from werkzeug.routing import Rule

from pipeline.gazetteer.cache import load_column
from tests.factories.street_guide import build_street_guide
from tests.helpers.cli import run_cli
from tests.helpers.html import create_test_app, create_test_client
from tests.helpers.shared_directories import copy_shared_directory
from wanderlens.store.data_directory import DataDirectory

SHARED_DATA_DIRECTORY = Path(__file__).parents[2] / "shared" / "data"

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

for variable in [name for name in os.environ if name.startswith("WANDERLENS_")]:
    del os.environ[variable]
os.environ["WANDERLENS_OFFLINE"] = "1"
gc.set_threshold(100_000)  # As in `wanderlens.cli.main.main`, which in-process commands bypass.


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="a test that cannot run fails")


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart():
    """Build a missing gazetteer cache before the xdist workers start, or each would build it."""
    load_column("places", "name")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session", autouse=True)
def template_cache(tmp_path_factory):
    """Share compiled templates, since compiling them per application outlasts most tests."""
    cache = FileSystemBytecodeCache(str(tmp_path_factory.mktemp("templates")))
    Flask.jinja_options = {"bytecode_cache": cache}


@pytest.fixture(scope="session", autouse=True)
def url_builder_cache():
    """Share compiled URL builders, which are most of the cost of creating an application."""
    compile_builder, builders = Rule._compile_builder, {}

    def get_builder(rule, append_unknown=True):
        key = rule.rule, repr(rule.defaults), append_unknown
        if key not in builders:
            builders[key] = compile_builder(rule, append_unknown)
        return builders[key]

    with patch.object(Rule, "_compile_builder", get_builder):
        yield


@pytest.fixture(scope="session")
def shared_data_directory():
    """The directory of real data."""
    if not SHARED_DATA_DIRECTORY.is_dir():
        pytest.skip("needs the real data in ../shared/data")
    return SHARED_DATA_DIRECTORY


@pytest.fixture
def data_directory(tmp_path):
    """An empty data directory."""
    return tmp_path / "data"


@pytest.fixture
def run_command(data_directory):
    """Run the command line on `data_directory`."""
    return partial(run_cli, data_directory)


@pytest.fixture(scope="session")
def built_directory(tmp_path_factory):
    """A data directory with a small simulated collection and its guide. Tests only read it."""

    def build_directory(directory):
        run_cli(directory, "simulate", "--photos", 12000, "--destinations", 12)
        run_cli(directory, "build")

    return copy_shared_directory(tmp_path_factory, "built", build_directory)


@pytest.fixture(scope="session")
def street_directory(tmp_path_factory):
    """A data directory with the guide of `build_street_guide`. Tests only read it."""
    directory = tmp_path_factory.mktemp("streets") / "data"
    build_street_guide(directory)
    return directory


@pytest.fixture
def writable_directory(built_directory, data_directory):
    """`data_directory` as a copy of `built_directory`, for tests that write."""
    shutil.copytree(built_directory, data_directory)
    return data_directory


@pytest.fixture
def app(writable_directory):
    return create_test_app(writable_directory)


@pytest.fixture
def collection(writable_directory):
    return DataDirectory(writable_directory).get_active_collection()


@pytest.fixture(scope="session")
def client(built_directory):
    return create_test_client(built_directory)
