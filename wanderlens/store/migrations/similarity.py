from sqlite_utils import Database, Migrations

migrations = Migrations("similarity")


@migrations()
def create_similarity(db: Database) -> None:
    """Every build replaces these tables whole. `encode_vector` defines the BLOB format."""
    db.executescript("""
        CREATE TABLE compared (
            id INTEGER PRIMARY KEY,
            slug TEXT NOT NULL UNIQUE,
            too_little_data INTEGER NOT NULL  -- for system E
        );

        CREATE TABLE vector_tags (
            dataset TEXT NOT NULL,
            id INTEGER NOT NULL,
            key TEXT NOT NULL,
            label TEXT NOT NULL,
            PRIMARY KEY (dataset, id)
        ) WITHOUT ROWID;

        CREATE TABLE vectors (
            destination TEXT NOT NULL,
            system TEXT NOT NULL,
            scale REAL NOT NULL,              -- a score is the product of two scaled vectors
            vector BLOB NOT NULL,             -- weights by vector_tags.id
            shown BLOB NOT NULL,              -- a byte for each weight: whether pages name its tag
            PRIMARY KEY (destination, system)
        );

        CREATE TABLE neighbours (
            destination TEXT NOT NULL,
            system TEXT NOT NULL,
            rank INTEGER NOT NULL,            -- 0 is the most similar
            other TEXT NOT NULL,
            score REAL NOT NULL,
            abroad INTEGER NOT NULL,
            shared_tags TEXT NOT NULL,        -- JSON list of labels, most telling first
            PRIMARY KEY (destination, system, rank)
        ) WITHOUT ROWID;

        CREATE TABLE landmark_traits (
            landmark INTEGER PRIMARY KEY,
            traits TEXT NOT NULL              -- JSON list of {trait, weight}, strongest first
        );

        -- Where each trait is strongest. The lists are capped, so queries stay fast.
        CREATE TABLE trait_index (
            kind TEXT NOT NULL,               -- landmark or destination
            trait TEXT NOT NULL,
            vector BLOB NOT NULL,             -- weights by landmarks.id or compared.id
            PRIMARY KEY (kind, trait)
        );
    """)
