"""The experiments of Chen et al. (2014), §6.3 to §6.5, on one destination."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from pipeline.core.arrays import IntArray
from pipeline.core.parallel import run_jobs
from pipeline.core.progress import ProgressCallback, ignore_progress
from pipeline.evaluate.recommend import baselines
from pipeline.evaluate.recommend.clusterings import CLUSTER_COLUMN, GridClustering, project_to_cells
from pipeline.evaluate.recommend.config import RatingProtocolConfig
from pipeline.evaluate.recommend.model_registry import (
    DEFAULT_MODEL,
    FUSION_INPUTS,
    POPULARITY_MODEL,
    find_missing_input,
)
from pipeline.evaluate.recommend.models import Model, fit_ranker_model
from pipeline.evaluate.recommend.rating_splits import RankedRatings, RatingSplit, split_ratings
from pipeline.evaluate.recommend.splits import EvaluationDataset
from pipeline.recommend.config import RecommendConfig, UserKnnConfig
from pipeline.recommend.interactions import Interactions
from pipeline.recommend.item_features import LandmarkFeatures
from pipeline.recommend.user_knn import UserKnnModel, build_neighbor_index, compute_reranking_scores

FUSION_METHOD = "DFCM+sF"
RERANKED_METHOD = "DFCM+sF+Rerank"
GRID_METHODS = {"field": "DFCM+sF (grid)", "meanshift": "MS+sF (grid)"}
"""By clustering method. They are comparable only with each other."""
SINGLE_TERM_GAMMAS = {"DFCM+sV": (1, 0), "DFCM+sT": (0, 1), "DFCM+sL": (0, 0)}
INPUTS_BY_METHOD: dict[str, tuple[str, ...]] = {
    FUSION_METHOD: FUSION_INPUTS,
    RERANKED_METHOD: FUSION_INPUTS,
    "DFCM+sV": ("tags",),
    "DFCM+sT": ("times",),
    "DFCM+sL": ("times",),
    "CRMF": (),
    POPULARITY_MODEL: (),
    DEFAULT_MODEL: (),
} | dict.fromkeys(GRID_METHODS.values(), FUSION_INPUTS)
"""Each method, in report order, with the inputs of which it needs at least one."""


class SweepPoint(NamedTuple):
    """Hyperparameters. The defaults are those that the paper fixes for Tables II and III."""

    beta1: float = 0.8
    gamma1: float = 0.2
    gamma2: float = 0.3
    neighbor_count: int = 10


BETA_SWEEP = [SweepPoint(beta1=step / 10, gamma1=0.3, gamma2=0.2) for step in range(11)]
GAMMA_SWEEP = [
    SweepPoint(gamma1=step1 / 10, gamma2=step2 / 10)
    for step2 in range(1, 10)
    for step1 in range(1, 11 - step2)
]
NEIGHBOR_SWEEP = [SweepPoint(neighbor_count=count) for count in range(10, 61, 10)]


@dataclass(frozen=True)
class PaperResults:
    """The outcome of one fold, or of all folds."""

    methods: dict[str, RankedRatings] = field(default_factory=dict)
    """On test ratings. A method that is not applicable is absent."""
    sweeps: dict[SweepPoint, RankedRatings] = field(default_factory=dict)
    """On validation ratings."""
    examples: dict[str, IntArray] = field(default_factory=dict)
    """The rankings of a few photographers, with and without re-ranking."""


def run_paper_experiments(
    dataset: EvaluationDataset,
    clusterings: Mapping[str, GridClustering],
    recommend_config: RecommendConfig,
    worker_count: int = 1,
    report_progress: ProgressCallback = ignore_progress,
    config: RatingProtocolConfig = RatingProtocolConfig(),
) -> PaperResults:
    """Run every fold of `dataset` and of its `clusterings`, in `worker_count` processes."""
    interactions, label = dataset.interactions, f"Recommending in {dataset.name}"
    report_progress(label, 0, config.fold_count)
    features = dataset.extract_features(np.arange(interactions.photographer_count))
    run_fold = partial(_run_fold, interactions, features, clusterings, recommend_config, config)
    methods, sweeps = defaultdict(list), defaultdict(list)
    examples: dict[str, IntArray] = {}
    folds = run_jobs(run_fold, range(config.fold_count), worker_count, None)
    for completed_count, fold in enumerate(folds, start=1):
        for name, ratings in fold.methods.items():
            methods[name].append(ratings)
        for point, ratings in fold.sweeps.items():
            sweeps[point].append(ratings)
        examples = examples or fold.examples
        report_progress(label, completed_count, config.fold_count)
    return PaperResults(
        {
            name: RankedRatings.concatenate_parts(parts)
            for name, parts in methods.items()
            if not find_missing_input(interactions, INPUTS_BY_METHOD[name])
        },
        {point: RankedRatings.concatenate_parts(parts) for point, parts in sweeps.items()},
        examples,
    )


def _run_fold(
    interactions: Interactions,
    features: LandmarkFeatures,
    clusterings: Mapping[str, GridClustering],
    recommend_config: RecommendConfig,
    config: RatingProtocolConfig,
    fold: int,
) -> PaperResults:
    results, knn_config = PaperResults(), recommend_config.user_knn
    split = split_ratings(interactions, fold, config)
    if not len(split.photographer_indices):
        return results
    rankings = _rank_with_each_method(split, features, recommend_config)
    for name, ranking in rankings.items():
        results.methods[name] = split.look_up_ratings(ranking)
    for name in FUSION_METHOD, RERANKED_METHOD:
        results.examples[name] = rankings[name][: config.example_count]

    for method, clustering in clusterings.items():
        grid_split = split_ratings(clustering.interactions, fold, config)
        if len(grid_split.photographer_indices):
            ranking = _rank_with_user_knn(grid_split, knn_config, clustering.pin_cells)
            results.methods[GRID_METHODS[method]] = grid_split.look_up_ratings(ranking)

    if fold % config.validation_stride == 0:
        split = split_ratings(interactions, fold, config, is_validation=True)
        points = {*BETA_SWEEP, *GAMMA_SWEEP, *NEIGHBOR_SWEEP}
        for point in points if len(split.photographer_indices) else ():
            ranking = _rank_with_user_knn(split, replace(knn_config, **point._asdict()))
            results.sweeps[point] = split.look_up_ratings(ranking)
    return results


def _rank_with_each_method(
    split: RatingSplit, features: LandmarkFeatures, recommend_config: RecommendConfig
) -> dict[str, IntArray]:
    config = recommend_config.user_knn
    rankings = {FUSION_METHOD: _rank_with_user_knn(split, config)}
    for name, (gamma1, gamma2) in SINGLE_TERM_GAMMAS.items():
        rankings[name] = _rank_with_user_knn(split, replace(config, gamma1=gamma1, gamma2=gamma2))

    visit_counts = split.train.call_cached(Interactions.count_visits, "landmark_rank")
    reranking_scores = np.append(compute_reranking_scores(visit_counts), -1)  # Padding stays last.
    top, rest = np.hsplit(rankings[FUSION_METHOD], [config.reranked_count])
    order = np.argsort(-reranking_scores[top], kind="stable")
    rankings[RERANKED_METHOD] = np.hstack([np.take_along_axis(top, order, axis=1), rest])

    models: dict[str, Model] = {
        "CRMF": baselines.fit_crmf(split.train, features),
        POPULARITY_MODEL: baselines.fit_popularity(split.train, features),
        DEFAULT_MODEL: fit_ranker_model(split.train, features, config=recommend_config),
    }
    return rankings | {
        name: split.rank_landmarks(model.score_queries(split.queries))
        for name, model in models.items()
    }


def _rank_with_user_knn(
    split: RatingSplit, config: UserKnnConfig, pin_cells: IntArray | None = None
) -> IntArray:
    """Rank by Eq. 17. With `pin_cells`, `split` is of a `GridClustering` and cells are ranked."""
    column = "landmark_rank" if pin_cells is None else CLUSTER_COLUMN
    model = UserKnnModel(
        split.train.call_cached(build_neighbor_index, config.patterns, column), config
    )
    scores = model.score_indexed_photographers(split.queries, split.photographer_indices)
    if pin_cells is not None:
        scores = project_to_cells(scores, pin_cells, split.train.landmark_count)
    return split.rank_landmarks(scores)
