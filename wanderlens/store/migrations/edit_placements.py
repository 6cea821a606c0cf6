from sqlite_utils import Database, Migrations

migrations = Migrations("edit_placements")


@migrations()
def create_edit_placements(db: Database) -> None:
    db.executescript("""
        CREATE TABLE edit_placements (
            destination TEXT NOT NULL REFERENCES destinations ON DELETE CASCADE,
            edit INTEGER NOT NULL,      -- with target, the key of people.db's edit_targets
            target INTEGER NOT NULL,
            landmark INTEGER,           -- the target's current id; null if there is a conflict
            conflict TEXT,              -- a value of PlacementConflict
            candidates TEXT NOT NULL,   -- JSON list of landmark ids
            PRIMARY KEY (destination, edit, target)
        ) WITHOUT ROWID;
    """)
