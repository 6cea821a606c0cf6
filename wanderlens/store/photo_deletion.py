"""Permanent deletion of photos and photographers."""

from collections.abc import Collection

import polars as pl

from wanderlens.store.blocklist import Blocklist, EntryType
from wanderlens.store.database import (
    IN_LIST,
    BusyError,
    Connection,
    Database,
    encode_list_parameter,
)
from wanderlens.store.photos import delete_photos


def find_photo_keys(db: Connection, candidate_keys: Collection[str], id_or_url: str) -> list[str]:
    """Return the stored `candidate_keys`, or else the keys of the photos that match `id_or_url`."""
    sql = f"SELECT key FROM photos WHERE key {IN_LIST}"
    rows = db.execute(sql, [encode_list_parameter(candidate_keys)]).fetchall()
    if not rows:
        rows = db.execute(
            """SELECT key FROM photos
            WHERE :url IN (page_url, image_url) OR substr(key, -length(:suffix)) = :suffix""",
            {"url": id_or_url, "suffix": f":{id_or_url}"},
        ).fetchall()
    return sorted(key for (key,) in rows)


def delete_photographer(db: Connection, aliases: pl.DataFrame) -> list[str]:
    """Delete and blocklist one person, and return the keys of their photos.

    `aliases` holds the person's rows of `resolve_identities`.
    """
    deleted_keys = delete_photos(db, [], aliases["photographer"].to_list())
    blocklist, ids = Blocklist(db), aliases.filter("is_id")["photographer"]
    blocklist.add_entries(EntryType.ID, ids)
    # A name that another id shares must not block that person's photos.
    blocklist.add_entries(EntryType.NAME, aliases.filter(pl.col("id_count") <= 1)["name_key"])
    if ids.is_empty():
        blocklist.add_entries(EntryType.UNLINKED_NAME, aliases["name_key"])
        blocklist.add_entries(EntryType.UNLINKED_PHOTO, deleted_keys)
    return deleted_keys


def erase_deleted_rows(database: Database) -> None:
    """Vacuum `database` and truncate its write-ahead log, where deleted rows remain readable.

    Raise `BusyError` if a reader prevents the truncation.
    """
    with database.open_write_transaction() as db:
        db.commit()  # Neither statement can run inside a transaction.
        db.execute("VACUUM")
        is_blocked, *_ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if is_blocked:
        raise BusyError(
            f"The photos are deleted, but another process is reading {database.path}, so their "
            "bytes remain on disk; repeat this command when that process ends."
        )
