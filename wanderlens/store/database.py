"""One SQLite file, with its migrations and its read and write transactions."""

import json
import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from urllib.parse import quote

from pipeline.core.errors import UserError
lazy from wanderlens.store.schema_editor import SchemaEditor

Connection = sqlite3.Connection
Row = sqlite3.Row

BUSY_TIMEOUT_SECONDS = 30.0
STORAGE_ERROR_PREFIXES = ("SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")
IN_LIST = "IN (SELECT value FROM json_each(?))"
"""An SQL membership test whose single parameter, from `encode_list_parameter`, has any length."""


class BusyError(UserError):
    """Another connection holds a lock on the database."""


class StorageError(UserError):
    """The file system refused a write, usually because the disk is full."""


@dataclass(frozen=True)
class Database:
    """The path and schema of one SQLite file. Holds no connection."""

    path: Path
    migration_modules: tuple[str, ...]
    """Names of modules in `wanderlens.store.migrations`, in order of application."""
    recovery_hint: str = "restore a backup"
    """The instruction that ends the error message for a corrupt file."""

    def apply_migrations(self) -> None:
        """Create the file if it is missing, and apply any pending migrations."""
        if not self.path.exists():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.touch(0o600)  # Survey answers, logins and photo locations are private.
        checksum = zlib.crc32(self._read_migration_source().encode()) >> 1  # A signed 32-bit int.
        with self._open_translated_connection(BUSY_TIMEOUT_SECONDS) as db:
            if db.execute("PRAGMA user_version").fetchone() == (checksum,):
                return
            db.execute("PRAGMA page_size = 16384")
            db.execute("PRAGMA journal_mode = WAL")
            schema_editor = SchemaEditor(db, execute_plugins=False)
            db.execute("BEGIN IMMEDIATE")  # Serializes processes that start concurrently.
            for name in self.migration_modules:
                import_module(f"wanderlens.store.migrations.{name}").migrations.apply(schema_editor)
            db.execute(f"PRAGMA user_version = {checksum}")
            db.commit()

    def check_compatibility(self) -> None:
        """Raise `UserError`, without writing, if the file has a migration that this code lacks."""
        if not self.path.exists():
            return
        # Unlike a read-only connection, this one deletes its -wal and -shm files when it closes.
        with self._open_translated_connection(BUSY_TIMEOUT_SECONDS) as db:
            if not db.execute("PRAGMA table_info(_sqlite_migrations)").fetchone():
                return
            applied_names = db.execute("SELECT name FROM _sqlite_migrations").fetchall()
        source = self._read_migration_source()
        if unknown_names := [name for (name,) in applied_names if f"def {name}(" not in source]:
            raise UserError(
                f"{self.path} was written by a newer release of Wanderlens (unknown migration "
                f"{unknown_names[0]!r}); upgrade Wanderlens, or restore an older backup."
            )

    def open_read_connection(self) -> Connection:
        """Open a read-only connection, for use by one thread at a time."""
        db = self._open_connection("ro", BUSY_TIMEOUT_SECONDS)
        db.row_factory = Row
        return db

    @contextmanager
    def open_read_transaction(self) -> Iterator[Connection]:
        """Open a snapshot, which neither blocks writers nor sees their later commits."""
        with self._translate_errors(), closing(self.open_read_connection()) as db:
            db.execute("PRAGMA cache_size = -16384")  # 16 MiB, for the pages of a dense grid cell.
            db.execute("BEGIN")
            yield db

    @contextmanager
    def open_write_transaction(
        self, timeout_seconds: float = BUSY_TIMEOUT_SECONDS
    ) -> Iterator[Connection]:
        """Open a `BEGIN IMMEDIATE` transaction. Commit on exit, or roll back on an exception.

        Raise `BusyError` if another connection holds the write lock for over `timeout_seconds`.
        """
        with self._open_translated_connection(timeout_seconds) as db:
            db.row_factory = Row
            db.execute("PRAGMA foreign_keys = ON")
            db.execute("PRAGMA synchronous = FULL")
            db.execute("PRAGMA journal_size_limit = 67108864")  # 64 MiB
            db.execute("PRAGMA cache_size = -131072")  # 128 MiB
            db.execute("BEGIN IMMEDIATE")
            yield db
            db.commit()

    def _read_migration_source(self) -> str:
        """Read the migrations as text, to check a file without the slow import of sqlite-utils."""
        paths = [Path(__file__).with_name("migrations") / f"{m}.py" for m in self.migration_modules]
        return "".join(path.read_text(encoding="utf-8") for path in paths)

    @contextmanager
    def _open_translated_connection(self, timeout_seconds: float) -> Iterator[Connection]:
        """Open a read-write connection whose errors pass through `_translate_errors`."""
        with self._translate_errors(), closing(self._open_connection("rw", timeout_seconds)) as db:
            yield db

    def _open_connection(self, mode: str, timeout_seconds: float) -> Connection:
        uri = f"{format_file_uri(self.path)}?mode={mode}"
        return sqlite3.connect(
            uri, uri=True, timeout=timeout_seconds, isolation_level=None, check_same_thread=False
        )

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        """Convert the SQLite errors that an operator can resolve to `UserError`."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            match getattr(error, "sqlite_errorname", None):
                case "SQLITE_BUSY":
                    message = f"Another command is writing to {self.path}; try again when it ends."
                    raise BusyError(message) from error
                case "SQLITE_FULL":
                    raise StorageError(f"Cannot write to {self.path}: the disk is full.") from error
                # A full disk or quota also fails the creation, growth or sync of the WAL files.
                case str(name) if name.startswith(STORAGE_ERROR_PREFIXES):
                    raise StorageError(
                        f"Cannot use {self.path} ({error}); "
                        "check whether the disk is full, and the directory's permissions."
                    ) from error
                case "SQLITE_NOTADB" | "SQLITE_CORRUPT":
                    raise UserError(f"{self.path} is corrupt; {self.recovery_hint}.") from error
            raise


def format_file_uri(path: Path) -> str:
    """Return the SQLite URI of `path`. `Path.as_uri` would import `ssl`, `http` and `email`."""
    encoded_path = quote(os.fsencode(path.absolute().as_posix()), safe="/:")
    return f"file:///{encoded_path.removeprefix('/')}"


def encode_list_parameter(values: Iterable[object]) -> str:
    """Encode `values`, which may include NumPy integers, as the parameter of `IN_LIST`."""
    return json.dumps(list(values), default=int)
