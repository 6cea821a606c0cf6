"""Reuse of read connections in a server, where opening one costs more than most queries."""

import weakref
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from wanderlens.store.database import Connection, Database

type IdleConnections = defaultdict[tuple[Database, int], list[Connection]]


class ConnectionPool:
    """A thread-safe pool of read-only connections.

    Connections are keyed by database and inode, so a replaced file gets new connections.
    """

    def __init__(self) -> None:
        self._idle_connections: IdleConnections = defaultdict(list)
        weakref.finalize(self, _close_connections, self._idle_connections)

    @contextmanager
    def open_read_transaction(self, database: Database) -> Iterator[Connection]:
        """Open a snapshot of `database` on a pooled connection."""
        idle_connections = self._idle_connections[database, database.path.stat().st_ino]
        try:
            db = idle_connections.pop()
        except IndexError:
            db = database.open_read_connection()
        db.execute("BEGIN")
        try:
            yield db
        finally:
            db.rollback()
            idle_connections.append(db)


def _close_connections(idle_connections: IdleConnections) -> None:
    for connections in idle_connections.values():
        for db in connections:
            db.close()
