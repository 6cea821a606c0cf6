from sqlite_utils import Database, Migrations

migrations = Migrations("survey")


@migrations()
def create_survey(db: Database) -> None:
    """Nothing here refers to the guide: a question keeps its own copy of all that it showed."""
    db.executescript("""
        CREATE TABLE studies (
            id INTEGER PRIMARY KEY,
            name TEXT NOT NULL,
            systems TEXT NOT NULL,      -- their letters
            destinations TEXT NOT NULL, -- JSON list of slugs; empty for the most photographed
            is_open INTEGER NOT NULL
        );
        INSERT INTO studies VALUES (1, 'Similar destinations', 'ABCDE', '[]', true);

        CREATE TABLE participants (
            id INTEGER PRIMARY KEY,
            study INTEGER NOT NULL REFERENCES studies,
            token TEXT NOT NULL,        -- random, and kept in their cookie
            about TEXT NOT NULL,        -- JSON: the demographics that they gave
            consented_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
            UNIQUE (study, token)
        );

        CREATE TABLE questions (
            participant INTEGER NOT NULL REFERENCES participants,
            number INTEGER NOT NULL,    -- from 1
            destination TEXT NOT NULL,  -- slug
            name TEXT NOT NULL,
            country TEXT,
            systems TEXT NOT NULL,      -- JSON: those behind each list, in the order shown
            lists TEXT NOT NULL,        -- JSON: the places in each, with their tags
            PRIMARY KEY (participant, number)
        );
        CREATE INDEX questions_asked ON questions (participant, number, destination);

        CREATE TABLE answers (
            participant INTEGER NOT NULL,
            number INTEGER NOT NULL,
            choice TEXT NOT NULL,       -- a list's position from 1, 'none' or 'unknown'
            answered_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
            PRIMARY KEY (participant, number),
            FOREIGN KEY (participant, number) REFERENCES questions
        ) WITHOUT ROWID;
    """)


@migrations()
def add_public_and_deleted_flags(db: Database) -> None:
    """Make public the study that `/survey` served: the oldest open one, or else the oldest."""
    db.executescript("""
        ALTER TABLE studies ADD is_public INTEGER NOT NULL DEFAULT false;
        -- The row of a deleted study remains, so that its link never leads to another study.
        ALTER TABLE studies ADD is_deleted INTEGER NOT NULL DEFAULT false;
        UPDATE studies SET is_public = true
        WHERE id = (SELECT id FROM studies ORDER BY is_open DESC, id LIMIT 1);
    """)


@migrations()
def add_answer_language(db: Database) -> None:
    """Record the language of the question's page. All earlier pages were in English."""
    db.execute("ALTER TABLE answers ADD language TEXT NOT NULL DEFAULT 'en'")
