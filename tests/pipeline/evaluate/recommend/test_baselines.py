from math import log

import numpy as np
import pytest

from pipeline.evaluate.recommend.baselines import (
    fit_crmf,
    fit_ease,
    fit_reranking,
    fit_rp3beta,
    solve_factors,
)
from pipeline.recommend.user_knn import compute_reranking_scores
from tests.factories.interactions import (
    make_interactions,
    make_landmark_features,
    make_two_group_trips,
)

TRAIN, FEATURES = make_interactions([[0, 1], [0, 1, 2], [0]], 3), make_landmark_features(3)
RERANKING_TRAIN = make_interactions(
    [[0, 1, 2], [0, 1], [0, 1], [0, 3], [2]], 5, photographers=[0, 1, 2, 3, 0]
)


def test_ease_equals_ridge_regression_on_other_landmarks():
    visited = TRAIN.visited.toarray()
    predictors, target = visited[:, :2], visited[:, 2]
    expected = np.linalg.solve(predictors.T @ predictors + 2 * np.eye(2), predictors.T @ target)
    assert fit_ease(TRAIN, FEATURES, ridge=2).weights[:, 2] == pytest.approx([*expected, 0])


def test_rp3beta_divides_two_step_probability_by_popularity():
    weights = fit_rp3beta(TRAIN, FEATURES, alpha=1, beta=1).weights
    assert weights[0] == pytest.approx([0, (1 / 2 + 1 / 3) / 3 / 2, 1 / 3 / 3 / 1])


def test_least_squares_weights_visits_by_confidence():
    factors = solve_factors(TRAIN.visited, np.array([[1.0], [2], [3]]), confidence=5, ridge=1)
    assert factors[0] == pytest.approx([5 * (1 + 2) / (5 * (1 + 4) + 9 + 1)])


def test_crmf_scores_unvisited_landmark_by_its_category():
    train = make_interactions(make_two_group_trips(), 13)
    queries = make_interactions([[0, 2], [1, 3]], 13)
    themes = [[("even", "odd")[rank % 2]] for rank in range(13)]
    features = make_landmark_features(13, themes=themes)
    regularized = fit_crmf(train, features, ridge=1, category_penalty=3)
    even_score, odd_score = regularized.score_queries(queries)[:, 12]
    assert even_score > max(odd_score, 0.05)
    assert not fit_crmf(train, features, category_penalty=0).score_queries(queries)[:, 12].any()


def test_reranking_scores_match_eq_22_to_25():
    # Of ten visits by four photographers, landmark 2 has two by one photographer.
    expected = [0.4 * log(4 / 4), 0.3 * log(4 / 3), 0.2 * log(4 / 1), 0.1 * log(4 / 1), 0]
    visit_counts = RERANKING_TRAIN.count_visits("landmark_rank")
    assert compute_reranking_scores(visit_counts) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("candidate_count", "expected"), [(1, [1, 2, 3, 4]), (2, [2, 1, 3, 4]), (3, [2, 3, 1, 4])]
)
def test_reranking_reorders_only_top_candidates(candidate_count, expected):
    model = fit_reranking(RERANKING_TRAIN, make_landmark_features(5), candidate_count)
    scores = model.score_queries(make_interactions([[0]], 5))[0]
    assert (np.argsort(-scores[1:]) + 1).tolist() == expected
