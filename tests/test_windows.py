"""Behaviour that only Windows needs, reproduced on any platform."""

import mimetypes
from pathlib import Path

import pytest

from pipeline.core.errors import UserError
from tests.helpers.html import create_test_client
from wanderlens.store.data_directory import DataDirectory


@pytest.mark.parametrize(
    ("suffix", "expected"),
    [(".js", "text/javascript"), (".css", "text/css"), (".svg", "image/svg+xml")],
)
def test_asset_types_override_the_registry(data_directory, suffix, expected):
    mimetypes.add_type("text/plain", suffix)
    client = create_test_client(data_directory)
    static_directory = Path(client.application.static_folder)
    path = next(static_directory.rglob(f"*{suffix}")).relative_to(static_directory)
    with client.get(f"/static/{path.as_posix()}") as response:
        assert response.mimetype == expected


@pytest.mark.parametrize("path", [r"\\nas\share\guide", r"\\?\UNC\nas\share"])
def test_network_path_is_refused(monkeypatch, path):
    with pytest.raises(UserError, match="is a network path"):
        DataDirectory(Path(path))
    monkeypatch.setattr(Path, "resolve", lambda self: Path(path))
    with pytest.raises(UserError, match="is a network path"):
        DataDirectory(Path(r"Z:\guide"))


def test_extended_local_path_is_accepted():
    assert DataDirectory(Path(r"\\?\C:\guide")).path == Path(r"\\?\C:\guide")
