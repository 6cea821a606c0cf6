"""The state that lets the next build skip unchanged work."""

import json
import time
from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from pipeline.core.destination_info import DestinationInfo
from pipeline.curation.edits import Edit, EditAction
from wanderlens.store.artifacts import parse_destination_info, serialize_destination_info
from wanderlens.store.build_status import GUIDE_FORMAT_VERSION
from wanderlens.store.database import IN_LIST, Connection, encode_list_parameter
from wanderlens.store.dataframe_io import deserialize_frame, serialize_frame
from wanderlens.store.edits import get_edit_fields

AREA_SCHEMA = pl.Schema(
    {
        "slug": pl.String(),
        "info_fingerprint": pl.String(),  # The argument of `read_area_info`.
        "cells": pl.List(pl.Int64),
        "photo_count": pl.Int64(),
        "catalog_cells": pl.List(pl.Int64),
        "local_catalog_cells": pl.List(pl.Int64),  # Those to which no other destination is nearer.
        "fingerprint": pl.String(),  # Of every input except edits.
    }
)


@dataclass(frozen=True)
class BuildRecord:
    """The inputs of a build."""

    input_fingerprint: str
    global_tag_edits: list[Edit]


def read_last_build(db: Connection) -> BuildRecord | None:
    """Return the record of the last build, or None if there is none in the current format."""
    sql = "SELECT inputs, tag_edits FROM builds WHERE format_version = ?"
    row = db.execute(sql, [GUIDE_FORMAT_VERSION]).fetchone()
    if row is None:
        return None
    input_fingerprint, edits_json = row
    edits = [Edit(EditAction(action), *fields) for action, *fields in json.loads(edits_json)]
    return BuildRecord(input_fingerprint, edits)


def save_build(db: Connection, record: BuildRecord) -> None:
    """Replace the record of the last build with `record`."""
    edits_json = json.dumps([get_edit_fields(edit) for edit in record.global_tag_edits])
    db.execute(
        """INSERT OR REPLACE INTO builds
            (id, finished, format_version, inputs, tag_edits, patches, votes)
        VALUES (1, ?, ?, ?, ?, x'', x'')""",
        [time.time_ns(), GUIDE_FORMAT_VERSION, record.input_fingerprint, edits_json],
    )


def read_frame(db: Connection, name: str, fingerprint: str) -> pl.DataFrame | None:
    """Return the intermediate result `name`, or None unless its inputs have `fingerprint`."""
    sql = "SELECT content FROM build_areas WHERE name = ? AND inputs = ?"
    row = db.execute(sql, [name, fingerprint]).fetchone()
    return deserialize_frame(row[0]) if row else None


def save_frame(db: Connection, name: str, fingerprint: str, frame: pl.DataFrame) -> None:
    """Replace the intermediate result `name` with `frame`, whose inputs have `fingerprint`."""
    sql = "INSERT OR REPLACE INTO build_areas VALUES (?, ?, ?)"
    db.execute(sql, [name, fingerprint, serialize_frame(frame)])


def clear_areas(db: Connection) -> None:
    """Delete all intermediate results, so that none is reused."""
    db.execute("DELETE FROM build_areas")
    db.execute("DELETE FROM area_infos")


def retain_area_infos(db: Connection, fingerprints: Iterable[str]) -> set[str]:
    """Delete the metadata of all areas but `fingerprints`, and return those that have none."""
    required = set(fingerprints)
    stored = {fingerprint for (fingerprint,) in db.execute("SELECT fingerprint FROM area_infos")}
    sql = f"DELETE FROM area_infos WHERE fingerprint {IN_LIST}"
    db.execute(sql, [encode_list_parameter(stored - required)])
    return required - stored


def save_area_infos(db: Connection, infos: Iterable[tuple[str, DestinationInfo]]) -> None:
    """Insert `infos`: pairs of the fingerprint of an area's inputs, and its metadata."""
    rows = ((fingerprint, serialize_destination_info(info)) for fingerprint, info in infos)
    db.executemany("INSERT INTO area_infos VALUES (?, ?)", rows)


def read_area_info(db: Connection, fingerprint: str) -> DestinationInfo:
    """Return the metadata that was saved with `fingerprint`."""
    sql = "SELECT info FROM area_infos WHERE fingerprint = ?"
    return parse_destination_info(json.loads(db.execute(sql, [fingerprint]).fetchone()[0]))
