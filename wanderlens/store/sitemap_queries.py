"""Queries on the pages that the sitemap lists: one per destination and one per sight."""

from wanderlens.store.database import Connection, Row


def count_pages(db: Connection) -> int:
    """Return the number of destinations and sights."""
    return int(db.execute("SELECT total(1 + sights) FROM destinations").fetchone()[0])


def list_pages(db: Connection, limit: int, offset: int) -> list[Row]:
    """List a slug and a sight's id, or None for the destination's own page, in a stable order."""
    return db.execute(
        """SELECT slug, NULL AS id FROM destinations
        UNION ALL SELECT destination, id FROM landmarks WHERE role = 'sight'
        ORDER BY slug, id LIMIT ? OFFSET ?""",
        [limit, offset],
    ).fetchall()
