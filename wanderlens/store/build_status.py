"""Queries on the state of a collection. Imports no numerical library, for `status`."""

from wanderlens.store.data_directory import Collection
from wanderlens.store.database import Connection

GUIDE_FORMAT_VERSION = 4
"""The version of the artifacts and JSON columns. A guide in another one is rebuilt before use.

tests/upgrade/test_guide_format.py fails if their layout changes and this does not. Also increment
it when a stored value keeps its name and type but changes its meaning.
"""


def is_guide_format_outdated(guide_db: Connection) -> bool:
    """Return whether there is a build in a format other than `GUIDE_FORMAT_VERSION`."""
    sql = "SELECT 1 FROM builds WHERE format_version != ?"
    return guide_db.execute(sql, [GUIDE_FORMAT_VERSION]).fetchone() is not None


def get_build_timestamp(db: Connection) -> int | None:
    """Return the time of the last build in nanoseconds, or None before the first."""
    row = db.execute("SELECT finished FROM builds").fetchone()
    return int(row[0]) if row else None


def read_input_fingerprint(guide_db: Connection) -> str | None:
    """Return the fingerprint of the last build's inputs, or None without a readable build."""
    sql = "SELECT inputs FROM builds WHERE format_version = ?"
    row = guide_db.execute(sql, [GUIDE_FORMAT_VERSION]).fetchone()
    return row[0] if row else None


def read_photo_revision(photos_db: Connection) -> tuple[object, ...]:
    """Return a value that changes whenever a photo is added, updated or deleted."""
    sql = "SELECT count(*), total(photos), max(revision) FROM cells"
    return tuple(photos_db.execute(sql).fetchone())


def count_contents(collection: Collection) -> dict[str, int]:
    """Count the photos, destinations, landmarks, edits and answers of `collection`, by label."""
    photos, guide, people = collection.photos, collection.guide, collection.people
    queries = {
        "photos": (photos, "SELECT total(photos) FROM cells"),
        "destinations": (guide, "SELECT count(*) FROM destinations"),
        "landmarks": (guide, "SELECT total(landmarks) FROM destinations"),
        "curators' edits": (people, "SELECT count(*) FROM edits WHERE undone_at IS NULL"),
        "survey answers": (people, "SELECT count(*) FROM answers"),
    }
    counts = {}
    for label, (database, sql) in queries.items():
        with database.open_read_transaction() as db:
            counts[label] = int(db.execute(sql).fetchone()[0])
    return counts
