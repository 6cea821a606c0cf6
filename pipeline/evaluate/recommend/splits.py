"""Nested cross-validation by photographer: outer splits for testing, inner splits for tuning."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from pipeline.core.arrays import IntArray
from pipeline.core.sparse import count_row_entries, create_matrix
from pipeline.evaluate.recommend.config import ProtocolConfig
from pipeline.recommend.holdout import MIN_HISTORY_LENGTH, HoldoutSet, sample_holdouts
from pipeline.recommend.interactions import Interactions
from pipeline.recommend.item_features import LandmarkFeatures


@dataclass(frozen=True, eq=False)
class EvaluationDataset:
    """A destination on which models are compared."""

    name: str
    interactions: Interactions
    extract_features: Callable[[IntArray], LandmarkFeatures]
    """Extracts landmark features from the tags and titles of the given photographers only."""
    landmark_names: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Split:
    train: Interactions
    features: LandmarkFeatures
    holdouts: HoldoutSet
    queries: Interactions
    """One photographer per element of `holdouts`, without their photos at its target."""
    result_cache: dict[Hashable, Any] = field(default_factory=dict)
    """Results by model and hyperparameters; tuning requests many of them more than once."""


class NestedSplit(NamedTuple):
    outer: Split
    inner: list[Split]
    """Splits of the training photographers of `outer`."""


def generate_nested_splits(
    dataset: EvaluationDataset, config: ProtocolConfig
) -> Iterator[NestedSplit]:
    """Yield each outer split of `dataset` that has a query, with its inner splits."""
    interactions = dataset.interactions
    users = np.random.default_rng(0).permutation(interactions.photographer_count)
    users = users[: config.max_photographers]
    is_eligible = count_row_entries(interactions.visited)[users] >= MIN_HISTORY_LENGTH
    folds = np.empty(len(users), int)  # Stratified by eligibility.
    folds[np.argsort(is_eligible, kind="stable")] = np.arange(len(users)) % config.fold_count
    holdout_users = [
        users[is_eligible & (folds == fold)][: config.max_holdout_users]
        for fold in range(config.fold_count)
    ]
    for outer_fold, test_users in enumerate(holdout_users):
        if not len(test_users):
            continue
        is_train = folds != outer_fold
        features = dataset.extract_features(users[is_train])
        inner_splits, validation_user_count = [], 0
        for inner_fold in np.roll(np.arange(config.fold_count), -outer_fold)[1:]:
            validation_users = holdout_users[inner_fold]
            if len(validation_users) and validation_user_count < config.max_holdout_users:
                inner_split = _create_split(
                    interactions,
                    features,
                    users[is_train & (folds != inner_fold)],
                    validation_users,
                    config.tuning_holdouts_per_photographer,
                )
                inner_splits.append(inner_split)
                validation_user_count += len(validation_users)
        outer_split = _create_split(
            interactions,
            features,
            users[is_train],
            test_users,
            config.test_holdouts_per_photographer,
        )
        yield NestedSplit(outer_split, inner_splits)


def _create_split(
    interactions: Interactions,
    features: LandmarkFeatures,
    train_users: IntArray,
    holdout_users: IntArray,
    holdouts_per_photographer: int,
) -> Split:
    holdouts = sample_holdouts(interactions.visited, holdout_users, holdouts_per_photographer)
    query_indices = np.arange(len(holdouts.targets))
    targets = create_matrix(query_indices, holdouts.targets, holdouts.liked.shape)
    queries = interactions.select_photographers(holdouts.photographer_indices, excluded=targets)
    return Split(interactions.select_photographers(train_users), features, holdouts, queries)
