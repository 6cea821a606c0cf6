from sqlite_utils import Database, Migrations

migrations = Migrations("area_infos")


@migrations()
def split_build_areas(db: Database) -> None:
    """Let a build read and replace the parts of the areas separately. The next one fills them."""
    db.executescript("""
        DROP TABLE build_areas;
        CREATE TABLE build_areas (
            name TEXT PRIMARY KEY,
            inputs TEXT NOT NULL,  -- the fingerprint for which `content` is valid
            content BLOB NOT NULL
        );
        CREATE TABLE area_infos (fingerprint TEXT PRIMARY KEY, info TEXT NOT NULL);
    """)
