"""Worked examples of Chen et al. (2014), Eq. 11, 16 and 17."""

from math import sqrt

import numpy as np
import pytest

from pipeline.recommend.config import UserKnnConfig
from pipeline.recommend.user_knn import (
    UserKnnModel,
    UserSimilarities,
    build_neighbor_index,
    compute_user_similarities,
)
from tests.factories.interactions import make_interactions


def make_term_uses(photographer_index, topics, subtopics):
    return [(photographer_index, 0, term, term in topics) for term in [*topics, *subtopics]]


def make_model(interactions, **config_fields):
    config = UserKnnConfig(**config_fields)
    return UserKnnModel(build_neighbor_index(interactions, config.patterns), config)


def test_eq_11_weights_topic_and_subtopic_cosines():
    term_uses = [
        *make_term_uses(0, [0, 1], [2, 3]),
        *make_term_uses(1, [0], [4]),
        *make_term_uses(1, [0], []),
    ]
    model = make_model(make_interactions([[0], [0]], 5, term_uses=term_uses), gamma1=1, gamma2=0)
    query = make_interactions([[0]], 5, term_uses=make_term_uses(0, [0, 1], [2]))
    similarities = compute_user_similarities(query, model.index)
    assert similarities.topics[0] == pytest.approx([1, 1 / sqrt(2)])
    assert similarities.subtopics[0] == pytest.approx([1 / sqrt(2), 0])
    overview = np.array([0.8 + 0.2 / sqrt(2), 0.8 / sqrt(2)])
    assert model.fuse_similarities(similarities)[0] == pytest.approx(overview / overview[0])


def test_eq_16_normalizes_each_similarity_before_weighting():
    overview, points, landmarks = np.array([[[1, 0.5, 0]], [[0, 2e-6, 1e-6]], [[1e-3, 0, 4e-3]]])
    similarities = UserSimilarities(overview, overview, points, landmarks)
    fused = UserKnnModel(None, UserKnnConfig()).fuse_similarities(similarities)
    assert fused[0] == pytest.approx([0.2 + 0.5 / 4, 0.2 / 2 + 0.3, 0.3 / 2 + 0.5])


def test_eq_17_adds_neighbor_deviations_to_query_mean():
    # Visit counts are [2, 1, 0, 0], [0, 0, 1, 0] and [0, 0, 0, 1]; one day is one visit.
    train = make_interactions([[0, 1, 0], [0], [2], [3]], 4, photographers=[0, 0, 1, 2])
    query, similarity = make_interactions([[0, 1]], 4), np.array([[0.6, 0.2, 0.1]])
    predicted = make_model(train, neighbor_count=2).predict_visits(query, similarity)
    first, second = np.array([2, 1, 0, 0]) - 3 / 4, np.array([0, 0, 1, 0]) - 1 / 4
    assert predicted[0] == pytest.approx(2 / 4 + (0.6 * first + 0.2 * second) / 0.8)


@pytest.mark.parametrize(
    ("similarity", "expected"),
    [
        pytest.param([0.5, 0.5, 1.5, 0.5], [0.25, 0, 0.75, 0], id="lowest index wins tie"),
        pytest.param([0.0, 1, 0, 0], [0, 1, 0, 0], id="zero similarity is excluded"),
        pytest.param([0.0, 0, 0, 0], [0.25] * 4, id="no neighbor gives query mean"),
    ],
)
def test_neighbor_selection(similarity, expected):
    model = make_model(make_interactions([[0], [1], [2], [3]], 4), neighbor_count=2)
    predicted = model.predict_visits(make_interactions([[0]], 4), np.array([similarity]))
    assert predicted[0] == pytest.approx(expected)


def test_defaults_match_paper():
    config = UserKnnConfig()
    assert (config.beta1, config.gamma1, config.gamma2) == (0.8, 0.2, 0.3)
    assert (config.neighbor_count, config.patterns.min_support) == (20, 2)
