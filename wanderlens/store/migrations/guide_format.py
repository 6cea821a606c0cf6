from sqlite_utils import Database, Migrations

migrations = Migrations("guide_format")


@migrations()
def add_format_version(db: Database) -> None:
    """Record the encoding of a build's artifacts and JSON columns. Release 0.1.0 wrote format 1."""
    db.execute("ALTER TABLE builds ADD COLUMN format_version INTEGER NOT NULL DEFAULT 1")
