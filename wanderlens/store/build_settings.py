"""The settings of a collection's builds. They are in people.db, so they outlive the guide."""

import json

from pipeline.build_settings import BuildChanges, BuildSettings, add_implied_resets
from pipeline.config import BuildConfig
from wanderlens.store.data_directory import Collection
from wanderlens.store.database import Connection


def read_build_settings(
    people_db: Connection, changes: BuildChanges | None = None
) -> BuildSettings:
    """Return the stored settings, with `changes` applied."""
    rows = people_db.execute("SELECT name, value FROM build_settings")
    stored_values = {name: json.loads(value) for name, value in rows}
    return BuildSettings.from_values(stored_values | add_implied_resets(changes or {}))


def save_build_changes(people_db: Connection, changes: BuildChanges) -> None:
    """Store `changes` for later builds."""
    rows = [(name, json.dumps(value)) for name, value in add_implied_resets(changes).items()]
    people_db.executemany("INSERT OR REPLACE INTO build_settings VALUES (?, ?)", rows)


def load_build_config(collection: Collection, changes: BuildChanges | None = None) -> BuildConfig:
    """Return the configuration with which `collection` would be built, given `changes`."""
    if not collection.photos.path.exists():
        return BuildSettings.from_values(changes or {}).to_config()
    collection.apply_migrations()
    with collection.people.open_read_transaction() as db:
        return read_build_settings(db, changes).to_config()
