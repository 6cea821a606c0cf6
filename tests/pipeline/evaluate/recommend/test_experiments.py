import numpy as np

from pipeline.evaluate.recommend.baselines import ItemItemModel, fit_ease, fit_popularity
from pipeline.evaluate.recommend.config import ProtocolConfig
from pipeline.evaluate.recommend.experiments import (
    compare_models,
    predict_rankings,
    tune_hyperparameters,
)
from pipeline.evaluate.recommend.metrics import compute_recall
from pipeline.evaluate.recommend.model_registry import ModelSpec, create_grid
from pipeline.evaluate.recommend.splits import EvaluationDataset, generate_nested_splits
from tests.factories.interactions import (
    make_interactions,
    make_landmark_features,
    make_two_group_trips,
)
from tests.factories.trips import SECONDS_PER_DAY

CONFIG = ProtocolConfig()
POPULARITY_SPEC = ModelSpec("Popularity", fit_popularity)


def make_dataset(trips, extract_features=lambda train_users: make_landmark_features(12)):
    return EvaluationDataset("Town", make_interactions(trips, 12), extract_features)


def make_first_split(trips):
    return next(generate_nested_splits(make_dataset(trips), CONFIG))


def get_original_indices(interactions):
    """Recover photographer indices from before re-indexing: each equals the day of its trip."""
    return set(interactions.photos["taken"] // SECONDS_PER_DAY)


def test_test_users_are_excluded_from_training_tuning_and_features():
    dataset = make_dataset([*make_two_group_trips(20), [0, 1]], extract_features=set)
    all_test_users = []
    for outer, inner in generate_nested_splits(dataset, CONFIG):
        train_users, test_users = map(get_original_indices, (outer.train, outer.queries))
        assert len(inner) == 4
        assert outer.features == train_users
        assert train_users - {20} == set(range(20)) - test_users
        for split in inner:
            inner_train, validation = map(get_original_indices, (split.train, split.queries))
            assert inner_train | validation <= train_users
            assert not inner_train & validation
        all_test_users += test_users
    assert sorted(all_test_users) == list(range(20))


def test_queries_contain_no_photo_or_term_of_target():
    split = make_first_split(make_two_group_trips(20)).outer
    targets = split.holdouts.targets
    assert (split.queries.visited != split.holdouts.liked).nnz == 0
    for table in split.queries.photos, split.queries.term_uses:
        assert table.height == 3 * len(targets)
        assert not (targets[table["photographer_index"]] == table["landmark_rank"].to_numpy()).any()


def test_rankings_exclude_likes():
    split = make_first_split(make_two_group_trips()).outer
    predictions = predict_rankings(POPULARITY_SPEC, [split], {}, "all", CONFIG)
    for liked, ranking in zip(split.holdouts.liked.toarray(), predictions.rankings, strict=True):
        assert set(ranking) == {-1, *np.flatnonzero(liked == 0)}


def test_long_tail_task_excludes_most_visited_landmarks():
    split = make_first_split(make_two_group_trips()).outer
    predictions = predict_rankings(POPULARITY_SPEC, [split], {}, "long_tail", CONFIG)
    long_tail = np.argsort(-split.train.photographer_counts, kind="stable")[CONFIG.head_count :]
    assert set(predictions.rankings.ravel()) == {-1, *long_tail}
    assert set(predictions.targets) <= set(long_tail)


def test_tuning_selects_hyperparameters_with_best_ndcg():
    def fit_signed_ease(interactions, features, sign):
        return ItemItemModel(sign * fit_ease(interactions, features).weights)

    splits = make_first_split(make_two_group_trips()).inner
    spec = ModelSpec("Signed EASE", fit_signed_ease, [create_grid(sign=[-1, 1, 0])])
    assert tune_hyperparameters(spec, splits, {}, "all", CONFIG) == {"sign": 1}


def test_comparison_separates_personalized_model_from_popularity():
    specs = [ModelSpec("EASE", fit_ease), POPULARITY_SPEC]
    comparison = compare_models(make_dataset(make_two_group_trips()), specs)
    recall = {
        name: predictions["all"].compute_metric(compute_recall, 3)
        for name, predictions in comparison.predictions.items()
    }
    assert recall["EASE"].tolist() == [1] * 80
    assert recall["Popularity"].mean() < 0.5
