"""The `places` commands."""

from pathlib import Path
from typing import Any

import click
lazy from tabulate import tabulate

from pipeline.sources.options import ImportOptions
from wanderlens.cli.import_ import encoding_option
from wanderlens.cli.progress import show_progress
from wanderlens.settings import Settings
from wanderlens.store.data_directory import DataDirectory
from wanderlens.store.place_sources import SourceCounts, count_source_content, list_place_sources
lazy from wanderlens.services.import_places import (
    SourceImport,
    import_place_files,
    remove_place_source,
)

BUILD_HINT = "Run `wanderlens build` to update the guide."


@click.group()
def command() -> None:
    """Import, list or remove sources of known places and streets."""


@command.command("import")
@click.argument(
    "paths", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="PATH..."
)
@encoding_option
@click.option("--swap-coordinates", is_flag=True, help="Swap latitude and longitude.")
@click.pass_obj
def import_sources(settings: Settings, /, paths: tuple[Path, ...], **options: Any) -> None:
    """Add places from .osm.pbf, .osm, Overpass JSON, CSV, GeoJSON or GPX files.

    An OpenStreetMap file also brings streets. A table needs the columns name, lat and lon, and may
    have type, description, website and opening_hours. Importing a path again replaces its source;
    a failed import changes nothing.
    """
    collection = DataDirectory(settings.data).real
    with show_progress() as progress:
        results = import_place_files(collection, paths, ImportOptions(**options), progress)
    for result in results:
        click.echo(format_source_import(result))
    if any(result.outcome != "unchanged" for result in results):
        has_photos = collection.has_photos()
        click.echo(
            BUILD_HINT if has_photos else "Places need real photos: run `import` or `fetch`."
        )


@command.command("list")
@click.pass_obj
def list_sources(settings: Settings) -> None:
    """Print the imported sources."""
    collection = DataDirectory(settings.data).real
    collection.apply_migrations()
    with collection.photos.open_read_transaction() as db:
        rows = [
            (source.name, *count_source_content(db, source.name), source.imported_at[:10])
            for source in list_place_sources(db)
        ]
    if rows:
        headers = ["Source", "Places", "Streets", "Shapes", "Imported"]
        click.echo(tabulate(rows, headers, intfmt=","))
    else:
        click.echo("No sources yet; add one with `places import PATH`.", err=True)


@command.command("remove")
@click.argument("source")
@click.pass_obj
def remove_source(settings: Settings, source: str) -> None:
    """Delete a source, by its name in `places list`."""
    counts = remove_place_source(DataDirectory(settings.data).real, source)
    click.echo(f"Removed {source}: {_format_counts(counts)}.\n{BUILD_HINT}")


def format_source_import(result: SourceImport) -> str:
    """Describe `result` in one line, and its skipped records in one line per reason."""
    lines = [
        f"{result.outcome.capitalize()} {result.source.name}: {_format_counts(result.counts)}."
    ]
    lines += (
        f"  skipped, {reason}: {record_count:,}"
        for reason, record_count in sorted(result.skipped_counts.items())
    )
    if result.source.extract_name:
        lines.append("  Cut to the areas that have photos; a copy is kept for later ones.")
    return "\n".join(lines)


def _format_counts(counts: SourceCounts) -> str:
    return "{:,} places, {:,} streets, {:,} shapes".format(*counts)
