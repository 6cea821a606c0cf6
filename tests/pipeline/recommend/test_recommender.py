import numpy as np
import pytest
from scipy.sparse import csr_array

from pipeline.core.errors import UserError
from pipeline.evaluate.recommend.models import fit_ranker_model
from pipeline.recommend.config import NoveltyConfig, RecommendConfig
from pipeline.recommend.novelty import compute_engagement
from pipeline.recommend.preferences import Preferences
from pipeline.recommend.recommendation import Reason
from pipeline.recommend.recommender import Recommender
from tests.factories.interactions import (
    make_interactions,
    make_landmark_features,
    make_recommender,
    make_two_group_trips,
)

ZIPF_TRIPS = [[rank] for rank in range(24) for _ in range(3 + 120 // (rank + 1))]
THEMES = [[{5: "parks", 17: "parks", 20: "ruins"}.get(rank, "squares")] for rank in range(24)]


@pytest.fixture(scope="module")
def recommender():
    return make_recommender(ZIPF_TRIPS, 24, themes=THEMES, concepts=[(9, "gothic"), (22, "gothic")])


def get_ranks(recommendations):
    return [recommendation.landmark_rank for recommendation in recommendations]


def get_reasons(recommendations):
    return {item.landmark_rank: item.reason for item in recommendations}


def get_reason_kinds(recommendations):
    return {recommendation.reason.kind for recommendation in recommendations}


@pytest.mark.parametrize("novelty", [0, 0.5, 1])
def test_served_ranking_equals_evaluated_ranking(novelty):
    trips = make_two_group_trips()
    model = fit_ranker_model(make_interactions(trips, 12), make_landmark_features(12), novelty)
    scores = model.score_queries(make_interactions([[0, 2], [1]], 12))[0]
    expected = [rank for rank in np.argsort(-scores) if rank not in (0, 2)]
    served = Recommender.from_bytes(make_recommender(trips, 12).to_bytes())
    assert get_ranks(served.recommend_landmarks([0, 2], novelty=novelty)) == expected


def test_serialized_model_uses_its_own_config():
    config = RecommendConfig(novelty=NoveltyConfig(max_demoted_count=2, popularity_penalty=0))
    model = Recommender.from_bytes(make_recommender(ZIPF_TRIPS, 24, config=config).to_bytes())
    assert model.config == config
    assert get_ranks(model.recommend_landmarks([], novelty=1, limit=1)) == [2]


def test_no_likes_gives_most_visited_landmarks(recommender):
    recommendations = recommender.recommend_landmarks([], limit=3)
    assert get_ranks(recommendations) == [0, 1, 2]
    assert recommendations[0].reason == Reason("popular", photographer_count=123)


def test_liked_and_seen_are_excluded_and_scores_sum_to_one(recommender):
    recommendations = recommender.recommend_landmarks([0, 0, 3], seen=[1], limit=100)
    assert sorted(get_ranks(recommendations)) == [2, *range(4, 24)]
    scores = [recommendation.score for recommendation in recommendations]
    assert scores == sorted(scores, reverse=True)
    assert sum(scores) == pytest.approx(1)


def test_liking_every_landmark_gives_empty_list(recommender):
    assert recommender.recommend_landmarks(range(24)) == []


@pytest.mark.parametrize(("novelty", "demoted_count"), [(0, 0), (0.3, 4), (0.5, 10), (1, 12)])
def test_novelty_demotes_most_visited_landmarks(recommender, novelty, demoted_count):
    ranks = get_ranks(recommender.recommend_landmarks([], novelty=novelty, limit=24))
    assert set(ranks[24 - demoted_count :]) == set(range(demoted_count))


def test_long_tail_reason_requires_low_photographer_count(recommender):
    recommendations = recommender.recommend_landmarks([], novelty=1, limit=5)
    assert get_reason_kinds(recommendations) == {"long_tail"}
    uniform = make_recommender([[rank] for rank in range(24) for _ in range(60 - rank)], 24)
    assert get_reason_kinds(uniform.recommend_landmarks([], novelty=1)) == {"popular"}


def test_engagement_is_shrunk_by_pseudocount():
    photo_counts = csr_array(np.array([[4.0, 1], [4, 1]]))
    expected = np.array([1, -1]) * 2 * np.log(2) / (2 + 10)
    assert compute_engagement(photo_counts, NoveltyConfig()) == pytest.approx(expected)


def test_selected_themes_rank_first_regardless_of_popularity(recommender):
    themes = ["parks", "ruins", "unknown"]
    assert get_reasons(recommender.recommend_landmarks([], themes=themes, limit=3)) == {
        5: Reason("theme", theme="parks"),
        17: Reason("theme", theme="parks"),
        20: Reason("theme", theme="ruins"),
    }


def test_selected_theme_does_not_undo_novelty_demotion():
    model = make_recommender(ZIPF_TRIPS, 24, themes=[["museums"]] + [["parks"]] * 23)
    assert get_ranks(model.recommend_landmarks([], themes=["museums"], limit=1)) == [0]
    assert 0 not in get_ranks(model.recommend_landmarks([], themes=["museums"], novelty=1))


@pytest.mark.parametrize(
    ("preferences", "expected"),
    [
        (Preferences(themes={"parks": 1}), {5: Reason("theme", theme="parks")}),
        (Preferences(concepts={"gothic": 0.2}), {9: Reason("concept", concept="gothic")}),
    ],
)
def test_preferences_promote_matching_landmark(recommender, preferences, expected):
    recommendations = recommender.recommend_landmarks([], preferences=preferences, limit=1)
    assert get_reasons(recommendations) == expected


def test_concept_shared_with_like_is_reported(recommender):
    reasons = get_reasons(recommender.recommend_landmarks([9], limit=24))
    assert reasons[22] == Reason("similar", liked_rank=9, concept="gothic")


def test_covisits_take_precedence_over_minor_concept():
    concepts = [(0, "statue"), (1, "statue"), (1, "square"), (1, "cafe")]
    recommendations = make_recommender([[0, 1]] * 3, 24, concepts).recommend_landmarks([0], limit=1)
    assert get_reasons(recommendations) == {1: Reason("covisit", 0, photographer_count=3)}


@pytest.mark.parametrize(
    ("covisit_count", "spacing_m", "expected"),
    [
        (3, 2000, Reason("covisit", liked_rank=0, photographer_count=3)),
        (2, 200, Reason("nearby", liked_rank=0, distance_m=200)),
        (2, 2000, Reason("popular", photographer_count=3)),
    ],
)
def test_covisits_are_reported_only_from_privacy_threshold(covisit_count, spacing_m, expected):
    model = make_recommender([[0, 1]] * covisit_count + [[0], [1]], 2, spacing_m=spacing_m)
    assert model.recommend_landmarks([0])[0].reason == expected


def test_hundreds_of_likes_return_all_other_landmarks():
    model = make_recommender([[rank, rank + 1] for rank in range(1100)], 1101, spacing_m=50)
    recommendations = model.recommend_landmarks(range(0, 1101, 2), limit=1000)
    assert sorted(get_ranks(recommendations)) == list(range(1, 1100, 2))


@pytest.mark.parametrize("novelty", [0, 1])
@pytest.mark.parametrize(
    ("landmark_count", "expected"), [(0, {}), (1, {0: Reason("popular", photographer_count=3)})]
)
def test_fewer_than_two_landmarks_are_supported(landmark_count, expected, novelty):
    content = make_recommender([[0]] * 3 * landmark_count, landmark_count).to_bytes()
    model = Recommender.from_bytes(content)
    assert get_reasons(model.recommend_landmarks([], themes=["parks"], novelty=novelty)) == expected


@pytest.mark.parametrize(
    ("parameter", "value"),
    [("liked", [24]), ("liked", [-1]), ("seen", [99]), ("novelty", 2), ("novelty", float("nan"))],
)
def test_out_of_range_argument_raises_error_naming_parameter(recommender, parameter, value):
    with pytest.raises(UserError, match=parameter):
        recommender.recommend_landmarks(**{"liked": [], parameter: value})


def test_novelty_prefers_a_sight_with_a_theme():
    themes = [[], [], [], ["parks"]]
    recommender = make_recommender([[0], [1], [2], [3]] * 3, 4, themes=themes)
    assert get_ranks(recommender.recommend_landmarks([], novelty=0.3))[0] == 3
