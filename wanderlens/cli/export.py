"""The `export` command."""

import sys
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path

import click

from pipeline.core.errors import UserError
from wanderlens.cli.progress import show_progress
from wanderlens.services.export_formats import EXPORT_FORMATS, create_output_file
from wanderlens.services.prerequisites import require_guide, require_photos
from wanderlens.settings import Settings
lazy from wanderlens.services.export import export_guide, export_private_table
lazy from wanderlens.services.fingerprints import is_build_current
lazy from wanderlens.services.survey import export_answers

PRIVATE_EXPORT_FORMATS = dict.fromkeys(["assignments", "topics", "trajectories"], ("csv",))
"""Exports that no public page offers, since two of them identify photographers."""
FORMATS_BY_EXPORT = EXPORT_FORMATS | PRIVATE_EXPORT_FORMATS | {"survey": ("csv",)}
STALE_BUILD_MESSAGE = "The exported build is out of date; run `wanderlens build`."


@click.command()
@click.argument("export_name", type=click.Choice(list(FORMATS_BY_EXPORT)))
@click.option(
    "--format",
    "file_format",
    type=click.Choice(EXPORT_FORMATS["landmarks"], case_sensitive=False),
    help="By default the extension of --output, or else csv. Only landmarks has other formats.",
)
@click.option("--destination", "slug", metavar="SLUG", help="Export only this destination.")
@click.option(
    "--output",
    "-o",
    "output_path",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write to this new file instead of standard output.",
)
@click.pass_obj
def command(
    settings: Settings,
    export_name: str,
    file_format: str | None,
    slug: str | None,
    output_path: Path | None,
) -> None:
    """Export the guide or the survey answers."""
    file_format = file_format or (output_path and output_path.suffix[1:].lower()) or "csv"
    if file_format not in FORMATS_BY_EXPORT[export_name]:
        choices = " or ".join(FORMATS_BY_EXPORT[export_name])
        raise UserError(f"There is no {file_format} export of {export_name}; choose {choices}.")
    if export_name == "survey":
        if slug:
            raise UserError("The survey export does not accept --destination.")
        _write_output(export_answers(require_photos(settings)), output_path)
        return
    with show_progress() as progress:
        collection = require_guide(settings, progress)
    if export_name in PRIVATE_EXPORT_FORMATS:
        _write_output(export_private_table(collection, export_name, slug), output_path)
    else:
        _write_output(export_guide(collection, export_name, file_format, slug), output_path)
    if not is_build_current(collection):
        click.echo(STALE_BUILD_MESSAGE, err=True)


def _write_output(chunks: Iterable[str], path: Path | None) -> None:
    with create_output_file(path) if path else nullcontext(sys.stdout.buffer) as stream:
        stream.writelines(chunk.encode() for chunk in chunks)
