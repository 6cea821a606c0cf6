import shutil

import pytest

from tests.helpers.curation import CuratorSession, build_curation_guide
from tests.helpers.shared_directories import copy_shared_directory


@pytest.fixture(scope="session")
def shared_curator(tmp_path_factory):
    """A session that all tests share. They must not record edits with it."""
    directory = copy_shared_directory(tmp_path_factory, "curation", build_curation_guide)
    return CuratorSession(directory, "reader")


@pytest.fixture
def curator(shared_curator, data_directory):
    """A session on a private copy of the built data directory."""
    shutil.copytree(shared_curator.data_directory, data_directory)
    return CuratorSession(data_directory)
