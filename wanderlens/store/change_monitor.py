"""Detection of commits by any process, in a few microseconds."""

import sqlite3
import threading
import weakref
from collections.abc import Hashable, Sequence
from contextlib import ExitStack

from pipeline.core.errors import UserError
from wanderlens.store.data_directory import DataDirectory
from wanderlens.store.database import Connection, Database
from wanderlens.store.survey.studies import Study, find_public_study


class ChangeMonitor:
    """A thread-safe observer of some databases, which need not exist yet."""

    def __init__(self, databases: Sequence[Database]) -> None:
        self._databases = databases
        # SQLite's `data_version` is comparable only between calls on one connection.
        self._connections: dict[int, Connection] = {}
        self._exit_stack = ExitStack()
        weakref.finalize(self, self._exit_stack.close)
        self._lock = threading.Lock()

    def read_version(self) -> Hashable:
        """Return a value that changes when a database is written, created, replaced or deleted."""
        with self._lock:
            return tuple(map(self._read_database_version, self._databases))

    def _read_database_version(self, database: Database) -> Hashable:
        try:
            # An open connection prevents the reuse of its inode.
            inode = database.path.stat().st_ino
            if inode not in self._connections:
                self._connections[inode] = database.open_read_connection()
                self._exit_stack.callback(self._connections[inode].close)
            return inode, self._connections[inode].execute("PRAGMA data_version").fetchone()[0]
        except FileNotFoundError:
            return None
        except OSError, sqlite3.Error:
            return object()  # Equals no other version. The query that needs the file reports why.


class PublicStateMonitor:
    """An observer of all the data that public pages show: guides, photos and the public study."""

    def __init__(self, data_directory: DataDirectory) -> None:
        self._data_directory = data_directory
        collections = data_directory.real, data_directory.simulated
        # Credits are read from photos.db, from which `forget` deletes before it rebuilds the guide.
        self._content_monitor = ChangeMonitor(
            [database for each in collections for database in (each.guide, each.photos)]
        )
        self._people_monitor = ChangeMonitor([each.people for each in collections])
        self._last_state: tuple[Hashable, Study | None] = None, None

    def read_version(self) -> Hashable:
        """Return a value that changes with the public data, but not with answers or logins."""
        content_version, study = self._read_state()
        return content_version, study and (study.is_open, study.systems, *study.destination_slugs)

    def find_public_study(self) -> Study | None:
        """Return the active collection's public study; None if people.db is unreadable."""
        return self._read_state()[1]

    def _read_state(self) -> tuple[Hashable, Study | None]:
        content_version = self._content_monitor.read_version()
        version = content_version, self._people_monitor.read_version()
        last_version, study = self._last_state
        if version != last_version:
            try:
                people_database = self._data_directory.get_active_collection().people
                with people_database.open_read_transaction() as db:
                    study = find_public_study(db)
            except UserError, sqlite3.Error:  # Public pages do not otherwise depend on people.db.
                study = None
            self._last_state = version, study
        return content_version, study
