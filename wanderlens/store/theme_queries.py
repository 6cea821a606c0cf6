"""Queries on the themes of the guide's destinations."""

from wanderlens.store.database import Connection, Row


def count_sights_by_theme(db: Connection, slug: str) -> dict[str, int]:
    """Map each theme of `slug` to its sight count, in order of descending theme score."""
    sql = """SELECT theme, landmarks FROM destination_themes
        WHERE destination = ? AND theme != '' ORDER BY score DESC, theme"""
    return {theme: sight_count for theme, sight_count in db.execute(sql, [slug])}


def list_destinations_for_theme(
    db: Connection, theme: str, month: int | None, limit: int, offset: int = 0
) -> list[Row]:
    """List destinations by descending score for `theme`, or overall if `theme` is empty.

    With a `month` from 1 to 12, list only those that have it among their best months.
    """
    month_mask = 1 << (month - 1) if month else 0
    return db.execute(
        """SELECT destination AS slug, landmarks, best_landmark, best_months FROM destination_themes
        WHERE theme = ?1 AND (?2 = 0 OR best_months & ?2)
        ORDER BY score DESC, destination LIMIT ?3 OFFSET ?4""",
        [theme, month_mask, limit, offset],
    ).fetchall()


def has_theme(db: Connection, theme: str) -> bool:
    """Return whether any destination has a sight with `theme`."""
    sql = "SELECT 1 FROM destination_themes WHERE theme = ? LIMIT 1"
    return db.execute(sql, [theme]).fetchone() is not None
