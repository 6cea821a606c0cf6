from sqlite_utils import Database, Migrations

migrations = Migrations("identifiers")


@migrations()
def create_issued_identifiers(db: Database) -> None:
    """Keep slugs and ids outside the guide. The next build copies those of an existing guide."""
    db.executescript("""
        CREATE TABLE issued_slugs (
            slug TEXT PRIMARY KEY,
            geonameid INTEGER,
            cell INTEGER NOT NULL,
            successor TEXT
        );

        -- The cluster for which each id was issued. A row never changes.
        CREATE TABLE landmark_anchors (
            serial INTEGER PRIMARY KEY, -- the order of issue
            id INTEGER NOT NULL UNIQUE,
            cell INTEGER NOT NULL,
            lat REAL NOT NULL,
            lon REAL NOT NULL,
            radius REAL NOT NULL,
            photographers INTEGER NOT NULL
        );
        CREATE INDEX anchors_by_cell ON landmark_anchors (cell);
    """)


@migrations()
def create_edit_targets(db: Database) -> None:
    """Replace the one snapshot per edited landmark with one per edit."""
    db.executescript("""
        CREATE TABLE edit_targets (
            edit INTEGER NOT NULL REFERENCES edits,
            landmark INTEGER NOT NULL,
            cell INTEGER NOT NULL,
            lat REAL NOT NULL,
            lon REAL NOT NULL,
            radius REAL NOT NULL,
            photographers INTEGER NOT NULL,
            name TEXT,                  -- generated; '' if only positional, null if unknown
            PRIMARY KEY (edit, landmark)
        );
        INSERT INTO edit_targets
        SELECT edits.id, edited_landmarks.*, NULL FROM edits JOIN edited_landmarks
            ON edited_landmarks.id = landmark
            OR action = 'merge_landmarks' AND edited_landmarks.id = CAST(value AS INTEGER);
        DROP TABLE edited_landmarks;
    """)
