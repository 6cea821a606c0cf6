"""Tables II to IV and Figures 4 to 11 of Chen et al. (2014), as tables and as a plot."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from pipeline.evaluate.recommend import paper_experiments
from pipeline.evaluate.recommend.config import MAX_CUTOFF
from pipeline.evaluate.recommend.metrics import estimate_mean, estimate_ratio
from pipeline.evaluate.recommend.model_registry import find_missing_input
from pipeline.evaluate.recommend.paper_experiments import (
    FUSION_METHOD,
    GRID_METHODS,
    INPUTS_BY_METHOD,
    RERANKED_METHOD,
    PaperResults,
    SweepPoint,
)
from pipeline.evaluate.recommend.rating_splits import MetricName, RankedRatings
from pipeline.evaluate.recommend.splits import EvaluationDataset
from pipeline.evaluate.recommend.sweeps import open_figure
from pipeline.evaluate.tables import Cell, Measurement, Row, Table

CUTOFFS = range(5, MAX_CUTOFF + 1, 5)
EXAMPLE_LENGTH = 5
SWEPT_METRICS: tuple[MetricName, ...] = ("Precision", "Recall")
COMPARED_METHODS = [name for name in INPUTS_BY_METHOD if name != RERANKED_METHOD]


def generate_paper_tables(
    dataset: EvaluationDataset, results: PaperResults, cutoff: int
) -> Iterator[Table]:
    """Yield the tables of `results` in the paper's order. The sweeps are scored at `cutoff`."""

    def measure_sweep(point: SweepPoint, metric: MetricName, *inputs: str) -> Cell:
        if any(find_missing_input(dataset.interactions, [name]) for name in inputs):
            return None
        cell = _measure_metric(results.sweeps.get(point), metric, cutoff)
        return cell and Measurement(cell.value) if FUSION_METHOD in results.methods else None

    def create_table(title: str, rows: Sequence[Row]) -> Table:
        return Table(f"{dataset.name}, {title}", rows)

    beta_rows = [
        {"β₁": f"{point.beta1:.1f}"}
        | {f"{metric}@{cutoff}": measure_sweep(point, metric, "tags") for metric in SWEPT_METRICS}
        for point in paper_experiments.BETA_SWEEP
    ]
    yield create_table("Figure 4: the weight of topics", beta_rows)
    for numeral, metric in zip(("II", "III"), SWEPT_METRICS, strict=True):
        gamma_rows = [
            {"γ₂ \\ γ₁": f"{gamma2:.1f}"}
            | {f"{point.gamma1:.1f}": measure_sweep(point, metric, "times") for point in points}
            for gamma2, points in groupby(paper_experiments.GAMMA_SWEEP, lambda each: each.gamma2)
        ]
        yield create_table(f"Table {numeral}: {metric}@{cutoff} by γ₁ and γ₂", gamma_rows)
    neighbor_rows = [
        {"k": point.neighbor_count}
        | {f"{metric}@{cutoff}": measure_sweep(point, metric) for metric in SWEPT_METRICS}
        for point in paper_experiments.NEIGHBOR_SWEEP
    ]
    yield create_table("Figure 5: the number of neighbours", neighbor_rows)

    method_rows = [_build_method_row(results, name) for name in INPUTS_BY_METHOD]
    yield create_table("Figures 6 and 7: MAP and nDCG", method_rows)
    for first_number, names in (8, COMPARED_METHODS), (10, [FUSION_METHOD, RERANKED_METHOD]):
        for number, metric in enumerate(SWEPT_METRICS, first_number):
            cutoff_rows = [
                {"Method": name}
                | {str(k): _measure_metric(results.methods.get(name), metric, k) for k in CUTOFFS}
                for name in names
            ]
            yield create_table(f"Figure {number}: {metric} by K", cutoff_rows)
    if FUSION_METHOD in results.methods:
        title = "Table IV: lists without (Ds) and with re-ranking (DsR)"
        yield create_table(title, _build_example_rows(results, dataset.landmark_names))


def plot_paper_figures(name: str, tables: Sequence[Table], output_directory: Path) -> None:
    """Plot the figures among the `tables` of the dataset `name` to `<name>-paper.svg`."""
    rows_by_title = {title.removeprefix(f"{name}, "): rows for title, rows in tables}
    figures = {title: rows for title, rows in rows_by_title.items() if title.startswith("Figure")}
    with open_figure(name, output_directory / f"{name}-paper.svg") as figure:
        *panels, legend_panel = figure.subplots(2, 4).flat
        for axes, (title, rows) in zip(panels, figures.items(), strict=True):
            label_heading, *headings = rows[0]
            labels = [str(row[label_heading]) for row in rows]
            values = [[_get_value(row[heading]) for heading in headings] for row in rows]
            axes.set_title(title)
            if label_heading != "Method":
                axes.plot(labels, values, "o-", label=headings)
                axes.set_xlabel(label_heading)
                axes.legend()
                continue
            is_by_cutoff = headings[0].isdigit()
            for label, row_values in zip(labels, values, strict=True):
                color = f"C{list(INPUTS_BY_METHOD).index(label)}"
                if is_by_cutoff:
                    axes.plot(headings, row_values, "o-", color=color)
                else:  # The last column is a ratio.
                    axes.plot(headings[:-1], row_values[:-1], "o", color=color, label=label)
            if is_by_cutoff:
                axes.set_xlabel("K")
            else:
                legend_panel.legend(*axes.get_legend_handles_labels(), loc="center")
        legend_panel.set_axis_off()


def _measure_metric(
    ratings: RankedRatings | None, metric: MetricName, cutoff: int
) -> Measurement | None:
    if ratings is None:
        return None
    sample = ratings.compute_metric(metric, cutoff)
    return Measurement(*estimate_mean([sample])) if len(sample) else Measurement(math.nan)


def _build_method_row(results: PaperResults, name: str) -> Row:
    """Give MAP and nDCG, and the paired ratio to DFCM+sF on the same held-out ratings."""
    ratings = results.methods.get(name)
    reference_name = GRID_METHODS["field"] if name in GRID_METHODS.values() else FUSION_METHOD
    ratio = None
    if ratings and (reference := results.methods.get(reference_name)):
        samples = ([each.compute_metric("nDCG", 10)] for each in (ratings, reference))
        ratio = Measurement(*estimate_ratio(*samples))
    return {
        "Method": name,
        "MAP": _measure_metric(ratings, "MAP", MAX_CUTOFF),
        "nDCG@10": _measure_metric(ratings, "nDCG", 10),
        "nDCG@20": _measure_metric(ratings, "nDCG", 20),
        f"nDCG@10 to {FUSION_METHOD}": ratio,
    }


def _build_example_rows(results: PaperResults, landmark_names: Sequence[str]) -> list[Row]:
    ranking_pairs = zip(
        results.examples[FUSION_METHOD], results.examples[RERANKED_METHOD], strict=True
    )
    return [
        {"List": f"User {number}, {label}"}
        | {
            str(position): "" if rank < 0 else landmark_names[rank]
            for position, rank in enumerate(ranking[:EXAMPLE_LENGTH], start=1)
        }
        for number, rankings in enumerate(ranking_pairs, start=1)
        for label, ranking in zip(("Ds", "DsR"), rankings, strict=True)
    ]


def _get_value(cell: Cell) -> float:
    return cell.value if isinstance(cell, Measurement) else math.nan
