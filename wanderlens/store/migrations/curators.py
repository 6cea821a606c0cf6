from sqlite_utils import Database, Migrations

migrations = Migrations("curators")


@migrations()
def create_curators(db: Database) -> None:
    db.executescript("""
        CREATE TABLE curators (
            name TEXT PRIMARY KEY COLLATE NOCASE,
            password TEXT NOT NULL      -- salted scrypt hash
        );

        CREATE TABLE logins (
            token TEXT PRIMARY KEY,     -- digest of the one in the browser's cookie
            curator TEXT NOT NULL REFERENCES curators ON DELETE CASCADE,
            expires REAL NOT NULL       -- seconds since 1970
        );
    """)
