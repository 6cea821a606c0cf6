"""The `simulate` command."""

from pathlib import Path
from typing import Any

import click

from wanderlens.cli.progress import show_progress
from wanderlens.settings import Settings
from wanderlens.store.data_directory import DataDirectory
lazy from pipeline.simulation import create_simulation
lazy from pipeline.simulation.output_files import write_simulation_files
lazy from wanderlens.services.simulate import store_simulation


@click.command()
@click.option(
    "--photos", "photo_count", type=click.IntRange(1), help="Number of photos.  [default: 40000]"
)
@click.option(
    "--destinations",
    "destination_count",
    type=click.IntRange(1),
    help="Number of destinations.  [default: the whole catalog]",
)
@click.option("--seed", type=click.IntRange(0), help="The same seed gives the same photos.")
@click.option(
    "--output",
    "output_path",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write this .csv or .parquet file and its ground truth, and store nothing.",
)
@click.pass_obj
def command(settings: Settings, /, output_path: Path | None, **options: Any) -> None:
    """Generate simulated photos of real sights.

    They replace the previous simulation, and never modify or mix with real photos.
    """
    overrides = {name: value for name, value in options.items() if value is not None}
    simulation = create_simulation(**overrides)
    data_directory = DataDirectory(settings.data)
    with show_progress() as progress:
        if output_path:
            paths = write_simulation_files(simulation, output_path, progress)
            report = "\n".join(f"Wrote {path}" for path in paths)
        else:
            is_replacing = data_directory.simulated.has_photos()
            store_simulation(data_directory, simulation, progress)
            suffix = ", replacing the previous simulation" if is_replacing else ""
            next_step = _describe_next_step(data_directory)
            report = f"Simulated {simulation.photo_count:,} photos{suffix}. {next_step}"
    click.echo(report)


def _describe_next_step(data_directory: DataDirectory) -> str:
    if data_directory.get_active_collection().simulated:
        return "Run `wanderlens` to build and see the guide."
    return "Real photos take precedence; to see these, simulate into another directory with --data."
