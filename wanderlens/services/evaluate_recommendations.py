"""Evaluation of the recommenders on trip benchmarks and built destinations."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pipeline.config import BuildConfig
from pipeline.core.errors import UserError
from pipeline.core.progress import ProgressCallback
from pipeline.evaluate.recommend import baselines, model_registry, sweeps
from pipeline.evaluate.recommend.clusterings import (
    GridClustering,
    cluster_on_shared_grid,
    compare_clusterings,
)
from pipeline.evaluate.recommend.datasets import (
    prepare_benchmark_dataset,
    prepare_destination_dataset,
)
from pipeline.evaluate.recommend.experiments import compare_models
from pipeline.evaluate.recommend.paper_experiments import run_paper_experiments
from pipeline.evaluate.recommend.paper_report import generate_paper_tables, plot_paper_figures
from pipeline.evaluate.recommend.report import build_comparison_table, generate_report_tables
from pipeline.evaluate.recommend.splits import EvaluationDataset
from pipeline.evaluate.tables import Table
from pipeline.evaluate.trip_benchmarks import load_benchmark_cities
from pipeline.presets import PAPER_CONFIG
from pipeline.recommend.holdout import MIN_HISTORY_LENGTH
from wanderlens.services.evaluation_datasets import (
    load_evaluation_config,
    load_requested_destinations,
)
from wanderlens.settings import Settings

MAX_DEFAULT_WORKERS = 3  # Each process can use 1.5 GB of memory.


@dataclass(frozen=True)
class EvaluationRequest:
    """The arguments of `evaluate recommend`."""

    benchmark_directory: Path | None
    slugs: tuple[str, ...]
    cutoff: int
    plot_directory: Path | None
    worker_count: int | None
    """None selects one process per core, up to `MAX_DEFAULT_WORKERS`."""


@dataclass(frozen=True)
class RecommenderEvaluation:
    tables: list[Table] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Sentences on what was left out, and why."""


def evaluate_by_photographer(
    settings: Settings, request: EvaluationRequest, report_progress: ProgressCallback
) -> RecommenderEvaluation:
    """Compare all models by leave-one-out queries of photographers outside the training data.

    Raise `UserError` if no dataset has a query.
    """
    config, worker_count = load_evaluation_config(settings), _choose_worker_count(request)
    specs = model_registry.list_model_specs(config.recommend)
    comparisons, grid_tables, notes, skipped_names = [], [], [], []
    for dataset, clusterings in _load_datasets(settings, request, config, report_progress):
        comparison = compare_models(dataset, specs, worker_count, report_progress)
        if not comparison.predictions:
            skipped_names.append(dataset.name)
            continue
        comparisons.append(comparison)
        notes += _describe_missing_inputs(dataset, has_clusterings=bool(clusterings))
        if clusterings:
            on_grid = compare_clusterings(dataset, clusterings, worker_count, report_progress)
            if on_grid.predictions:
                grid_tables.append(build_comparison_table(on_grid, request.cutoff, "cells"))
        if request.plot_directory:
            report_progress(f"Plotting {dataset.name}", 0, None)
            sweeps.plot_sweeps(dataset, comparison, request.plot_directory)
    reason = f"No photographer visited {MIN_HISTORY_LENGTH} landmarks"
    notes += _describe_skipped_datasets(reason, skipped_names, is_fatal=not comparisons)
    if not baselines.is_implicit_installed():
        notes.append("ALS is omitted; run `pip install implicit` to include it.")
    tables = [*generate_report_tables(comparisons, request.cutoff), *grid_tables]
    return RecommenderEvaluation(tables, notes)


def evaluate_by_rating(
    settings: Settings, request: EvaluationRequest, report_progress: ProgressCallback
) -> RecommenderEvaluation:
    """Repeat the experiments of Chen et al. (2014). Raise `UserError` if no dataset has a query."""
    config, worker_count = load_evaluation_config(settings), _choose_worker_count(request)
    evaluation, skipped_names = RecommenderEvaluation(), []
    for dataset, clusterings in _load_datasets(settings, request, config, report_progress):
        results = run_paper_experiments(
            dataset, clusterings, config.recommend, worker_count, report_progress
        )
        if not results.methods:
            skipped_names.append(dataset.name)
            continue
        tables = list(generate_paper_tables(dataset, results, request.cutoff))
        evaluation.tables.extend(tables)
        evaluation.notes.extend(_describe_missing_inputs(dataset, bool(clusterings)))
        if request.plot_directory:
            plot_paper_figures(dataset.name, tables, request.plot_directory)
    reason = "No photographer has both a training rating and a test rating"
    evaluation.notes.extend(
        _describe_skipped_datasets(reason, skipped_names, is_fatal=not evaluation.tables)
    )
    if config.recommend.user_knn != PAPER_CONFIG.recommend.user_knn:
        evaluation.notes.append(
            "The guide has the default preset; `build --preset paper` gives the method as printed."
        )
    return evaluation


def _choose_worker_count(request: EvaluationRequest) -> int:
    return request.worker_count or min(os.process_cpu_count() or 1, MAX_DEFAULT_WORKERS)


def _load_datasets(
    settings: Settings,
    request: EvaluationRequest,
    config: BuildConfig,
    report_progress: ProgressCallback,
) -> Iterator[tuple[EvaluationDataset, dict[str, GridClustering]]]:
    """Yield each dataset with its clusterings. A benchmark has none, as it has no coordinates."""
    if request.plot_directory:
        sweeps.prepare_plot_directory(request.plot_directory)
    report_progress("Preparing the destinations", 0, None)
    directory = request.benchmark_directory
    # An unknown slug fails here, before the first evaluation.
    snapshots = list(load_requested_destinations(settings, directory, request.slugs))
    for city in load_benchmark_cities(directory) if directory else []:
        yield prepare_benchmark_dataset(city, config), {}
    for name, snapshot in snapshots:
        destination, photos, landmarks = snapshot.destination, snapshot.photos, snapshot.landmarks
        yield (
            prepare_destination_dataset(name, destination, photos, landmarks, config),
            cluster_on_shared_grid(destination, photos, config),
        )


def _describe_missing_inputs(dataset: EvaluationDataset, has_clusterings: bool) -> list[str]:
    consequences = {
        "tags": "no topics, so overview similarity is not applicable and drops out of the fusion",
        "times": "no timed trips, so trajectories are not applicable and drop out of the fusion",
    }
    notes = [
        f"{dataset.name} has {consequence}."
        for name, consequence in consequences.items()
        if model_registry.find_missing_input(dataset.interactions, [name])
    ]
    if not has_clusterings:
        notes.append(f"{dataset.name} has no photo coordinates, so mean shift is not applicable.")
    return notes


def _describe_skipped_datasets(reason: str, names: list[str], is_fatal: bool) -> list[str]:
    sentence = f"{reason} in {', '.join(sorted(names))}."
    if is_fatal:
        raise UserError(f"{sentence} Choose a larger destination.")
    return [sentence] if names else []
