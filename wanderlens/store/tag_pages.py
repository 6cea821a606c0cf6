"""Queries for the page of a tag, which also covers the concept that the tag denotes."""

from collections.abc import Collection, Iterable

from wanderlens.store.database import IN_LIST, Connection, encode_list_parameter

MAX_DESTINATIONS_PER_TAG = 100


def count_photographers_by_destination(
    db: Connection,
    key: str,
    concept: str | None,
    required_slugs: Collection[str] = (),
    limit: int = MAX_DESTINATIONS_PER_TAG,
) -> dict[str, int]:
    """Map destinations to their photographers of the tag `key` or of `concept`, most first.

    Return the top `limit`, and those of `required_slugs` that have the tag or the concept.
    """
    counts: dict[str, int] = {}
    for table, column, value in (
        ("destination_tags", "tag", key),
        ("destination_concepts", "concept", concept),
    ):
        sql = f"SELECT destination, photographers FROM {table} WHERE {column} = ?"
        rows = db.execute(f"{sql} ORDER BY photographers DESC, destination LIMIT ?", [value, limit])
        required_rows = db.execute(
            f"{sql} AND destination {IN_LIST}", [value, encode_list_parameter(required_slugs)]
        )
        for slug, photographer_count in *rows, *required_rows:
            counts[slug] = max(photographer_count, counts.get(slug, 0))
    slugs = sorted(counts, key=lambda slug: (-counts[slug], slug))
    return {
        slug: counts[slug]
        for index, slug in enumerate(slugs)
        if index < limit or slug in required_slugs
    }


def get_tag_label(db: Connection, key: str) -> str | None:
    """Return the label of the tag `key` in the destination that uses it most."""
    sql = "SELECT label FROM destination_tags WHERE tag = ? ORDER BY photographers DESC LIMIT 1"
    row = db.execute(sql, [key]).fetchone()
    return row[0] if row else None


def list_landmark_ids_for_tag(db: Connection, key: str, limit: int) -> list[int]:
    """List the ids of the `limit` landmarks where the most photographers used the tag `key`."""
    sql = """SELECT landmark FROM landmark_tags WHERE tag = ?
        ORDER BY photographers DESC, landmark LIMIT ?"""
    return [landmark_id for (landmark_id,) in db.execute(sql, [key, limit])]


def list_sight_ids_by_type(
    db: Connection, slug: str, place_types: Iterable[str], limit: int
) -> list[int]:
    """List the ids of the first `limit` sights of `slug` that have one of `place_types`."""
    sql = f"""SELECT id FROM landmarks
        WHERE destination = ?1 AND rank < (SELECT sights FROM destinations WHERE slug = ?1)
            AND place_type {IN_LIST} ORDER BY rank LIMIT ?"""
    return [row[0] for row in db.execute(sql, [slug, encode_list_parameter(place_types), limit])]
