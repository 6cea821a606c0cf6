"""The files of the data directory.

Photos, the guide and user input are separate databases because SQLite allows one writer per
file. An import, a build and a survey answer therefore never block each other.
"""

import re
import secrets
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import NamedTemporaryFile

from pipeline.core.errors import UserError
from wanderlens.store.database import Connection, Database

type ReadTransactionFactory = Callable[[Database], AbstractContextManager[Connection]]

SECRET_KEY_FILENAME = "secret.key"
# \\server\share and \\?\UNC\server\share, but not the local \\?\C: and \\.\C:.
NETWORK_PATH_PATTERN = r"(?i)\\\\(?![?.]\\(?!UNC\\))"


@dataclass(frozen=True)
class Collection:
    """A set of photos, real or simulated, with its guide and its user input."""

    path: Path
    simulated: bool = False

    @cached_property
    def photos(self) -> Database:
        """The database of photos, the catalog, articles and crawl state."""
        return Database(self.path / "photos.db", ("photos", "crawls", "catalog"))

    @cached_property
    def guide(self) -> Database:
        """The database that a build writes."""
        return Database(
            self.path / "guide.db",
            (
                "guide",
                "similarity",
                "guide_format",
                "landmark_names",
                "sights",
                "edit_placements",
                "search",
                "similarity_reasons",
                "credits",
                "build_areas",
                "profiles",
                "area_infos",
            ),
            recovery_hint="restore a backup, or delete it and run `build`",
        )

    @cached_property
    def people(self) -> Database:
        """The database of edits, survey answers and accounts."""
        return Database(
            self.path / "people.db",
            ("edits", "survey", "curators", "build_settings", "identifiers"),
        )

    @property
    def extracts_path(self) -> Path:
        """The directory of the OpenStreetMap files of which `photos` holds only a part."""
        return self.path / "extracts"

    @cached_property
    def databases(self) -> tuple[Database, ...]:
        """All databases, each before those it refers to. A backup relies on this order."""
        return self.people, self.guide, self.photos

    def apply_migrations(self) -> None:
        """Create or migrate every database of the collection, or raise `UserError` and change none.

        That happens if a newer release wrote any of them, or if people.db has been lost.
        """
        # people.db is created first, so this is also safe during a concurrent first run.
        if _has_content(self.guide.path) and not _has_content(self.people.path):
            raise UserError(
                f"{self.people.path} is missing or empty, and it holds the edits, answers and "
                f"accounts. Restore it from a backup, or delete {self.guide.path.name} to continue "
                "without them."
            )
        for database in self.databases:
            database.check_compatibility()
        for database in self.databases:
            database.apply_migrations()

    def has_photos(
        self, open_transaction: ReadTransactionFactory = Database.open_read_transaction
    ) -> bool:
        """Return whether any photo is stored, without creating or migrating a database."""
        if not self.photos.path.exists():
            return False
        with open_transaction(self.photos) as db:
            has_table = db.execute("SELECT 1 FROM sqlite_master WHERE name = 'photos'").fetchone()
            return bool(has_table and db.execute("SELECT 1 FROM photos LIMIT 1").fetchone())


@dataclass(frozen=True)
class DataDirectory:
    """The directory that holds both collections and the secret key."""

    path: Path

    def __post_init__(self) -> None:
        # On Windows, resolving a mapped drive gives its network path.
        paths = self.path, self.path.resolve()
        if any(re.match(NETWORK_PATH_PATTERN, str(path)) for path in paths):
            raise UserError(
                f"The data directory {self.path} is a network path, where SQLite's write-ahead "
                "log can corrupt data; choose a local directory with --data."
            )

    @cached_property
    def real(self) -> Collection:
        """The real collection. Its `people` database holds the accounts for both collections."""
        return Collection(self.path)

    @cached_property
    def simulated(self) -> Collection:
        """The simulated collection."""
        return Collection(self.path / "simulated", simulated=True)

    def get_active_collection(
        self, open_transaction: ReadTransactionFactory = Database.open_read_transaction
    ) -> Collection:
        """Return the real collection, unless only the simulated one has photos."""
        if self.real.has_photos(open_transaction):
            return self.real
        return self.simulated if self.simulated.has_photos(open_transaction) else self.real


def load_secret_key(data_directory: DataDirectory) -> bytes:
    """Return the key that signs cookies. Create it on first use, readable only by its owner."""
    path = data_directory.path / SECRET_KEY_FILENAME
    if not _has_content(path):
        # The transaction is a mutex between servers that start concurrently.
        with data_directory.real.people.open_write_transaction():
            if not _has_content(path):
                with NamedTemporaryFile(dir=data_directory.path, delete=False) as temporary_file:
                    temporary_file.write(secrets.token_hex().encode())
                Path(temporary_file.name).replace(path)
    return path.read_bytes()


def _has_content(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0
