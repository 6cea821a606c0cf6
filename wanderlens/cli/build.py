"""The `build` command."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from pipeline.build_settings import BuildSettings
from pipeline.core.deferred_imports import defer_unused_numpy_modules
from pipeline.presets import PRESETS
from wanderlens.cli.progress import show_progress
from wanderlens.services.prerequisites import require_photos
from wanderlens.settings import Settings
from wanderlens.store.build_settings import read_build_settings
lazy from pipeline.catalog.readers.destination_lists import read_destination_list
lazy from wanderlens.services.build import build_collection
lazy from wanderlens.store.artifacts import read_destination_table
lazy from wanderlens.store.edit_placements import count_withheld_edits


@click.command()
@click.option(
    "--workers",
    "worker_count",
    type=click.IntRange(1),
    help="The number of processes; by default chosen from the workload.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Build on this Dask cluster.")
@click.option("--all", "rebuild_all", is_flag=True, help="Also rebuild unchanged destinations.")
@click.option(
    "--preset",
    type=click.Choice(list(PRESETS)),
    help="Our defaults, or the papers as printed. Resets σ, ξ and the sample sizes.",
)
@click.option(
    "--destinations",
    "list_path",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A CSV file of name, lat, lon and radius_km, to use instead of detecting destinations.",
)
@click.option("--detect-destinations", is_flag=True, help="Discard a stored --destinations list.")
@click.option("--sigma", type=float, help="σ in metres; 0 selects it by entropy.")
@click.option("--sigma-degrees", type=float, help="σ in degrees; the paper has 0.036.")
@click.option(
    "--sigma-sample-share",
    type=float,
    help="The share of the photos on which the paper preset selects σ; default 0.1.",
)
@click.option("--xi", type=float, help="The noise threshold ξ, as a mass at one point.")
@click.option(
    "--sample-size", type=int, help="Photos per destination in systems B to D; default 3000."
)
@click.pass_obj
def command(
    settings: Settings,
    /,
    worker_count: int | None,
    scheduler: str | None,
    rebuild_all: bool,
    list_path: Path | None,
    detect_destinations: bool,
    **setting_options: Any,
) -> None:
    """Build the guide from the stored photos.

    --preset and the options after it are stored for later builds.
    """
    if list_path and detect_destinations:
        raise click.UsageError("--destinations and --detect-destinations exclude each other.")
    changes = {name: value for name, value in setting_options.items() if value is not None}
    if list_path or detect_destinations:
        changes["destinations"] = read_destination_list(list_path) if list_path else []
    collection = require_photos(settings)
    defer_unused_numpy_modules()
    with show_progress() as progress:
        result = build_collection(
            collection,
            settings.build_changes | changes,
            progress,
            worker_count=worker_count,
            scheduler=scheduler,
            rebuild_all=rebuild_all,
        )
    click.echo(
        f"The {'simulated guide' if collection.simulated else 'guide'} is current: "
        f"{result.rebuilt_count} of {result.destination_count} destinations rebuilt."
    )
    with collection.people.open_read_transaction() as db:
        build_settings = read_build_settings(db)
    if description := _describe_changed_settings(build_settings):
        click.echo(f"Stored settings: {description}.")
    with collection.guide.open_read_transaction() as db:
        if build_settings.destinations:
            centres = set(read_destination_table(db).select("lat", "lon").rows())
            rows = build_settings.destinations
            if names := [name for name, lat, lon, _ in rows if (lat, lon) not in centres]:
                click.echo(f"Listed, but with too few photos: {'; '.join(names)}.", err=True)
        if withheld_count := count_withheld_edits(db):
            message = f"Edits withheld because their landmarks changed: {withheld_count}."
            click.echo(f"{message} Move or undo them at /curate.", err=True)
    if not result.destination_count:
        click.echo("A destination needs photos by at least three photographers; import more.")


def _describe_changed_settings(settings: BuildSettings) -> str:
    """List the fields of `settings` that differ from their defaults."""
    values = vars(settings) | {"destinations": len(settings.destinations) or ()}
    changed_names = [each.name for each in fields(settings) if values[each.name] != each.default]
    return ", ".join(f"{name} {values[name]}" for name in changed_names)
