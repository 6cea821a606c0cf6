from sqlite_utils import Database, Migrations

migrations = Migrations("build_settings")


@migrations()
def create_build_settings(db: Database) -> None:
    db.executescript("""
        CREATE TABLE build_settings (
            name TEXT PRIMARY KEY,      -- a field of BuildSettings; absent if never set
            value TEXT NOT NULL         -- JSON
        );
    """)
