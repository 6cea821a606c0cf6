from sqlite_utils import Database, Migrations

migrations = Migrations("search")


@migrations()
def create_search_index(db: Database) -> None:
    """The next build fills these tables."""
    db.executescript("""
        CREATE TABLE search_names (
            id INTEGER PRIMARY KEY,
            destination TEXT NOT NULL REFERENCES destinations ON DELETE CASCADE,
            landmark INTEGER,           -- null for a name of the destination
            name TEXT NOT NULL,
            is_alias INTEGER NOT NULL,  -- whether the result is displayed under another name
            weight INTEGER NOT NULL,    -- photographers
            words TEXT NOT NULL,        -- normalized; this and the next two are space-separated
            terms TEXT NOT NULL,        -- what a typed word can match
            facets TEXT NOT NULL        -- whole name, country, region and place type
        );
        CREATE INDEX search_names_by_destination ON search_names (destination);

        CREATE VIRTUAL TABLE search_index USING fts5(
            terms, content='', detail=none, prefix='1 2 3 4',
            tokenize="ascii tokenchars '#'"
        );
        CREATE INDEX terms_by_text ON search_terms (term);

        CREATE TABLE destination_towns (
            destination TEXT NOT NULL REFERENCES destinations ON DELETE CASCADE,
            geonameid INTEGER NOT NULL,
            photographers INTEGER NOT NULL,
            PRIMARY KEY (destination, geonameid)
        ) WITHOUT ROWID;
        CREATE INDEX destinations_by_town ON destination_towns (geonameid, photographers);
    """)
