from sqlite_utils import Database, Migrations

migrations = Migrations("edits")


@migrations()
def create_edits(db: Database) -> None:
    db.executescript("""
        CREATE TABLE edits (
            id INTEGER PRIMARY KEY,
            action TEXT NOT NULL,
            destination TEXT,           -- slug; null for an edit to a tag everywhere
            landmark INTEGER,
            subject TEXT NOT NULL,      -- the tag, photo key, photographer or concern
            value TEXT NOT NULL,        -- the new name, tag, themes or landmark id
            summary TEXT NOT NULL,      -- in words, as things were named when it was made
            made_by TEXT NOT NULL,
            made_at TEXT NOT NULL,      -- UTC
            undone_by TEXT,
            undone_at TEXT,
            revision INTEGER NOT NULL,  -- of the log, when this was made or undone
            pending INTEGER NOT NULL    -- until a build has run since that revision
        );
        CREATE INDEX edits_by_revision ON edits (revision);

        -- Rows of the guide's landmark_ids, so that edits keep their meaning if the guide is lost.
        CREATE TABLE edited_landmarks (
            id INTEGER PRIMARY KEY,
            cell INTEGER NOT NULL,
            lat REAL NOT NULL,
            lon REAL NOT NULL,
            radius REAL NOT NULL,
            photographers INTEGER NOT NULL
        );
    """)
