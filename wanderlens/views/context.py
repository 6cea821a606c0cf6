"""Application-wide state, and the collection and database connections of the current request."""

from contextlib import ExitStack
from typing import cast

from flask import Flask, current_app, g

from wanderlens.services.prerequisites import upgrade_collection
from wanderlens.settings import Settings
from wanderlens.store.change_monitor import PublicStateMonitor
from wanderlens.store.connection_pool import ConnectionPool
from wanderlens.store.credits import has_osm_data
from wanderlens.store.data_directory import Collection, DataDirectory
from wanderlens.store.database import Connection, Database


class ApplicationState:
    """The objects that all requests share. Construction upgrades outdated data."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.data_directory = DataDirectory(settings.data)
        self.connection_pool = ConnectionPool()
        self.public_state = PublicStateMonitor(self.data_directory)
        self.data_directory.real.apply_migrations()
        upgrade_collection(self.data_directory.get_active_collection(), settings.build_changes)

    @property
    def collection(self) -> Collection:
        """The active collection; the first real import replaces simulated data while serving."""
        return self.data_directory.get_active_collection(self.connection_pool.open_read_transaction)


def init_app(app: Flask, settings: Settings) -> None:
    """Attach an `ApplicationState` for `settings` to `app`."""
    app.extensions["wanderlens"] = ApplicationState(settings)
    app.teardown_appcontext(_close_read_transactions)


def get_application_state() -> ApplicationState:
    """Return the state of the current application."""
    return cast(ApplicationState, current_app.extensions["wanderlens"])


def get_collection() -> Collection:
    """Return the active collection, which is fixed for the duration of the request."""
    if "collection" not in g:
        g.collection = get_application_state().collection
    return cast(Collection, g.collection)


def get_guide_connection() -> Connection:
    """Return the request's read-only connection to the guide database."""
    return get_read_connection(get_collection().guide)


def needs_osm_credit() -> bool:
    """Return whether the guide that this request reads contains OpenStreetMap data."""
    return has_osm_data(get_guide_connection())


def get_photos_connection() -> Connection:
    """Return the request's read-only connection to the photos database."""
    return get_read_connection(get_collection().photos)


def get_read_connection(database: Database) -> Connection:
    """Return the request's read-only connection to `database`.

    One read transaction spans the request, so that no response mixes data from two builds.
    """
    connections: dict[Database, Connection] = g.setdefault("read_connections", {})
    if database not in connections:
        transaction = get_application_state().connection_pool.open_read_transaction(database)
        transactions: ExitStack = g.setdefault("read_transactions", ExitStack())
        connections[database] = transactions.enter_context(transaction)
    return connections[database]


def has_read_people_database() -> bool:
    """Return whether this request has read the edits, answers or accounts of any collection."""
    directory = get_application_state().data_directory
    databases = g.get("read_connections", {})
    return directory.real.people in databases or directory.simulated.people in databases


def _close_read_transactions(error: BaseException | None) -> None:
    if "read_transactions" in g:
        g.read_transactions.close()
