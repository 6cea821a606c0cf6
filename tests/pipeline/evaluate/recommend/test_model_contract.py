"""The contract that every registered model satisfies."""

from dataclasses import replace

import numpy as np
import pytest

from pipeline.evaluate.recommend.model_registry import (
    FULL_NOVELTY_MODEL,
    HALF_NOVELTY_MODEL,
    POPULARITY_MODEL,
    RERANKED_PAPER_MODEL,
    list_model_specs,
)
from tests.factories.interactions import (
    make_interactions,
    make_landmark_features,
    make_two_group_trips,
)

LANDMARK_COUNT = 13  # The last landmark has no visits in `TRAIN`.
THEMES = [[("parks", "museums")[rank % 2]] for rank in range(LANDMARK_COUNT)]
FEATURES = make_landmark_features(LANDMARK_COUNT, themes=THEMES)
TRAIN = make_interactions(make_two_group_trips(), LANDMARK_COUNT)
QUERIES = make_interactions([[0, 2, 4], [1, 3, 5], [], [12]], LANDMARK_COUNT)

SPECS = list_model_specs()
NOVELTY_MODELS = HALF_NOVELTY_MODEL, FULL_NOVELTY_MODEL


def parametrize_specs(excluded_names=()):
    specs = [spec for spec in SPECS if spec.name not in excluded_names]
    return pytest.mark.parametrize("spec", specs, ids=lambda spec: spec.name)


def compute_scores(spec, train=TRAIN, queries=QUERIES, features=FEATURES, **hyperparameters):
    return spec.fit_model(train, features, **hyperparameters).score_queries(queries)


def assert_valid_scores(scores, queries):
    assert scores.shape == queries.get_shape()
    assert np.isfinite(scores).all()


@parametrize_specs(excluded_names=[POPULARITY_MODEL, RERANKED_PAPER_MODEL, *NOVELTY_MODELS])
def test_personalized_model_prefers_landmarks_of_query_group(spec):
    scores = compute_scores(spec)
    even_means, odd_means = scores[:, 6:12:2].mean(axis=1), scores[:, 7:12:2].mean(axis=1)
    assert even_means[0] > odd_means[0]
    assert odd_means[1] > even_means[1]


@parametrize_specs(excluded_names=NOVELTY_MODELS)
def test_unvisited_landmark_does_not_rank_first(spec):
    scores = compute_scores(spec)[:2]
    assert (scores[:, 12] < scores[:, 6:12].max(axis=1)).all()


@parametrize_specs()
def test_scores_are_independent_of_other_queries(spec):
    single = compute_scores(spec, queries=QUERIES.select_photographers(np.array([1])))[0]
    batched = compute_scores(spec)[1]
    assert single - single.min() == pytest.approx(batched - batched.min(), abs=1e-3)


@parametrize_specs()
def test_scores_are_independent_of_row_order(spec):
    train = replace(TRAIN, photos=TRAIN.photos.reverse(), term_uses=TRAIN.term_uses.reverse())
    assert compute_scores(spec, train) == pytest.approx(compute_scores(spec), abs=1e-5)


@parametrize_specs()
def test_scores_are_finite_without_tags_and_times(spec):
    train = make_interactions(make_two_group_trips(), LANDMARK_COUNT, term_uses=[], has_time=False)
    queries = train.select_photographers(np.arange(2))
    features = make_landmark_features(LANDMARK_COUNT)
    assert_valid_scores(compute_scores(spec, train, queries, features), queries)


@parametrize_specs()
@pytest.mark.parametrize(
    ("trips", "landmark_count"), [([[0]], 1), ([[0], [1]], 2), ([[0, 1], []], 2)], ids=str
)
def test_scores_are_finite_with_minimal_training_data(spec, trips, landmark_count):
    train = make_interactions(trips, landmark_count)
    queries = make_interactions([[0], []], landmark_count)
    features = make_landmark_features(landmark_count)
    assert_valid_scores(compute_scores(spec, train, queries, features), queries)


@parametrize_specs()
def test_scores_are_finite_for_default_and_grid_hyperparameters(spec):
    for hyperparameters in [{}, spec.long_tail_hyperparameters, *(grid[-1] for grid in spec.grids)]:
        assert_valid_scores(compute_scores(spec, **hyperparameters), QUERIES)


def test_base_model_precedes_dependent_model():
    for index, spec in enumerate(SPECS):
        assert spec.base_model_name in {None, *(earlier.name for earlier in SPECS[:index])}
