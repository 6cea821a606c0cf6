"""The `sample` command."""

from functools import partial

import click

from wanderlens.cli.progress import show_progress
from wanderlens.services.first_run import import_samples
from wanderlens.settings import Settings


@click.command()
@click.pass_obj
def command(settings: Settings) -> None:
    """Download 80,000 real photos: Dresden, Acadia and 236 monuments."""
    with show_progress() as progress:
        added_count = import_samples(settings, progress, notify=partial(click.echo, err=True))
    if added_count:
        click.echo(f"Added {added_count:,} photos. Run `wanderlens` to build and see the guide.")
    else:
        click.echo("The samples are already imported; nothing was added.")
