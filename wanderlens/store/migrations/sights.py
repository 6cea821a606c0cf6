from sqlite_utils import Database, Migrations

migrations = Migrations("sights")


@migrations()
def add_roles_and_place_facts(db: Database) -> None:
    """Add what the sights stage computes. Every existing landmark is a sight until a rebuild."""
    db.executescript("""
        ALTER TABLE landmarks ADD COLUMN role TEXT NOT NULL DEFAULT 'sight';  -- or spot
        ALTER TABLE landmarks ADD COLUMN parent_id INTEGER;   -- the sight that explains a spot
        ALTER TABLE landmarks ADD COLUMN place_type TEXT;     -- NULL for a spot
        ALTER TABLE landmarks ADD COLUMN type_source TEXT;    -- catalog, name or tags
        ALTER TABLE landmarks ADD COLUMN is_suggested INTEGER NOT NULL DEFAULT 1;
        ALTER TABLE landmarks ADD COLUMN place_key TEXT;      -- the matched catalog place
        ALTER TABLE landmarks ADD COLUMN description TEXT;
        ALTER TABLE landmarks ADD COLUMN website TEXT;
        ALTER TABLE landmarks ADD COLUMN opening_hours TEXT;
        ALTER TABLE landmarks ADD COLUMN names TEXT;          -- JSON: a name by language code
        CREATE INDEX landmarks_by_parent ON landmarks (parent_id, rank) WHERE parent_id NOT NULL;

        ALTER TABLE destinations ADD COLUMN sights INTEGER NOT NULL DEFAULT 0;
        UPDATE destinations SET sights = landmarks;
    """)
