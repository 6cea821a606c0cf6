"""The `status` command."""

import click

from wanderlens.services.prerequisites import NO_PHOTOS_MESSAGE
from wanderlens.settings import Settings
from wanderlens.store.build_status import count_contents
from wanderlens.store.data_directory import Collection, DataDirectory
lazy from wanderlens.services.fingerprints import is_build_current


@click.command()
@click.pass_obj
def command(settings: Settings) -> None:
    """Print the contents of the data directory, and whether the guide is current."""
    data_directory = DataDirectory(settings.data)
    click.echo(f"Data directory: {data_directory.path}")
    active_collection = data_directory.get_active_collection()
    if not active_collection.has_photos():
        click.echo(NO_PHOTOS_MESSAGE)
    for collection in data_directory.real, data_directory.simulated:
        if collection.has_photos():
            _print_status(collection, settings, is_active=collection == active_collection)


def _print_status(collection: Collection, settings: Settings, is_active: bool) -> None:
    collection.apply_migrations()
    name = "Simulated" if collection.simulated else "Real"
    click.echo(f"\n{name} collection ({'in use' if is_active else 'not in use'})")
    for label, row_count in count_contents(collection).items():
        click.echo(f"  {row_count:>11,} {label}")
    if is_build_current(collection, settings.build_changes):
        click.echo("  The build is current.")
    elif is_active:
        click.echo("  The build is out of date; run `wanderlens build`.")
