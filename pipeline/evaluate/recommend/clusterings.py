"""The paper's method from end to end on each clustering, scored on a grid that favours neither.

A clustering supplies the landmarks, their topics, the landmark trajectories and the candidates.
The held-out visits are to grid cells, which depend on the photos alone. Recommending a landmark
counts as recommending the cell of its pin, so a larger cluster gains nothing from its size.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from pipeline.config import BuildConfig
from pipeline.core.arrays import (
    FloatArray,
    IntArray,
    assign_grid_cells,
    count_distinct_per_group,
    get_coordinates_and_photographers,
)
from pipeline.core.article_schema import ARTICLE_SCHEMA
from pipeline.core.destination_info import DestinationInfo
from pipeline.core.overrides import TagOverrides
from pipeline.core.photo_schema import MIN_PHOTOGRAPHERS_PUBLIC
from pipeline.core.progress import ProgressCallback
from pipeline.core.sparse import DenseArray
from pipeline.evaluate.recommend import model_registry
from pipeline.evaluate.recommend.config import ProtocolConfig
from pipeline.evaluate.recommend.experiments import Comparison, TaskPredictions, compare_models
from pipeline.evaluate.recommend.models import Model, fit_user_knn
from pipeline.evaluate.recommend.splits import EvaluationDataset
from pipeline.guide import describe_landmarks
from pipeline.landmarks.detection import detect_landmarks
from pipeline.recommend.interactions import Interactions, extract_interactions, find_most_visited
from pipeline.recommend.item_features import LandmarkFeatures
from pipeline.tags.vocabulary import build_tags

CLUSTER_COLUMN = "cluster_index"


@dataclass(frozen=True, eq=False)
class GridClustering:
    """One clustering of a destination's photos, over the grid that all clusterings share."""

    interactions: Interactions
    """`landmark_rank` is a grid cell, `CLUSTER_COLUMN` a landmark, and the terms are its topics."""
    pin_cells: IntArray
    """The cell of each landmark's pin, or -1 if that cell is not evaluated."""
    cell_size_m: float


@dataclass(frozen=True, eq=False)
class GridModel:
    """Scores grid cells with a model that scores the landmarks of a `GridClustering`."""

    base_model: Model
    pin_cells: IntArray

    def score_queries(self, queries: Interactions) -> DenseArray:
        scores = self.base_model.score_queries(queries)
        return project_to_cells(scores, self.pin_cells, queries.landmark_count)


def fit_grid_model(
    interactions: Interactions,
    features: LandmarkFeatures,
    pin_cells: IntArray,
    **hyperparameters: Any,
) -> GridModel:
    """Apply `fit_user_knn` to the `interactions` and `pin_cells` of a `GridClustering`."""
    return GridModel(
        fit_user_knn(interactions, features, CLUSTER_COLUMN, **hyperparameters), pin_cells
    )


def project_to_cells(scores: DenseArray, pin_cells: IntArray, cell_count: int) -> FloatArray:
    """Give each cell the best of the `scores` of the landmarks pinned in it; others rank last."""
    cell_scores = np.full((cell_count + 1, len(scores)), scores.min(initial=0) - 1.0)
    np.maximum.at(cell_scores, pin_cells, scores.T)  # -1 selects the extra row.
    return cell_scores[:-1].T


def cluster_on_shared_grid(
    destination: DestinationInfo,
    photos: pl.DataFrame,
    build_config: BuildConfig,
    config: ProtocolConfig = ProtocolConfig(),
) -> dict[str, GridClustering]:
    """Cluster and describe the prepared `photos` with the data field and with mean shift."""
    tags = build_tags(photos, destination, TagOverrides(), build_config.tags)
    xy, photographers = get_coordinates_and_photographers(photos)
    clusterings = {}
    for method in model_registry.CLUSTERING_MODELS:
        detection = detect_landmarks(photos, tags, replace(build_config.landmarks, method=method))
        descriptions = describe_landmarks(
            photos.with_columns(landmark_rank=detection.labels),
            tags,
            detection.landmarks,
            destination,
            {},
            ARTICLE_SCHEMA.to_frame(),
            build_config,
        )
        # σ does not depend on the method, so neither do the cells.
        cell_size_m = max(config.min_grid_cell_m, config.grid_cell_sigmas * detection.sigma_m)
        pins = detection.landmarks.select("x", "y").to_numpy()
        photo_cells, pin_cells = _rank_grid_cells(
            xy, photographers, pins, cell_size_m, config.max_landmarks
        )
        interactions = extract_interactions(
            photos.with_columns(landmark_rank=pl.Series(photo_cells).cast(pl.UInt32, strict=False)),
            tags,
            descriptions.landmarks,
            build_config.trip_gap_hours,
            build_config.recommend.user_knn.point_cell_size_m,
            landmark_count=int(photo_cells.max()) + 1,
        )
        interactions = replace(
            interactions,
            photos=interactions.photos.with_columns(detection.labels.alias(CLUSTER_COLUMN)),
            cardinalities={**interactions.cardinalities, CLUSTER_COLUMN: len(pins)},
        )
        clusterings[method] = GridClustering(interactions, pin_cells, cell_size_m)
    return clusterings


def compare_clusterings(
    dataset: EvaluationDataset,
    clusterings: Mapping[str, GridClustering],
    worker_count: int,
    report_progress: ProgressCallback,
) -> Comparison:
    """Tune and test the paper's method on each of the `clusterings` of `dataset`.

    The splits depend only on the visits to cells, so both get the same queries.
    """
    features = dataset.extract_features(np.arange(0))  # The interface requires them; none is read.
    predictions: dict[str, TaskPredictions] = {}
    for method, clustering in clusterings.items():
        spec = model_registry.ModelSpec(
            model_registry.CLUSTERING_MODELS[method],
            partial(fit_grid_model, pin_cells=clustering.pin_cells),
            [model_registry.NEIGHBOR_GRID],
            inputs=model_registry.FUSION_INPUTS,
        )
        name = f"{dataset.name}, on a {clustering.cell_size_m:.0f} m grid"
        grid_dataset = EvaluationDataset(name, clustering.interactions, lambda _: features)
        comparison = compare_models(grid_dataset, [spec], worker_count, report_progress)
        predictions |= comparison.predictions
    model_names = list(model_registry.CLUSTERING_MODELS.values())
    return replace(comparison, predictions=predictions, model_names=model_names)


def _rank_grid_cells(
    xy: FloatArray, photographers: IntArray, pins: FloatArray, cell_size_m: float, limit: int
) -> tuple[IntArray, IntArray]:
    """Return the cell of each of `xy` and of `pins`, ranked by photographer count, or -1.

    At most `limit` cells are ranked, each with as many photographers as a landmark needs.
    """
    cells = assign_grid_cells(np.vstack([xy, pins]), cell_size_m)
    photo_cells, pin_cells = np.split(cells, [len(xy)])
    counts = count_distinct_per_group(photo_cells, photographers, int(cells.max()) + 1)
    ranked_cells = find_most_visited(counts, limit)
    ranked_cells = ranked_cells[counts[ranked_cells] >= MIN_PHOTOGRAPHERS_PUBLIC]
    ranks = np.full(len(counts), -1)
    ranks[ranked_cells] = np.arange(len(ranked_cells))
    return ranks[photo_cells], ranks[pin_cells]
