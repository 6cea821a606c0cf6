"""The providers whose data the last build used, even if their source has since been removed."""

from wanderlens.store.database import Connection

OPENSTREETMAP = "OpenStreetMap"


def save_credits(guide_db: Connection, photos_db: Connection) -> None:
    """Record in `guide_db` whether the catalog in `photos_db` has OpenStreetMap data."""
    guide_db.execute("DELETE FROM credits")
    sql = "SELECT EXISTS (SELECT 1 FROM map_tiles) OR EXISTS (SELECT 1 FROM places WHERE is_osm)"
    if photos_db.execute(sql).fetchone()[0]:
        guide_db.execute("INSERT INTO credits VALUES (?)", [OPENSTREETMAP])


def has_osm_data(guide_db: Connection) -> bool:
    """Return whether the last build used OpenStreetMap data."""
    sql = "SELECT 1 FROM credits WHERE provider = ?"
    return guide_db.execute(sql, [OPENSTREETMAP]).fetchone() is not None
