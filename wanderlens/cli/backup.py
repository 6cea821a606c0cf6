"""The `backup` command."""

from pathlib import Path

import click

from wanderlens.settings import Settings
from wanderlens.store.data_directory import DataDirectory
lazy from wanderlens.store.backup import create_backup


@click.command()
@click.argument("output_directory", metavar="DIRECTORY", type=click.Path(path_type=Path))
@click.pass_obj
def command(settings: Settings, output_directory: Path) -> None:
    """Copy photos, guide, edits, answers and accounts to a new DIRECTORY, even while serving.

    The copy is itself a data directory. To restore it, stop the server, move the data directory
    away, and run `wanderlens --data DIRECTORY backup DATA_DIRECTORY`.
    """
    create_backup(DataDirectory(settings.data), output_directory)
    click.echo(f"Copied {settings.data} to {output_directory}.")
