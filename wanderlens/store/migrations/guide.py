from sqlite_utils import Database, Migrations

migrations = Migrations("guide")


@migrations()
def create_guide(db: Database) -> None:
    db.executescript("""
        CREATE TABLE builds (
            id INTEGER PRIMARY KEY CHECK (id = 1),
            finished INTEGER NOT NULL,  -- nanosecond clock
            inputs TEXT NOT NULL,       -- digest of the photos, edits and settings that went in
            tag_edits TEXT NOT NULL,    -- JSON: the edits to tags everywhere that it obeyed
            patches BLOB NOT NULL,      -- what each patch of photos held,
            votes BLOB NOT NULL         -- and what it called its destination
        );

        CREATE TABLE destinations (
            slug TEXT PRIMARY KEY,
            name TEXT NOT NULL,
            country_code TEXT,
            country TEXT,
            region TEXT,
            population INTEGER,
            timezone TEXT,
            geonameid INTEGER,
            lat REAL NOT NULL,
            lon REAL NOT NULL,
            photos INTEGER NOT NULL,
            photographers INTEGER NOT NULL,
            landmarks INTEGER NOT NULL,
            fingerprint TEXT NOT NULL,  -- digest of its inputs; an unchanged one is not rebuilt
            card TEXT NOT NULL          -- JSON: what a list shows of it
        );
        CREATE INDEX destinations_by_size ON destinations (photographers DESC, slug);
        CREATE INDEX destinations_by_geonameid ON destinations (geonameid);
        CREATE INDEX destinations_by_latitude ON destinations (lat, lon);

        CREATE TABLE landmarks (
            id INTEGER PRIMARY KEY,
            destination TEXT NOT NULL REFERENCES destinations ON DELETE CASCADE,
            rank INTEGER NOT NULL,      -- 0 is the best
            name TEXT NOT NULL,
            local_name TEXT,
            name_support REAL NOT NULL, -- 0 for a name that only says where it is
            lat REAL NOT NULL,
            lon REAL NOT NULL,
            photos INTEGER NOT NULL,
            photographers INTEGER NOT NULL,
            top_share REAL NOT NULL,    -- of its photos, by its busiest photographer
            is_event INTEGER NOT NULL,
            district INTEGER,
            themes TEXT NOT NULL,       -- JSON list of theme keys
            tags TEXT NOT NULL,         -- JSON list of its best tags' labels
            photo TEXT,                 -- key of its cover photo
            patch TEXT NOT NULL,        -- JSON: the density around it
            UNIQUE (destination, rank)
        );
        CREATE INDEX landmarks_by_latitude ON landmarks (destination, lat, lon);

        CREATE TABLE landmark_details (
            landmark INTEGER PRIMARY KEY REFERENCES landmarks ON DELETE CASCADE,
            details TEXT NOT NULL       -- JSON: what only its own page shows
        );

        CREATE TABLE destination_tags (
            destination TEXT NOT NULL REFERENCES destinations ON DELETE CASCADE,
            tag TEXT NOT NULL,
            label TEXT NOT NULL,
            photos INTEGER NOT NULL,
            photographers INTEGER NOT NULL,
            PRIMARY KEY (destination, tag)
        ) WITHOUT ROWID;
        CREATE INDEX destinations_by_tag ON destination_tags (tag, photographers DESC);

        CREATE TABLE landmark_tags (
            landmark INTEGER NOT NULL REFERENCES landmarks ON DELETE CASCADE,
            tag TEXT NOT NULL,
            photographers INTEGER NOT NULL,
            score REAL NOT NULL,
            PRIMARY KEY (landmark, tag)
        ) WITHOUT ROWID;
        CREATE INDEX landmarks_by_tag ON landmark_tags (tag, photographers DESC);

        -- Bulky results that are only read whole: map layers, models, tables for curators.
        CREATE TABLE artifacts (
            destination TEXT NOT NULL REFERENCES destinations ON DELETE CASCADE,
            name TEXT NOT NULL,
            content BLOB NOT NULL,
            PRIMARY KEY (destination, name)
        );
    """)


@migrations()
def create_addresses(db: Database) -> None:
    """Every slug and landmark id ever given out, so that links, likes and edits outlive builds."""
    db.executescript("""
        CREATE TABLE slugs (
            slug TEXT PRIMARY KEY,
            geonameid INTEGER,
            cell INTEGER NOT NULL,
            successor TEXT              -- the destination that now holds that cell, if another
        );

        CREATE TABLE landmark_ids (
            id INTEGER PRIMARY KEY,
            cell INTEGER NOT NULL,
            lat REAL NOT NULL,
            lon REAL NOT NULL,
            radius REAL NOT NULL,
            photographers INTEGER NOT NULL,
            found INTEGER NOT NULL,     -- by the last build, even if a curator hid or merged it
            successor INTEGER           -- the landmark that took it in
        );
        CREATE INDEX landmark_ids_by_cell ON landmark_ids (cell);
    """)


@migrations()
def create_finders(db: Database) -> None:
    db.executescript("""
        CREATE TABLE search_terms (
            kind TEXT NOT NULL,         -- destination, landmark or tag
            term TEXT NOT NULL,         -- folded
            target TEXT NOT NULL,       -- slug, landmark id or tag label
            weight INTEGER NOT NULL,
            destination TEXT REFERENCES destinations ON DELETE CASCADE
        );
        CREATE INDEX terms_in_order ON search_terms (kind, term, weight);
        CREATE INDEX terms_by_weight ON search_terms (kind, substr(term, 1, 2), weight DESC, term);
        CREATE INDEX terms_by_destination ON search_terms (destination);

        CREATE TABLE destination_themes (
            destination TEXT NOT NULL REFERENCES destinations ON DELETE CASCADE,
            theme TEXT NOT NULL,        -- '' for the destination as a whole
            landmarks INTEGER NOT NULL,
            best_landmark TEXT,
            score REAL NOT NULL,
            best_months INTEGER NOT NULL,  -- one bit for each month, January lowest
            PRIMARY KEY (destination, theme)
        ) WITHOUT ROWID;
        CREATE INDEX destinations_by_theme ON destination_themes (theme, score DESC);
    """)
