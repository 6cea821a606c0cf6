"""Worked examples of Chen et al. (2014), Eq. 12–15."""

from dataclasses import replace
from math import sqrt

import polars as pl
import pytest

from pipeline.recommend.config import PatternConfig
from pipeline.recommend.trajectories import build_trajectory_index
from pipeline.recommend.user_knn import build_neighbor_index, compute_user_similarities
from tests.factories.interactions import make_interactions

TRAIN = make_interactions([[0, 1, 2], [0, 1, 2], [0, 1], [3, 0]], 4)
"""Landmarks have 4, 3, 2 and 1 visits. 0→1 occurs three times, 1→2 and 0→1→2 twice."""


def compute_similarity(*trips, **config_fields):
    query = make_interactions(trips, 4, photographers=[0] * len(trips))
    index = build_trajectory_index(TRAIN, "landmark_rank", PatternConfig(**config_fields))
    return index.compute_similarity(query)[0]


def test_eq_12_to_14_for_one_shared_pattern():
    # M (M − 1) × the pair's occurrences / (all occurrences × all visits to its locations)
    score = 2 * 1 * (1 + 1) / (3 * (4 + 3))
    three_stops, two_stops = score * (2 / sqrt(2 * 3)) / (2 * 3), score * 1 / (2 * 2)
    assert compute_similarity([0, 1]) == pytest.approx([three_stops, three_stops, two_stops, 0])


def test_eq_14_sums_over_shared_patterns():
    scores = 2 * 2 / (3 * (4 + 3)), 2 * 2 / (2 * (3 + 2)), 3 * 2 * 2 / (2 * (4 + 3 + 2))
    assert compute_similarity([0, 1, 2])[0] == pytest.approx(sum(scores) / (3 * 3))


def test_repeated_pattern_counts_each_occurrence():
    assert compute_similarity([0, 1], [0, 1])[2] == pytest.approx(2 * (2 + 1) / (3 * 7) / (2 * 2))


@pytest.mark.parametrize(
    "trips", [[[1, 0]], [[3, 0]], [[0], [1]]], ids=["reversed", "support of 1", "two trips"]
)
def test_similarity_is_zero_without_shared_frequent_pattern(trips):
    assert not compute_similarity(*trips).any()


def test_eq_15_uses_landmarks_instead_of_points():
    query = make_interactions([[0, 1]], 4)
    query = replace(query, photos=query.photos.with_columns(pl.col("point_index").reverse()))
    index = build_neighbor_index(TRAIN, PatternConfig())
    similarities = compute_user_similarities(query, index)
    assert similarities.landmark_trajectories[0] == pytest.approx(compute_similarity([0, 1]))
    assert not similarities.point_trajectories.any()
