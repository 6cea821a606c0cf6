from functools import cache as memoize

import polars as pl
import pytest

from pipeline.gazetteer import cache, table_builder


@pytest.fixture
def build_calls(monkeypatch, tmp_path):
    """Substitute a tiny gazetteer in a temporary cache directory, and record each build."""
    calls = []

    def build_tables():
        calls.append(True)
        return {"places": pl.DataFrame({"name": ["Łódź", "Rome"]})}

    monkeypatch.setattr(table_builder, "build_gazetteer_tables", build_tables)
    monkeypatch.setattr(cache, "get_cache_directory", lambda: tmp_path / "cache")
    return calls


@pytest.fixture
def read_in_new_process(monkeypatch):
    def read_first_name():
        for name in ("load_column", "_rebuild_cache"):
            monkeypatch.setattr(cache, name, memoize(getattr(cache, name).__wrapped__))
        return cache.read_rows("places", [0], "name").item()

    return read_first_name


def test_tables_are_built_once(build_calls, read_in_new_process):
    assert read_in_new_process() == read_in_new_process() == "Łódź"
    assert len(build_calls) == 1
    assert [path.name for path in cache.get_cache_directory().iterdir()] == ["places.name.npy"]


@pytest.mark.parametrize("truncated_length", [0, 20, -3])
def test_corrupt_cache_file_is_rebuilt(build_calls, read_in_new_process, truncated_length):
    read_in_new_process()
    path = cache.get_cache_directory() / "places.name.npy"
    path.write_bytes(path.read_bytes()[:truncated_length])
    assert read_in_new_process() == read_in_new_process() == "Łódź"
    assert len(build_calls) == 2


def test_unwritable_cache_falls_back_to_memory(build_calls, read_in_new_process):
    cache.get_cache_directory().touch()
    assert read_in_new_process() == "Łódź"
