"""The tables of `evaluate recommend`. A figure for several datasets is their macro-average."""

from collections.abc import Iterator, Sequence

import numpy as np

from pipeline.core.arrays import FloatArray
from pipeline.evaluate.recommend.experiments import Comparison
from pipeline.evaluate.recommend.metrics import METRICS, compute_ndcg, estimate_mean, estimate_ratio
from pipeline.evaluate.recommend.model_registry import (
    DEFAULT_MODEL,
    HALF_NOVELTY_MODEL,
    PAPER_MODEL,
    POPULARITY_MODEL,
    RERANKED_PAPER_MODEL,
    TUNED_PAPER_MODEL,
)
from pipeline.evaluate.tables import Cell, Measurement, Row, Table

LONG_TAIL_MODEL_PAIRS = [
    (DEFAULT_MODEL, POPULARITY_MODEL),
    (HALF_NOVELTY_MODEL, POPULARITY_MODEL),
    (HALF_NOVELTY_MODEL, RERANKED_PAPER_MODEL),
]


def generate_report_tables(comparisons: Sequence[Comparison], cutoff: int) -> Iterator[Table]:
    """Yield the tables for `comparisons`, with metrics at `cutoff`."""
    for comparison in comparisons:
        yield build_comparison_table(comparison, cutoff, "landmarks")
    groups = [(comparison.dataset_name, [comparison]) for comparison in comparisons]
    if len(comparisons) > 1:
        groups.append(("Mean", list(comparisons)))
        title = f"Mean of {len(comparisons)} destinations"
        yield Table(title, _build_metric_rows(comparisons, cutoff))
    yield Table(
        f"nDCG@{cutoff} of {DEFAULT_MODEL}, as a ratio",
        [_build_ratio_row(label, group, cutoff) for label, group in groups],
    )
    yield Table(
        f"nDCG@{cutoff} on hidden gems, as a ratio",
        [_build_long_tail_ratio_row(label, group, cutoff) for label, group in groups],
    )


def build_comparison_table(comparison: Comparison, cutoff: int, item_noun: str) -> Table:
    """Tabulate each model's metrics at `cutoff`. `item_noun` says what the models rank."""
    photographers = next(iter(comparison.predictions.values()))["all"].photographer_indices
    title = (
        f"{comparison.dataset_name}: {comparison.landmark_count} {item_noun}, "
        f"{len(set(photographers))} photographers, {len(photographers)} queries"
    )
    return Table(title, _build_metric_rows([comparison], cutoff))


def _build_metric_rows(comparisons: Sequence[Comparison], cutoff: int) -> list[Row]:
    headings = [*(f"{label}@{cutoff}" for label in METRICS), "Coverage", f"Gems nDCG@{cutoff}"]
    rows: list[Row] = []
    for model_name in comparisons[0].model_names:
        cells: Sequence[Cell] = [None] * len(headings)
        if _is_applicable(comparisons, model_name):
            cells = _measure_model(comparisons, model_name, cutoff)
        rows.append({"Method": model_name, **dict(zip(headings, cells, strict=True))})
    return rows


def _measure_model(
    comparisons: Sequence[Comparison], model_name: str, cutoff: int
) -> list[Measurement]:
    """Return each of `METRICS`, the coverage, and the nDCG on the long tail."""
    per_dataset = [comparison.predictions[model_name]["all"] for comparison in comparisons]
    estimates = [
        estimate_mean([predictions.compute_metric(metric, cutoff) for predictions in per_dataset])
        for metric in METRICS.values()
    ]
    coverages = [
        len(np.setdiff1d(predictions.rankings[:, :cutoff], -1)) / comparison.landmark_count
        for predictions, comparison in zip(per_dataset, comparisons, strict=True)
    ]
    samples = _compute_long_tail_ndcg(comparisons, model_name, cutoff)
    return [
        *(Measurement(*estimate) for estimate in estimates),
        Measurement(float(np.mean(coverages)), format_spec=".0%"),
        Measurement(*estimate_mean(samples)) if samples else Measurement(np.nan),
    ]


def _build_ratio_row(label: str, comparisons: Sequence[Comparison], cutoff: int) -> Row:
    """Compare the default model with baselines. The best is chosen per dataset on test data."""
    ndcg_per_dataset = [
        {
            model_name: predictions["all"].compute_metric(compute_ndcg, cutoff)
            for model_name, predictions in comparison.predictions.items()
        }
        for comparison in comparisons
    ]
    best_names = [_find_best_baseline(ndcg) for ndcg in ndcg_per_dataset]
    baselines_by_heading = {"To the best baseline": best_names} | {
        f"To {name.lower()}": [name] * len(comparisons)
        for name in (PAPER_MODEL, TUNED_PAPER_MODEL, POPULARITY_MODEL)
    }
    best_label = best_names[0] if len(best_names) == 1 else "per destination"
    row: dict[str, Cell] = {"Destination": label, "Best baseline": best_label}
    numerators = [ndcg[DEFAULT_MODEL] for ndcg in ndcg_per_dataset]
    for heading, names in baselines_by_heading.items():
        pairs = zip(ndcg_per_dataset, names, strict=True)
        denominators = [ndcg[name] for ndcg, name in pairs if name in ndcg]
        is_complete = len(denominators) == len(numerators)
        row[heading] = (
            Measurement(*estimate_ratio(numerators, denominators)) if is_complete else None
        )
    return row


def _find_best_baseline(ndcg_by_model: dict[str, FloatArray]) -> str:
    baseline_names = [name for name in ndcg_by_model if not name.startswith(DEFAULT_MODEL)]
    return max(baseline_names, key=lambda name: ndcg_by_model[name].mean())


def _build_long_tail_ratio_row(label: str, comparisons: Sequence[Comparison], cutoff: int) -> Row:
    row: dict[str, Cell] = {"Destination": label}
    for model_name, baseline_name in LONG_TAIL_MODEL_PAIRS:
        ratio = None
        if _is_applicable(comparisons, baseline_name):
            numerators = _compute_long_tail_ndcg(comparisons, model_name, cutoff)
            denominators = _compute_long_tail_ndcg(comparisons, baseline_name, cutoff)
            estimate = estimate_ratio(numerators, denominators) if numerators else (np.nan, np.nan)
            ratio = Measurement(*estimate)
        row[f"{model_name} to {baseline_name.lower()}"] = ratio
    return row


def _compute_long_tail_ndcg(
    comparisons: Sequence[Comparison], model_name: str, cutoff: int
) -> list[FloatArray]:
    """Return the nDCG per photographer for each dataset that has long-tail queries."""
    samples = [
        comparison.predictions[model_name]["long_tail"].compute_metric(compute_ndcg, cutoff)
        for comparison in comparisons
    ]
    return [sample for sample in samples if len(sample)]


def _is_applicable(comparisons: Sequence[Comparison], model_name: str) -> bool:
    return all(model_name in comparison.predictions for comparison in comparisons)
