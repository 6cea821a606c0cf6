"""`GUIDE_FORMAT_VERSION` changes whenever the layout of a guide's encoded values does."""

import io
import json
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from pipeline.core.model_serialization import JSON_MEMBER
from pipeline.street_map.tiles import ARTIFACT_PREFIX
from wanderlens.store.build_status import GUIDE_FORMAT_VERSION
from wanderlens.store.data_directory import DataDirectory
from wanderlens.store.dataframe_io import deserialize_frame

LAYOUT_PATH = Path(__file__).with_name("guide_layout.json")
ARROW_MAGIC, ZIP_MAGIC = b"\xff\xff\xff\xff", b"PK\x03\x04"
COLUMNS_WITH_DATA_AS_KEYS = {"landmarks.names"}


def generate_layout(path, value):
    """Yield the path of each column, array and JSON key in `value`, with its type if it has one."""
    match value:
        case bytes() if value.startswith(ARROW_MAGIC):
            for name, dtype in deserialize_frame(value).schema.items():
                yield f"{path}.{name}: {dtype}"
        case bytes() if value.startswith(ZIP_MAGIC):
            with np.load(io.BytesIO(value)) as archive:
                arrays = dict(archive)
            yield from generate_layout(path, arrays.pop(JSON_MEMBER).item())
            for name, array in arrays.items():
                yield f"{path}.{name}: {array.ndim}-d {array.dtype.kind}"
        case bytes() | str() if value[:1] in (b"{", b"[", "{", "["):
            try:
                decoded_value = json.loads(value)
            except ValueError:  # A name or a packed vector can start with a bracket.
                return
            yield from generate_layout(path, decoded_value)
        case dict():
            for key, item in value.items():
                yield f"{path}.{key}"
                yield from generate_layout(f"{path}.{key}", item)
        case list():
            for item in value:
                yield from generate_layout(f"{path}[]", item)


def generate_guide_values(data_directory):
    """Yield the name and value of each artifact, and of every other cell of the guide."""
    with closing(
        sqlite3.connect(DataDirectory(data_directory).get_active_collection().guide.path)
    ) as db:
        for name, content in db.execute("SELECT name, content FROM artifacts"):
            if name.startswith(ARTIFACT_PREFIX):
                yield "artifacts.street_tile", zlib.decompress(content)
            else:
                yield f"artifacts.{name}", content
        sql = "SELECT name FROM pragma_table_list WHERE type = 'table' AND name != 'artifacts'"
        for (table,) in db.execute(sql).fetchall():
            cursor = db.execute(f"SELECT * FROM {table} LIMIT 200")
            names = [f"{table}.{name}" for name, *_ in cursor.description]
            for row in cursor:
                yield from zip(names, row, strict=True)


def test_layout_changes_only_with_the_format_version(built_directory, street_directory):
    layout = {
        entry
        for directory in (built_directory, street_directory)
        for name, value in generate_guide_values(directory)
        if name not in COLUMNS_WITH_DATA_AS_KEYS
        for entry in generate_layout(name, value)
    }
    recorded = json.loads(LAYOUT_PATH.read_text(encoding="utf-8"))
    if recorded["format_version"] < GUIDE_FORMAT_VERSION:
        record = {"format_version": GUIDE_FORMAT_VERSION, "layout": sorted(layout)}
        LAYOUT_PATH.write_text(json.dumps(record, indent=0) + "\n", encoding="utf-8")
        pytest.fail(f"Recorded format {GUIDE_FORMAT_VERSION} in {LAYOUT_PATH}; commit that file.")
    assert layout == set(recorded["layout"]), (
        "The guide's layout changed, so existing guides must be rebuilt before they are served. "
        "Increment GUIDE_FORMAT_VERSION in wanderlens/store/build_status.py and rerun this test."
    )
