from sqlite_utils import Database, Migrations

migrations = Migrations("build_areas")


@migrations()
def create_build_areas(db: Database) -> None:
    """Move the large part of a build's record to a row that an edit does not rewrite."""
    db.executescript("""
        CREATE TABLE build_areas (
            id INTEGER PRIMARY KEY CHECK (id = 1),
            inputs TEXT NOT NULL,  -- the fingerprint of photos, catalog, config and code
            areas BLOB NOT NULL,
            cluster_fingerprints BLOB NOT NULL,
            term_counts BLOB NOT NULL
        );
        UPDATE builds SET patches = x'', votes = x'';
    """)
