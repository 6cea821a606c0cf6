"""Tuning and testing of models on nested splits."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple, Self, cast

import numpy as np

from pipeline.core.arrays import FloatArray, IntArray
from pipeline.core.parallel import run_jobs
from pipeline.core.progress import ProgressCallback, ignore_progress
from pipeline.core.sparse import DenseArray
from pipeline.evaluate.recommend.config import ProtocolConfig
from pipeline.evaluate.recommend.metrics import (
    Metric,
    average_per_photographer,
    compute_ndcg,
    find_target_positions,
)
from pipeline.evaluate.recommend.model_registry import (
    Hyperparameters,
    ModelSpec,
    find_missing_input,
)
from pipeline.evaluate.recommend.models import rank_landmarks
from pipeline.evaluate.recommend.splits import (
    EvaluationDataset,
    NestedSplit,
    Split,
    generate_nested_splits,
)
from pipeline.recommend.interactions import find_most_visited

type Task = Literal["all", "long_tail"]
"""In the long-tail task, the most visited landmarks are neither candidates nor targets."""

TASKS: tuple[Task, ...] = ("all", "long_tail")


class Predictions(NamedTuple):
    """A model's output, with one element or row per query."""

    photographer_indices: IntArray
    targets: IntArray
    rankings: IntArray
    """Landmark ranks, best first, padded with -1 where there are too few candidates."""

    @classmethod
    def concatenate_parts(cls, parts: Sequence[Predictions]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def compute_metric(self, metric: Metric, cutoff: int) -> FloatArray:
        """Return each photographer's mean of `metric` at `cutoff`."""
        values = metric(find_target_positions(self.targets, self.rankings), cutoff)
        return average_per_photographer(self.photographer_indices, values)


type TaskPredictions = dict[Task, Predictions]


@dataclass(frozen=True)
class Comparison:
    """The test predictions of all models on one dataset."""

    dataset_name: str
    landmark_count: int
    predictions: dict[str, TaskPredictions]
    """By model name; empty if no photographer visited enough landmarks for a query."""
    model_names: list[str]
    """In report order. Those that are not applicable to the dataset have no `predictions`."""


def compare_models(
    dataset: EvaluationDataset,
    specs: Sequence[ModelSpec],
    worker_count: int = 1,
    report_progress: ProgressCallback = ignore_progress,
    config: ProtocolConfig = ProtocolConfig(),
) -> Comparison:
    """Tune and test `specs` on each fold of `dataset`, in `worker_count` processes."""
    label = f"Recommending in {dataset.name}"
    report_progress(label, 0, config.fold_count)
    model_names = [spec.name for spec in specs]
    specs = [spec for spec in specs if not find_missing_input(dataset.interactions, spec.inputs)]
    evaluate_fold = partial(_evaluate_fold, specs, config)
    folds = []
    for fold in run_jobs(
        evaluate_fold, generate_nested_splits(dataset, config), worker_count, None
    ):
        folds.append(fold)
        report_progress(label, len(folds), config.fold_count)
    predictions = {
        spec.name: {
            task: Predictions.concatenate_parts([fold[spec.name][task] for fold in folds])
            for task in TASKS
        }
        for spec in specs
        if folds
    }
    return Comparison(dataset.name, dataset.interactions.landmark_count, predictions, model_names)


def tune_hyperparameters(
    spec: ModelSpec,
    splits: Sequence[Split],
    initial: Hyperparameters,
    task: Task,
    config: ProtocolConfig,
) -> Hyperparameters:
    """Search the grids of `spec`, starting from `initial`, for the best nDCG on `splits`."""

    def compute_objective(hyperparameters: Hyperparameters) -> float:
        predictions = predict_rankings(spec, splits, hyperparameters, task, config)
        return float(predictions.compute_metric(compute_ndcg, config.tuning_cutoff).sum())

    best = initial
    for grid in spec.grids if splits else ():
        best = max(({**best, **option} for option in grid), key=compute_objective)
    return best


def predict_rankings(
    spec: ModelSpec,
    splits: Sequence[Split],
    hyperparameters: Hyperparameters,
    task: Task,
    config: ProtocolConfig,
) -> Predictions:
    """Fit `spec` with `hyperparameters` on each of `splits` and rank its queries for `task`."""
    key = spec, config, *sorted(hyperparameters.items())
    for split in splits:
        if key not in split.result_cache:
            model = spec.fit_model(split.train, split.features, **hyperparameters)
            scores = model.score_queries(split.queries)
            split.result_cache[key] = {
                "all": _rank_landmarks(split, scores, head_count=0),
                "long_tail": _rank_landmarks(split, scores, config.head_count),
            }
    return Predictions.concatenate_parts(
        [cast(Predictions, split.result_cache[key][task]) for split in splits]
    )


def _evaluate_fold(
    specs: Sequence[ModelSpec], config: ProtocolConfig, split: NestedSplit
) -> dict[str, TaskPredictions]:
    """Tune each of `specs` per task on the inner splits and test it on the outer split."""
    predictions: dict[str, TaskPredictions] = {spec.name: {} for spec in specs}
    for task in TASKS:
        tuned: dict[str | None, Hyperparameters] = {}
        for spec in specs:
            initial = tuned.get(spec.base_model_name, {})
            if task == "long_tail":
                initial = {**initial, **spec.long_tail_hyperparameters}
            best = tuned[spec.name] = tune_hyperparameters(spec, split.inner, initial, task, config)
            predictions[spec.name][task] = predict_rankings(spec, [split.outer], best, task, config)
    return predictions


def _rank_landmarks(split: Split, scores: DenseArray, head_count: int) -> Predictions:
    """Rank by `scores`, excluding likes and the `head_count` most visited landmarks."""
    holdouts, counts = split.holdouts, split.train.photographer_counts
    head = find_most_visited(counts, head_count)
    is_kept = ~np.isin(holdouts.targets, head)
    is_excluded = holdouts.liked.toarray()[is_kept] > 0
    is_excluded[:, head] = True
    rankings = rank_landmarks(scores[is_kept], is_excluded, counts)
    return Predictions(holdouts.photographer_indices[is_kept], holdouts.targets[is_kept], rankings)
