"""Layout of the SVG charts in `curate/parts/charts.html`. Lengths are in SVG user units."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from pipeline.datafield.entropy import EntropyCurve
from pipeline.tags.topics import TopicGraph

ROW_HEIGHT = 22
TOPIC_GAP = 12
AXIS_X = 130
"""Nodes lie on this vertical line, with arcs to the left and labels to the right."""
PLOT_X_RANGE = (56, 380)
PLOT_Y_RANGE = (160, 28)


@dataclass(frozen=True)
class ArcDiagram:
    """A topic graph with its nodes in one column, so that labels cannot overlap."""

    nodes: list[dict[str, Any]]
    """Grouped by topic, with `y` and `radius` added."""
    arcs: list[dict[str, Any]]
    """Edges with `path` and `is_primary`: the strongest edge into a node from its own topic."""
    height: int
    axis_x: int = AXIS_X


@dataclass(frozen=True)
class EntropyPlot:
    """An entropy curve with σ on a logarithmic axis."""

    points: list[dict[str, float]]
    """Each has `sigma`, `entropy`, `x` and `y`."""
    selected_x: float


def build_arc_diagram(graph: TopicGraph) -> ArcDiagram:
    """Lay out the nodes of `graph` and its edges that reach τ."""
    row_index, count = pl.int_range(pl.len()), pl.col("photographer_count")
    nodes = (
        graph.nodes.with_columns(order=row_index)
        .sort(pl.col("order").min().over("topic"), "order")
        .with_columns(
            y=ROW_HEIGHT * (row_index + 0.6) + TOPIC_GAP * pl.col("topic").rle_id(),
            radius=(2.5 + 4.5 * (count / count.max().clip(1)).sqrt()).round(1),
        )
    )
    height = ROW_HEIGHT * nodes.height + TOPIC_GAP * nodes["topic"].n_unique()
    y_by_key = dict(nodes.select("key", "y").iter_rows())
    topic_by_key = dict(nodes.select("key", "topic").iter_rows())
    source_topic = pl.col("source").replace(topic_by_key)
    target_topic = pl.col("target").replace(topic_by_key)
    targets_subtopic = (source_topic == target_topic) & (target_topic != pl.col("target"))
    arcs = (
        graph.edges.filter("kept")
        .sort(targets_subtopic, "weight", descending=True, maintain_order=True)
        .with_columns(is_primary=targets_subtopic & pl.col("target").is_first_distinct())
        .sort("is_primary", maintain_order=True)  # Primary arcs are drawn last, on top.
        .to_dicts()
    )
    for arc in arcs:
        arc["path"] = _format_arc_path(y_by_key[arc["source"]], y_by_key[arc["target"]], height)
    return ArcDiagram(nodes.to_dicts(), arcs, height)


def build_entropy_plot(curve: EntropyCurve, sigma_m: float) -> EntropyPlot:
    """Lay out `curve`, with a marker at the selected `sigma_m`."""
    log_sigmas, entropies = np.log([*curve.sigmas, sigma_m]), curve.entropies
    x = np.interp(log_sigmas, [log_sigmas.min(), log_sigmas.max()], PLOT_X_RANGE).round(1)
    y = np.interp(entropies, [entropies.min(), entropies.max()], PLOT_Y_RANGE).round(1)
    points = pl.DataFrame({"sigma": curve.sigmas, "entropy": entropies, "x": x[:-1], "y": y})
    return EntropyPlot(points.to_dicts(), selected_x=float(x[-1]))


def _format_arc_path(start_y: float, end_y: float, height: int) -> str:
    """Return a cubic Bézier path whose width grows with the distance that it spans."""
    x = AXIS_X - 8
    control_x = x - 24 - (AXIS_X - 4) * (abs(end_y - start_y) / height) ** 0.6
    return (
        f"M{x} {start_y:.0f}"
        f"C{control_x:.0f} {start_y:.0f} {control_x:.0f} {end_y:.0f} {x} {end_y:.0f}"
    )
