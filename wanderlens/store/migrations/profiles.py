from sqlite_utils import Database, Migrations

migrations = Migrations("profiles")


@migrations()
def replace_similarities_with_profiles(db: Database) -> None:
    """Store only what depends on one destination. The next build fills the tables."""
    db.executescript("""
        DROP TABLE compared;
        DROP TABLE vector_tags;
        DROP TABLE vectors;
        DROP TABLE neighbours;
        DROP TABLE landmark_traits;
        DROP TABLE trait_index;

        CREATE TABLE profiles (
            destination TEXT NOT NULL REFERENCES destinations ON DELETE CASCADE,
            section TEXT NOT NULL,
            checksum INTEGER NOT NULL,  -- of this row and of the destination's attributes
            keys TEXT NOT NULL,         -- a line for each entry
            labels TEXT NOT NULL,
            numbers BLOB NOT NULL,      -- a packed record for each entry
            PRIMARY KEY (destination, section)
        );

        -- The sum of each section's checksums, which is the key of a reader's cache.
        CREATE TABLE profile_checksums (section TEXT PRIMARY KEY, checksum INTEGER NOT NULL);
        CREATE TRIGGER add_profile_checksum AFTER INSERT ON profiles BEGIN
            INSERT INTO profile_checksums VALUES (new.section, new.checksum)
            ON CONFLICT DO UPDATE SET checksum = checksum + excluded.checksum;
        END;
        CREATE TRIGGER subtract_profile_checksum AFTER DELETE ON profiles BEGIN
            UPDATE profile_checksums SET checksum = checksum - old.checksum
            WHERE section = old.section;
        END;
    """)
