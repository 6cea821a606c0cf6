"""The `evaluate walks` command."""

from pathlib import Path

import click

from wanderlens.cli.evaluate.datasets import add_dataset_options
from wanderlens.cli.evaluate.report import Report, pass_report
from wanderlens.cli.progress import show_progress
from wanderlens.settings import Settings
lazy from pipeline.evaluate.trip_benchmarks import BenchmarkCity, load_benchmark_cities
lazy from pipeline.evaluate.walks import score_walks, summarize_cities
lazy from pipeline.landmarks.trips import extract_trip_stops
lazy from wanderlens.services.evaluation_datasets import (
    load_evaluation_config,
    load_requested_destinations,
)


@click.command()
@add_dataset_options
@pass_report
@click.pass_obj
def command(
    settings: Settings, visits: Path | None, slugs: tuple[str, ...], report: Report
) -> None:
    """Compare planned walks with trips that people took, and with other methods."""
    cities = load_benchmark_cities(visits) if visits else []
    for name, snapshot in load_requested_destinations(settings, visits, slugs):
        stops = extract_trip_stops(snapshot.photos, load_evaluation_config(settings).trip_gap_hours)
        cities.append(BenchmarkCity(name, snapshot.photos, stops, snapshot.landmarks))

    with show_progress() as progress:
        scores_by_city = {city.name: score_walks(city, progress) for city in cities}
    rows = [metrics.build_row() for metrics in summarize_cities(scores_by_city)]
    report.add_table("Planned walks against real trips", rows)
    report.add_note(
        "± gives 95% intervals. Interior F1 leaves out the start and end, which are given."
    )
    if skipped_names := [name for name, scores in scores_by_city.items() if scores.is_empty()]:
        report.add_note(f"No trip of three or more stops in {', '.join(skipped_names)}.")
