from dataclasses import astuple

import numpy as np
import pytest

from pipeline.recommend.config import RankerConfig, RankerWeights
from pipeline.recommend.linear_ranker import fit_linear_ranker
from tests.factories.interactions import (
    make_interactions,
    make_landmark_features,
    make_two_group_trips,
)

CONFIG = RankerConfig()


def fit_ranker(trips, landmark_count, **table_options):
    interactions = make_interactions(trips, landmark_count)
    features = make_landmark_features(landmark_count, **table_options)
    return fit_linear_ranker(interactions.visited, interactions.extract_stops(), features, CONFIG)


def test_transitions_combine_histories_trips_steps_and_distance_prior():
    transitions = fit_ranker([[0, 1, 2]], 3, spacing_m=150).graph.transition_matrix
    proximity = np.array([1 / (1 + 1**2), 1 / (1 + 2**2)])
    weights = 1 / 2 + CONFIG.graph.trip_weight / 2 + np.array([CONFIG.graph.step_weight, 0])
    weights += CONFIG.graph.distance_prior_pseudocount * proximity / proximity.sum()
    assert transitions.toarray()[0] == pytest.approx([0, *weights / weights.sum()])


def test_few_photographers_keep_prior_weights():
    ranker = fit_ranker(make_two_group_trips(CONFIG.training.min_photographers - 1), 12)
    assert tuple(ranker.weights) == astuple(RankerWeights())


def test_training_lowers_weight_of_misleading_feature():
    # Adjacent landmarks always belong to the other group, so proximity predicts the wrong ones.
    weights = RankerWeights(*fit_ranker(make_two_group_trips(400), 12).weights)
    assert weights.proximity < RankerWeights().proximity


def test_distance_determines_ranking_without_covisits():
    ranker = fit_ranker([[rank] for rank in range(6)], 6, spacing_m=200)
    scores = ranker.score_landmarks(make_interactions([[0]], 6).visited)[0]
    assert (np.argsort(-scores[1:])[:2] + 1).tolist() == [1, 2]


@pytest.mark.parametrize("landmark_count", [12, 200], ids=["dense product", "sparse product"])
def test_single_query_scores_equal_batch_scores(landmark_count):
    themes = [[("parks", "museums")[rank % 2]] for rank in range(landmark_count)]
    ranker = fit_ranker(make_two_group_trips(20), landmark_count, themes=themes)
    liked = make_interactions([[0, 2], [1]], landmark_count).visited
    expected = ranker.score_landmarks(liked)[0]
    assert ranker.score_landmarks(liked[[0]])[0] == pytest.approx(expected, abs=1e-5)
