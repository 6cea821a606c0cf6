"""Storage of profiles, by section and column, so that one section of all is quick to read."""

import hashlib
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from pipeline.core.destination_info import DestinationInfo
from wanderlens.store.database import IN_LIST, Connection, encode_list_parameter
lazy from pipeline.similarity.profile import PROFILE_SECTION

LANDMARK_SECTION = "landmark_concept"
COUNT_DTYPE = np.dtype([("photo_count", "<u4"), ("photographer_count", "<u4")])
LANDMARK_DTYPE = np.dtype([("landmark_id", "<i8"), ("landmark_rank", "<u4"), ("weight", "<f8")])
COMPARED_ATTRIBUTES = "name", "country", "country_code", "population", "lat", "lon"
CHECKSUM_SIZE_BYTES = 5
"""Eight million checksums of this size sum to a 64-bit integer."""


def save_profile(
    db: Connection,
    slug: str,
    destination: DestinationInfo,
    profile: pl.DataFrame,
    landmark_ids: pl.Series,
) -> None:
    """Insert the `profile` of `slug`, whose `landmark_rank` is an index into `landmark_ids`."""
    # Nulls become NaN in the columns of numbers.
    columns = {column.name: column.to_physical().to_numpy() for column in profile}
    attributes = repr([slug, *(getattr(destination, name) for name in COMPARED_ATTRIBUTES)])
    for code, section in enumerate(PROFILE_SECTION.categories.to_list()):
        indices = np.flatnonzero(columns["section"] == code)
        entries = {name: values[indices] for name, values in columns.items()}
        if section == LANDMARK_SECTION:
            entries["landmark_id"] = landmark_ids.to_numpy()[entries["landmark_rank"].astype(int)]
        records = np.empty(len(indices), _get_record_dtype(section))
        for name in records.dtype.names or ():
            records[name] = np.fmax(entries[name], 0)
        keys, labels = (_join_lines(entries[name].tolist()) for name in ("key", "label"))
        digest = hashlib.sha256(
            f"{attributes}{keys}\0{labels}".encode() + records.tobytes()
        ).digest()
        checksum = int.from_bytes(digest[:CHECKSUM_SIZE_BYTES])
        sql = "INSERT INTO profiles VALUES (?, ?, ?, ?, ?, ?)"
        db.execute(sql, [slug, section, checksum, keys, labels, records.tobytes()])


def read_checksums(db: Connection, sections: Iterable[str]) -> list[int]:
    """Return values that change with the `sections` or the attributes of any destination."""
    sql = f"SELECT checksum FROM profile_checksums WHERE section {IN_LIST} ORDER BY section"
    return [checksum for (checksum,) in db.execute(sql, [encode_list_parameter(sections)])]


def read_profiles(db: Connection, slugs: Sequence[str], sections: Iterable[str]) -> pl.DataFrame:
    """Return the `sections` of the profiles of `slugs`, stacked as by `stack_profiles`.

    `LANDMARK_SECTION` has other columns than the rest, so it must be read alone.
    """
    return pl.concat(_read_section(db, slugs, section) for section in sections)


def _read_section(db: Connection, slugs: Sequence[str], section: str) -> pl.DataFrame:
    rows = db.execute(
        """SELECT requested.key, CAST(keys AS BLOB), CAST(labels AS BLOB), numbers
        FROM json_each(?) requested
        CROSS JOIN profiles ON destination = requested.value AND section = ?""",
        [encode_list_parameter(slugs), section],
    ).fetchall()
    indices, keys, labels, numbers = ([row[column] for row in rows] for column in range(4))
    dtype = _get_record_dtype(section)
    entry_counts = [len(records) // dtype.itemsize for records in numbers]
    return pl.DataFrame(np.frombuffer(b"".join(numbers), dtype)).with_columns(
        section=pl.lit(section, PROFILE_SECTION),
        destination_index=np.array(indices, np.uint32).repeat(entry_counts),
        key=_split_lines(keys),
        label=_split_lines(labels),
    )


def _get_record_dtype(section: str) -> np.dtype[np.void]:
    return LANDMARK_DTYPE if section == LANDMARK_SECTION else COUNT_DTYPE


def _join_lines(texts: Iterable[str | None]) -> str:
    """Precede each of `texts` by a line break, so that the results can be concatenated."""
    return "\n".join(["", *[text.replace("\n", " ") if text else "" for text in texts]])


def _split_lines(texts: list[bytes]) -> pl.Series:
    lines: pl.Series = pl.Series([b"".join(texts)]).cast(pl.String).str.split("\n")[0]
    return lines[1:]
