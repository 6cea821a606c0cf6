from sqlite_utils import Database, Migrations

migrations = Migrations("catalog")


@migrations()
def create_catalog(db: Database) -> None:
    db.executescript("""
        CREATE TABLE place_sources (
            name TEXT PRIMARY KEY,
            path TEXT NOT NULL,  -- importing this path again replaces the source
            fingerprint TEXT NOT NULL,  -- of the file's content
            imported_at TEXT NOT NULL,
            extract_name TEXT,  -- the kept file in extracts/, if only a part of it is stored
            cut_cells TEXT  -- JSON: the grid cells of that part
        );

        CREATE TABLE places (
            source TEXT NOT NULL REFERENCES place_sources ON DELETE CASCADE,
            external_id TEXT NOT NULL,
            cell INTEGER NOT NULL,
            name TEXT NOT NULL,
            names TEXT,
            tags TEXT NOT NULL,
            type_text TEXT,
            lat REAL NOT NULL,
            lon REAL NOT NULL,
            geometry BLOB,
            description TEXT,
            website TEXT,
            opening_hours TEXT,
            wikidata_id TEXT,
            wikipedia TEXT,
            is_osm INTEGER NOT NULL,
            is_listed INTEGER NOT NULL,
            PRIMARY KEY (source, external_id)
        );
        CREATE INDEX places_by_cell ON places (cell);
        CREATE INDEX places_by_wikidata_id ON places (wikidata_id) WHERE wikidata_id NOT NULL;

        CREATE TABLE place_details (
            wikidata_id TEXT PRIMARY KEY,
            labels TEXT,
            short_description TEXT,
            sitelink_count INTEGER,
            image_url TEXT,
            image_page_url TEXT,
            image_author TEXT,
            image_licence TEXT,
            summary TEXT,
            article_url TEXT
        );

        CREATE TABLE map_tiles (
            source TEXT NOT NULL REFERENCES place_sources ON DELETE CASCADE,
            layer TEXT NOT NULL CHECK (layer IN ('streets', 'shapes')),
            cell INTEGER NOT NULL,
            row_count INTEGER NOT NULL,
            content BLOB NOT NULL,  -- a compressed Arrow stream
            PRIMARY KEY (layer, cell, source)
        );

        CREATE TABLE catalog_cells (
            cell INTEGER PRIMARY KEY,
            revision INTEGER NOT NULL  -- nanosecond clock at the last change to what it holds
        );
    """)
