from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

from pipeline.landmarks.trips import extract_trip_stops
from pipeline.recommend.config import PrivacyConfig
from pipeline.recommend.interactions import extract_interactions
from pipeline.recommend.photographer_recommender import (
    PhotographerRecommender,
    fit_photographer_recommender,
)
from pipeline.recommend.recommendation import Reason
from pipeline.recommend.recommender import fit_recommender
from tests.factories.interactions import (
    TRIP_GAP_HOURS,
    make_landmark_table,
    make_photos_for_trips,
    make_two_group_trips,
)

parametrize_methods = pytest.mark.parametrize("method", ["ours", "paper"])


def make_tables(trips, landmark_count=12, spacing_m=1000):
    """Tag each photo by the parity of its rank: the topic `even` or its subtopic `odd`."""
    rank = pl.col("landmark_rank").fill_null(0)
    photos = make_photos_for_trips(trips).with_columns(x=rank * float(spacing_m), y=0.0)
    tags = SimpleNamespace(
        vocabulary=pl.DataFrame({"key": ["even", "odd"]}),
        uses=photos.select("photo_index", "photographer_index", tag=rank % 2),
    )
    topics = pl.Series([[{"key": "even", "subtopics": [{"key": "odd"}]}]] * landmark_count)
    landmarks = make_landmark_table(landmark_count, spacing_m=spacing_m)
    return photos, tags, landmarks.with_columns(topics=topics)


def fit_models(trips, **table_options):
    photos, tags, landmarks = make_tables(trips, **table_options)
    stops = extract_trip_stops(photos, TRIP_GAP_HOURS)
    recommender = fit_recommender(photos, stops, landmarks)
    model = fit_photographer_recommender(
        photos, tags, stops, landmarks, recommender, TRIP_GAP_HOURS
    )
    return PhotographerRecommender.from_bytes(model.to_bytes()), recommender


def get_ranks(recommendations):
    return [recommendation.landmark_rank for recommendation in recommendations]


def test_term_uses_are_distinct_per_photographer_and_landmark():
    tables = make_tables([[0, 1, 0], [None]])
    interactions = extract_interactions(*tables, TRIP_GAP_HOURS, point_cell_size_m=50)
    assert interactions.term_uses.rows() == [(0, 0, 0, True), (1, None, 0, True), (0, 1, 1, False)]


@parametrize_methods
@pytest.mark.parametrize("photographer_index", [0, 1])
def test_list_matches_history_and_does_not_mark_visits(method, photographer_index):
    model, recommender = fit_models([[0, 2, 4, 6], [1, 3, 5, 7], *make_two_group_trips()])
    recommendations = model.recommend_landmarks(photographer_index, recommender, method, limit=12)
    assert set(get_ranks(recommendations[:6])) == set(range(photographer_index, 12, 2))
    assert {recommendation.reason for recommendation in recommendations} == {Reason("history")}


@pytest.mark.parametrize("visited_rank", [8, 9], ids=["at candidate", "250 m from candidate"])
def test_visit_within_exclusion_radius_does_not_change_score(visited_rank):
    def score_ranks_6_and_8(trip):
        # With 21 photographers the feature weights, which depend on all visits, are not fitted.
        model, recommender = fit_models([trip, *make_two_group_trips(20)], spacing_m=250)
        return model.histories.score_candidates(0, np.array([6, 8]), recommender, "ours")

    distant_before, nearby_before = score_ranks_6_and_8([0, 2, 4])
    distant_after, nearby_after = score_ranks_6_and_8([0, 2, 4, visited_rank])
    assert nearby_after == nearby_before
    assert distant_after != distant_before  # Control: the visit is part of other queries.


def test_photographer_is_excluded_from_own_neighbors():
    model, recommender = fit_models([[0, 2, 4, 11], *[[0, 2, 4]] * 3])
    scores = model.histories.score_candidates(0, np.array([2, 11]), recommender, "paper")
    assert scores == pytest.approx([1, 0], abs=1e-6)


@parametrize_methods
def test_only_most_visited_landmarks_are_candidates(method):
    popular_ranks = list(range(PrivacyConfig().candidate_count))
    trips = [[35, 37, 39], [35, 36, 37, 38], *[popular_ranks] * 3]
    model, recommender = fit_models(trips, landmark_count=40)
    recommendations = model.recommend_landmarks(0, recommender, method, limit=40)
    assert sorted(get_ranks(recommendations)) == popular_ranks


@pytest.mark.parametrize(
    "other_trips", [[[0], [1, 2]], make_two_group_trips(20)], ids=["none eligible", "some eligible"]
)
def test_short_history_gets_default_list(other_trips):
    model, recommender = fit_models([[9, 11], *other_trips])
    expected = get_ranks(recommender.recommend_landmarks([]))
    assert get_ranks(model.recommend_landmarks(0, recommender)) == expected


@pytest.mark.parametrize("liked", [[0, 2, 4], [4, 0, 2], [1, 3, 5]], ids=str)
def test_paper_method_recommends_the_group_of_the_likes(liked):
    model, recommender = fit_models(make_two_group_trips())
    recommendations = model.recommend_for_likes(liked, [10, 11], recommender, limit=2)
    parity = liked[0] % 2
    assert {each.landmark_rank for each in recommendations} == {6 + parity, 8 + parity}
    assert {each.reason.kind for each in recommendations} == {"neighbors"}


@pytest.mark.parametrize(("neighbor_count", "expected_rank"), [(2, 5), (3, 3)])
def test_likes_do_not_reveal_visits_of_fewer_than_three_neighbors(neighbor_count, expected_rank):
    photos, tags, landmarks = make_tables([*[[0, 1, 3]] * neighbor_count, *[[5]] * 6])
    tags.uses, tags.vocabulary = tags.uses.clear(), tags.vocabulary.clear()
    stops = extract_trip_stops(photos, TRIP_GAP_HOURS)
    recommender = fit_recommender(photos, stops, landmarks)
    model = fit_photographer_recommender(photos, tags, stops, landmarks, recommender, 8)
    assert model.recommend_for_likes([0, 1], [], recommender, 1)[0].landmark_rank == expected_rank


def test_full_paper_method_reranks_by_eq_25():
    model, recommender = fit_models([[0, 2], [0, 2, 4], *[[6]] * 2, *[[1]] * 2], landmark_count=7)
    best = model.recommend_unvisited(0, recommender, "paper", limit=1, rerank=False)[0]
    assert best.landmark_rank == 4
    reranked = model.recommend_unvisited(0, recommender, "paper", limit=3, rerank=True)
    scores = {each.landmark_rank: each.score for each in reranked}
    assert scores == pytest.approx({6: 2 / 9 * np.log(3), 1: 2 / 9 * np.log(3), 4: np.log(6) / 9})
