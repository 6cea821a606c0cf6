"""A consistent copy of a data directory that is in use."""

import shutil
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from pipeline.core.errors import UserError
from wanderlens.store.data_directory import SECRET_KEY_FILENAME, DataDirectory
from wanderlens.store.database import Connection, Database


def create_backup(source: DataDirectory, output_directory: Path) -> None:
    """Copy `source` to the new `output_directory` atomically, accessible only to its owner."""
    databases = [
        database
        for database in (*source.real.databases, *source.simulated.databases)
        if database.path.exists()
    ]
    if not databases:
        raise UserError(f"No database to back up in {source.path}; check --data.")
    if output_directory.exists():
        raise UserError(f"{output_directory} already exists; specify a new directory.")
    try:
        output_directory.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(".partial", dir=output_directory.parent) as staging_directory:
            _copy_files(source, databases, Path(staging_directory))
            Path(staging_directory).rename(output_directory)
    except (OSError, sqlite3.Error) as error:
        raise UserError(
            f"Cannot copy {source.path} to {output_directory} ({error}); "
            "check both directories and the free disk space."
        ) from error


def _copy_files(source: DataDirectory, databases: list[Database], output_directory: Path) -> None:
    with ExitStack() as stack:
        # Edits refer to the guide and the guide to photos. Taking the snapshots in that order,
        # and before any copying, leaves no dangling reference.
        snapshots = {}
        for database in databases:
            db = stack.enter_context(database.open_read_transaction())
            db.execute("PRAGMA schema_version")  # A snapshot starts at its first read.
            snapshots[database.path.relative_to(source.path)] = db
        for relative_path, db in snapshots.items():
            _copy_database(db, output_directory / relative_path)
    if (extracts_path := source.real.extracts_path).exists():
        shutil.copytree(extracts_path, output_directory / extracts_path.name)
    if (key_path := source.path / SECRET_KEY_FILENAME).exists():
        shutil.copy(key_path, output_directory)


def _copy_database(db: Connection, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path)) as copy:
        db.backup(copy)
        if copy.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise UserError(f"{path.name} is corrupt, so no backup was made; keep the last one.")
