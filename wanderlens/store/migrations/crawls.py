from sqlite_utils import Database, Migrations

migrations = Migrations("crawls")


@migrations()
def create_crawls(db: Database) -> None:
    db.executescript("""
        CREATE TABLE crawls (
            name TEXT PRIMARY KEY,  -- the service, the area and how it is sampled
            state TEXT NOT NULL  -- JSON: where to carry on
        );

        CREATE TABLE commons_files (
            page INTEGER PRIMARY KEY,
            lat REAL NOT NULL,
            lon REAL NOT NULL,
            opened INTEGER NOT NULL  -- its details were fetched, whether or not it was a photo
        );

        CREATE TABLE articles (
            page INTEGER PRIMARY KEY,
            cell INTEGER NOT NULL,
            title TEXT NOT NULL,
            lat REAL NOT NULL,
            lon REAL NOT NULL,
            summary TEXT NOT NULL,
            url TEXT NOT NULL
        );
        CREATE INDEX articles_by_cell ON articles (cell);
    """)


@migrations()
def create_licences(db: Database) -> None:
    db.execute("""
        CREATE TABLE licences (
            name TEXT PRIMARY KEY,  -- as in photos.licence
            url TEXT NOT NULL
        )
    """)
