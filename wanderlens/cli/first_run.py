"""`wanderlens` without a command: obtain photos, build and serve, as far as needed."""

from functools import partial

import click

from wanderlens.cli import build, serve
from wanderlens.cli.progress import show_progress
from wanderlens.services.first_run import ensure_photos
from wanderlens.services.prerequisites import require_photos
from wanderlens.settings import Settings
lazy from wanderlens.services.fingerprints import is_build_current


def run_default_command(context: click.Context, settings: Settings) -> None:
    """Add photos if there are none, build if the guide is stale, and serve."""
    with show_progress() as progress:
        ensure_photos(settings, progress, notify=partial(click.echo, err=True))
    if not is_build_current(require_photos(settings), settings.build_changes):
        context.invoke(build.command)
    context.invoke(serve.command)
