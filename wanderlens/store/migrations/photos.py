from sqlite_utils import Database, Migrations
lazy import polars as pl

lazy from pipeline.sources.text_fields import parse_titles

migrations = Migrations("photos")


@migrations()
def create_photos(db: Database) -> None:
    db.executescript("""
        CREATE TABLE photos (
            key TEXT NOT NULL UNIQUE,
            cell INTEGER NOT NULL,
            source TEXT NOT NULL,
            photographer TEXT NOT NULL,
            author TEXT,
            lat REAL NOT NULL,
            lon REAL NOT NULL,
            accuracy INTEGER,
            taken INTEGER,
            has_time INTEGER NOT NULL,
            title TEXT NOT NULL,
            tags TEXT NOT NULL,
            licence TEXT,
            image_url TEXT,
            page_url TEXT,
            views INTEGER
        );
        CREATE INDEX photos_by_cell ON photos (cell, photographer);  -- all that a recount reads

        CREATE TABLE cells (
            cell INTEGER PRIMARY KEY,
            photos INTEGER NOT NULL,
            photographers INTEGER NOT NULL,
            revision INTEGER NOT NULL  -- nanosecond clock at the last change to what it holds
        );

        -- Digests of keys and names, so that the list does not keep what it was asked to lose.
        CREATE TABLE forgotten (
            kind TEXT NOT NULL CHECK (kind IN ('photo', 'photographer')),
            digest TEXT NOT NULL,
            PRIMARY KEY (kind, digest)
        ) WITHOUT ROWID;
    """)


@migrations()
def create_key_versions(db: Database) -> None:
    db.executescript("""
        -- The earlier versions whose photo keys an import must also compute.
        CREATE TABLE key_versions (version TEXT PRIMARY KEY) WITHOUT ROWID;
        INSERT INTO key_versions SELECT '0.1'
        WHERE EXISTS (SELECT 1 FROM photos) OR EXISTS (SELECT 1 FROM forgotten);
    """)


@migrations()
def unescape_titles(db: Database) -> None:
    rows = db.execute("""SELECT key, title FROM photos WHERE title GLOB '"*\\*'""").fetchall()
    if rows:
        keys, titles = zip(*rows, strict=True)
        updates = zip(parse_titles(pl.Series(titles)), keys, strict=True)
        db.conn.executemany("UPDATE photos SET title = ? WHERE key = ?", updates)


@migrations()
def create_cell_columns(db: Database) -> None:
    db.executescript("""
        -- A columnar copy of a dense cell's photos, which a build reads instead of the rows.
        CREATE TABLE cell_columns (
            cell INTEGER PRIMARY KEY,
            format INTEGER NOT NULL,  -- a checksum of the definitions of the columns
            content BLOB NOT NULL  -- an Arrow stream
        );
        -- Any change deletes the copy. An insertion does so through the recount of its cell.
        CREATE TRIGGER invalidate_recounted_cell AFTER DELETE ON cells
        BEGIN DELETE FROM cell_columns WHERE cell = old.cell; END;
        CREATE TRIGGER invalidate_deleted_photo AFTER DELETE ON photos
        BEGIN DELETE FROM cell_columns WHERE cell = old.cell; END;
        CREATE TRIGGER invalidate_updated_photo AFTER UPDATE ON photos
        BEGIN DELETE FROM cell_columns WHERE cell IN (old.cell, new.cell); END;
    """)
