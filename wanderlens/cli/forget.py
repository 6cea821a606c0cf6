"""The `forget` command."""

import click

from wanderlens.cli.progress import show_progress
from wanderlens.settings import Settings
from wanderlens.store.data_directory import DataDirectory
lazy from wanderlens.services.forget import forget_photos, purge_forgotten_photos


@click.command()
@click.option("--photo", "ids_or_urls", multiple=True, metavar="ID_OR_URL", help="Repeatable.")
@click.option(
    "--photographer",
    "photographer_names",
    multiple=True,
    metavar="NAME",
    help="A credited name or an id. Repeatable.",
)
@click.pass_obj
def command(
    settings: Settings, ids_or_urls: tuple[str, ...], photographer_names: tuple[str, ...]
) -> None:
    """Delete photos or photographers permanently.

    They are removed from every page and export, and later imports skip them.
    """
    if not ids_or_urls and not photographer_names:
        raise click.UsageError("Specify --photo or --photographer.")
    collection = DataDirectory(settings.data).get_active_collection()
    photo_count = forget_photos(collection, ids_or_urls, photographer_names)
    click.echo(f"Forgot {photo_count:,} {'photo' if photo_count == 1 else 'photos'}.")
    with show_progress() as progress:
        purge_forgotten_photos(collection, progress)
