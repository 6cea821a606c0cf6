"""The vector tiles of a destination's street map, each of which is an artifact."""

import zlib
from collections.abc import Mapping

from pipeline.street_map.tiles import ARTIFACT_PREFIX
from wanderlens.store.database import IN_LIST, Connection, encode_list_parameter

FINGERPRINT_ARTIFACT_NAME = "street_map_fingerprint"


def list_street_tile_keys(db: Connection, slug: str, limit: int = -1) -> list[str]:
    """List the "zoom/x/y" of the tiles of destination `slug`. A negative `limit` lists all."""
    sql = "SELECT name FROM artifacts WHERE destination = ? AND name GLOB ? ORDER BY name LIMIT ?"
    rows = db.execute(sql, [slug, f"{ARTIFACT_PREFIX}*", limit])
    return [name.removeprefix(ARTIFACT_PREFIX) for (name,) in rows]


def read_street_tile(db: Connection, slug: str, key: str) -> bytes | None:
    """Return the JSON of the tile `key` of destination `slug`, or None if it has no such tile."""
    sql = "SELECT content FROM artifacts WHERE destination = ? AND name = ?"
    row = db.execute(sql, [slug, ARTIFACT_PREFIX + key]).fetchone()
    return zlib.decompress(row[0]) if row else None


def stash_current_tiles(db: Connection, fingerprints: Mapping[str, str]) -> set[str]:
    """Copy tiles to a temporary table, which outlives the deletion of their destinations.

    Copy those of each slug in `fingerprints` whose stored fingerprint is equal, and return these
    slugs. `restore_stashed_tiles` must follow.
    """
    sql = f"SELECT destination, content FROM artifacts WHERE destination {IN_LIST} AND name = ?"
    rows = db.execute(sql, [encode_list_parameter(fingerprints), FINGERPRINT_ARTIFACT_NAME])
    slugs = {slug for slug, content in rows if content.decode() == fingerprints[slug]}
    db.execute(
        f"""CREATE TEMP TABLE stashed_tiles AS
        SELECT * FROM artifacts WHERE destination {IN_LIST} AND name GLOB ?""",
        [encode_list_parameter(slugs), f"{ARTIFACT_PREFIX}*"],
    )
    return slugs


def restore_stashed_tiles(db: Connection, fingerprints: Mapping[str, str]) -> None:
    """Store the stashed tiles and the `fingerprints` of the destinations that were saved again."""
    is_saved = "destination IN (SELECT slug FROM destinations)"
    db.execute(f"INSERT INTO artifacts SELECT * FROM stashed_tiles WHERE {is_saved}")
    db.execute("DROP TABLE stashed_tiles")
    db.executemany(
        "INSERT INTO artifacts SELECT slug, ?, ? FROM destinations WHERE slug = ?",
        [(FINGERPRINT_ARTIFACT_NAME, text.encode(), slug) for slug, text in fingerprints.items()],
    )
