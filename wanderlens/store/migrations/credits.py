from sqlite_utils import Database, Migrations

migrations = Migrations("credits")


@migrations()
def create_credits(db: Database) -> None:
    db.execute("CREATE TABLE credits (provider TEXT PRIMARY KEY)")  # whose data the build used
