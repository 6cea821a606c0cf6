import compileall
import os
import platform
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.datasets import Datasets
from benchmarks.timing import ROOT

SUITES = (
    "clustering",
    "builds",
    "scaling",
    "pages",
    "search",
    "load_test",
    "serving",
    "hold",
    "commands",
    "curation",
    "routing",
    "trips",
    "catalog",
    "features",
    "identity",
)


@click.command()
@click.argument("suites", nargs=-1, type=click.Choice(SUITES))
@click.option("--keep", type=click.Path(path_type=Path), help="Cache datasets in this directory.")
@click.option(
    "--scale",
    type=click.FloatRange(0.01),
    default=1,
    help="Multiply the size of simulated and resampled collections by this factor.",
)
def main(suites: tuple[str, ...], keep: Path | None, scale: float) -> None:
    """Print the figures of docs/performance.md. All suites need about 20 GB of disk."""
    os.environ["WANDERLENS_OFFLINE"] = "1"
    for package in ("pipeline", "wanderlens"):  # pip byte-compiled the baselines too.
        compileall.compile_dir(ROOT / package, quiet=1)
    click.echo(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    with TemporaryDirectory() as temporary_directory:
        datasets = Datasets(keep or Path(temporary_directory), scale)
        for suite in suites or SUITES:
            click.echo(f"\n## {suite}\n\n| Work | Ours | Against | Result | Target |")
            click.echo("|---" * 5 + "|")
            for row in import_module(f"benchmarks.{suite}").run(datasets):
                click.echo(f"| {' | '.join(row)} |")


main()
