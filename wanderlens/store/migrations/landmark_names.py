from sqlite_utils import Database, Migrations

migrations = Migrations("landmark_names")


@migrations()
def add_name_source(db: Database) -> None:
    """Add the fields of `LandmarkName`. Existing rows get approximate values until a rebuild."""
    db.executescript("""
        -- curator, catalog, photographers or position
        ALTER TABLE landmarks ADD COLUMN name_source TEXT NOT NULL DEFAULT 'photographers';
        -- JSON: the reference, bearing and distance of a positional name
        ALTER TABLE landmarks ADD COLUMN name_position TEXT;
        ALTER TABLE landmarks ADD COLUMN is_named INTEGER AS (name_source != 'position');
        UPDATE landmarks SET name_source = 'position' WHERE name_support = 0;
    """)
