"""Plots of the hyperparameter sweeps of Chen et al. (2014): Fig. 4, 5, 8, 9, Tables II and III."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
lazy from matplotlib import rc_context
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

from pipeline.core.arrays import FloatArray
from pipeline.core.errors import UserError
from pipeline.evaluate.recommend.config import MAX_CUTOFF, ProtocolConfig
from pipeline.evaluate.recommend.experiments import Comparison, predict_rankings
from pipeline.evaluate.recommend.metrics import compute_precision, compute_recall
from pipeline.evaluate.recommend.model_registry import (
    DEFAULT_MODEL,
    FULL_NOVELTY_MODEL,
    HALF_NOVELTY_MODEL,
    PAPER_MODEL,
    Hyperparameters,
    ModelSpec,
    create_gamma_grid,
    create_grid,
)
from pipeline.evaluate.recommend.models import fit_user_knn
from pipeline.evaluate.recommend.splits import EvaluationDataset, Split, generate_nested_splits

SWEPT_WEIGHTS = [step / 10 for step in range(11)]
SWEPT_NEIGHBOR_COUNTS = [10, 20, 30, 40, 50, 60, 100, 200, 500]
SWEPT_CUTOFFS = [1, 3, *range(5, MAX_CUTOFF + 1, 5)]
PLOTTED_METRICS = {"Precision": compute_precision, "Recall": compute_recall}
PAPER_SPEC = ModelSpec(PAPER_MODEL, fit_user_knn)
COLOR_CYCLE_LENGTH = 10


def prepare_plot_directory(output_directory: Path) -> None:
    """Create `output_directory`; raise `UserError` now if plotting would fail after the run."""
    if find_spec("matplotlib") is None:
        raise UserError("--plots requires matplotlib; run `pip install matplotlib`.")
    try:
        output_directory.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=output_directory).close()
    except OSError as error:
        raise UserError(
            f"Cannot write to {output_directory} ({error.strerror}); change --plots."
        ) from None


def plot_sweeps(
    dataset: EvaluationDataset,
    comparison: Comparison,
    output_directory: Path,
    config: ProtocolConfig = ProtocolConfig(),
) -> None:
    """Write `<dataset.name>.svg` to `output_directory`.

    The cutoff is swept on the test predictions in `comparison`. As in the paper, the
    hyperparameters are swept on validation data: the inner splits of the first fold.
    """
    first_fold = next(generate_nested_splits(dataset, config))
    splits = first_fold.inner or [first_fold.outer]
    gamma_grid = create_gamma_grid(SWEPT_WEIGHTS)
    by_neighbors = _evaluate_grid(splits, create_grid(neighbor_count=SWEPT_NEIGHBOR_COUNTS), config)
    by_beta = _evaluate_grid(splits, create_grid(beta1=SWEPT_WEIGHTS), config)
    by_gamma = _evaluate_grid(splits, gamma_grid, config)
    gamma1, gamma2 = ([option[name] for option in gamma_grid] for name in ("gamma1", "gamma2"))

    with open_figure(dataset.name, output_directory / f"{dataset.name}.svg") as figure:
        axes_grid = figure.subplots(2, 4)
        for index, metric_name in enumerate(PLOTTED_METRICS):
            cutoff_axes, neighbor_axes, beta_axes, gamma_axes = axes_grid[index]
            title = f"{metric_name}@{config.tuning_cutoff} of the paper's method"
            _plot_cutoff_sweep(cutoff_axes, comparison, metric_name)
            neighbor_axes.plot(list(map(str, SWEPT_NEIGHBOR_COUNTS)), by_neighbors[:, index], "o-")
            neighbor_axes.set(xlabel="Neighbours", title=title)
            beta_axes.plot(SWEPT_WEIGHTS, by_beta[:, index], "o-")
            beta_axes.set(xlabel="β₁ (topics; the rest is sub-topics)", title=title)
            markers = gamma_axes.scatter(gamma1, gamma2, c=by_gamma[:, index], marker="s", s=250)
            figure.colorbar(markers)
            gamma_axes.set(xlabel="γ₁ (overviews)", ylabel="γ₂ (trajectories)", title=title)
        figure.legend(*cutoff_axes.get_legend_handles_labels(), loc="outside lower center", ncols=7)


@contextmanager
def open_figure(title: str, path: Path) -> Iterator[Figure]:
    """Yield an empty figure with `title`, and afterwards write it to `path` as reproducible SVG."""
    style = {"svg.fonttype": "none", "svg.hashsalt": "", "text.parse_math": False, "font.size": 9}
    with rc_context(style):  # type: ignore[arg-type]
        figure = Figure(figsize=(15, 7.5), layout="constrained")
        figure.suptitle(title, fontsize="x-large")
        yield figure
        figure.savefig(path, metadata={"Date": None})


def _evaluate_grid(
    splits: Sequence[Split], grid: Sequence[Hyperparameters], config: ProtocolConfig
) -> FloatArray:
    """Evaluate the paper's method; return a matrix of `grid` options by `PLOTTED_METRICS`."""
    rows = []
    for hyperparameters in grid:
        predictions = predict_rankings(PAPER_SPEC, splits, hyperparameters, "all", config)
        rows.append(
            [
                predictions.compute_metric(metric, config.tuning_cutoff).mean()
                for metric in PLOTTED_METRICS.values()
            ]
        )
    return np.array(rows)


def _plot_cutoff_sweep(axes: Axes, comparison: Comparison, metric_name: str) -> None:
    metric = PLOTTED_METRICS[metric_name]
    omitted_names = HALF_NOVELTY_MODEL, FULL_NOVELTY_MODEL
    model_names = [name for name in comparison.predictions if name not in omitted_names]
    for index, name in enumerate(model_names):
        predictions = comparison.predictions[name]["all"]
        axes.plot(
            SWEPT_CUTOFFS,
            [predictions.compute_metric(metric, cutoff).mean() for cutoff in SWEPT_CUTOFFS],
            linestyle="-" if index < COLOR_CYCLE_LENGTH else "--",
            linewidth=2.5 if name == DEFAULT_MODEL else 1,
            label=name,
        )
    axes.set(xlabel="K", title=f"{metric_name}@K")
