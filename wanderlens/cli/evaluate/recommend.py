"""The `evaluate recommend` command."""

from pathlib import Path

import click

from wanderlens.cli.evaluate.datasets import add_dataset_options
from wanderlens.cli.evaluate.report import Report, pass_report
from wanderlens.cli.progress import show_progress
from wanderlens.settings import Settings
lazy from wanderlens.services.evaluate_recommendations import (
    EvaluationRequest,
    evaluate_by_photographer,
    evaluate_by_rating,
)

DEFAULT_PROTOCOL_NOTE = """\
Leave-one-out queries in five folds by photographer; hyperparameters are tuned on inner splits.
± gives 95% intervals over photographers. Coverage is the share of landmarks in at least one list.
Gems: the ten most visited landmarks are removed from every method's candidates.
The gems control demotes those ten at 0.5; at 1 it demotes forty, including some targets."""
PAPER_PROTOCOL_NOTE = """\
Ten folds each hold out 20% of the ratings, which count a photographer's days at a landmark.
Precision and MAP count ratings above 1.5, for the photographers who have one held out.
Figures 4 and 5 and Tables II and III use validation ratings. No method is tuned.
± gives 95% intervals over photographers."""
GRID_NOTE = """\
Clusterings are compared on a grid: visits to cells are held out, and a landmark stands for the
cell of its pin. Figures on the grid are comparable only with each other."""


@click.command()
@add_dataset_options
@click.option(
    "-k", "cutoff", type=click.IntRange(1, 30), default=10, help="The list length; default 10."
)
@click.option(
    "--plots",
    "plot_directory",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write SVG plots of the paper's sweeps over K, neighbours, β and γ to this directory.",
)
@click.option(
    "--workers",
    "worker_count",
    type=click.IntRange(1),
    help="The number of processes; default one per core, up to three.",
)
@click.option(
    "--protocol",
    type=click.Choice(["default", "paper"]),
    default="default",
    help="Hold out photographers, or 20% of the ratings as Chen et al. do.",
)
@pass_report
@click.pass_obj
def command(
    settings: Settings,
    visits: Path | None,
    slugs: tuple[str, ...],
    cutoff: int,
    plot_directory: Path | None,
    worker_count: int | None,
    protocol: str,
    report: Report,
) -> None:
    """Compare recommendations with the paper's method and with baselines."""
    request = EvaluationRequest(visits, slugs, cutoff, plot_directory, worker_count)
    evaluate = evaluate_by_rating if protocol == "paper" else evaluate_by_photographer
    with show_progress() as report_progress:
        evaluation = evaluate(settings, request, report_progress)
    for table in evaluation.tables:
        report.add_table(*table)
    protocol_note = PAPER_PROTOCOL_NOTE if protocol == "paper" else DEFAULT_PROTOCOL_NOTE
    for note in protocol_note, GRID_NOTE, *evaluation.notes:
        report.add_note(note)
