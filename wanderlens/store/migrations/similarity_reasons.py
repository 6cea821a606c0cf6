from sqlite_utils import Database, Migrations

migrations = Migrations("similarity_reasons")


@migrations()
def add_concepts_and_odds_factors(db: Database) -> None:
    """The next build fills the table and the column."""
    db.executescript("""
        CREATE TABLE destination_concepts (
            destination TEXT NOT NULL REFERENCES destinations ON DELETE CASCADE,
            concept TEXT NOT NULL,
            photographers INTEGER NOT NULL,  -- by tags, titles and the types of sights
            PRIMARY KEY (destination, concept)
        ) WITHOUT ROWID;
        CREATE INDEX destinations_by_concept ON destination_concepts (concept, photographers DESC);

        -- System E's correction for hubness, which scales the odds of a cosine.
        ALTER TABLE vectors ADD COLUMN odds_factor REAL NOT NULL DEFAULT 1;
    """)
