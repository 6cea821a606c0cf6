"""The `serve` command."""

from dataclasses import replace
from functools import partial

import click

from wanderlens.cli.progress import show_progress
from wanderlens.services.prerequisites import upgrade_collection
from wanderlens.settings import Settings
from wanderlens.store.data_directory import DataDirectory, load_secret_key
lazy from wanderlens.views.production_server import open_listener, run_server


@click.command()
@click.option("--host", help="The address to bind to; loopback by default.")
@click.option("--port", type=click.IntRange(0, 65535), help="The port; 0 selects a free one.")
@click.option(
    "--workers",
    "worker_count",
    type=click.IntRange(min=1),
    help="The number of server processes; by default one per core, up to 4.",
)
@click.pass_obj
def command(
    settings: Settings, host: str | None, port: int | None, worker_count: int | None
) -> None:
    """Serve the site."""
    _prepare_data_directory(settings)
    host = host or settings.host
    with open_listener(host, settings.port if port is None else port) as listener:
        message = f"Wanderlens is at http://{host}:{listener.getsockname()[1]}/ (Ctrl+C stops it)"
        settings = replace(settings, server_workers=worker_count or settings.server_workers)
        run_server(settings, listener, on_ready=partial(click.echo, message))


def _prepare_data_directory(settings: Settings) -> None:
    """Do what each worker otherwise would, with progress and with one message for an error."""
    data_directory = DataDirectory(settings.data)
    data_directory.real.apply_migrations()
    with show_progress() as progress:
        upgrade_collection(data_directory.get_active_collection(), settings.build_changes, progress)
    load_secret_key(data_directory)
