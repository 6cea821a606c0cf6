import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.core.errors import UserError
from pipeline.itinerary import (
    MAX_SELECTED_LANDMARKS,
    MAX_STOPS,
    WalkPlanner,
    fit_walk_planner,
)
from pipeline.landmarks.trips import extract_trip_stops
from tests.factories.trips import make_city, make_random_coordinates, make_walk_planner

COLLINEAR_COORDINATES = [0, 300, 600, 900, 1200, 1500]
TRIPS = [np.random.default_rng(seed).permutation(12)[:5].tolist() for seed in range(40)]
LARGE_PLANNER = make_walk_planner(make_random_coordinates(600), TRIPS)
RANKS = st.integers(0, 599)


def test_legs_and_totals_match_worked_example():
    walk = make_walk_planner([0, 900 + 1200j, 900]).plan_walk(0, 1, stop_count=3)
    # 900 m × 1.3 at 75 m/min takes 15.6 minutes; the two legs total 36.4.
    rows = [(stop.landmark_rank, stop.leg.metres, stop.leg.minutes) for stop in walk.stops]
    assert rows == [(0, 0, 0), (2, 1170, 15), (1, 1560, 21)]
    assert (walk.distance_m, walk.walking_minutes, walk.total_minutes) == (2730, 36, 81)


@pytest.mark.parametrize("has_time", [True, False])
def test_covisited_landmark_outranks_more_popular_one(has_time):
    coordinates = [0, 1000, 500 + 300j, 500 - 300j]
    for covisited_rank, popular_rank in [(2, 3), (3, 2)]:
        planner = make_walk_planner(
            coordinates, [[0, covisited_rank, 1]] * 4 + [[popular_rank]] * 9, has_time=has_time
        )
        assert planner.plan_walk(0, 1, stop_count=3).landmark_ranks == [0, covisited_rank, 1]


def test_named_landmark_outranks_more_popular_unnamed_one_unless_liked():
    planner = make_walk_planner(
        [0, 1000, 500 + 300j, 500 - 300j], [[2]] * 9 + [[3]] * 4, unnamed_ranks=[2]
    )
    assert planner.plan_walk(0, 1, stop_count=3).landmark_ranks == [0, 3, 1]
    assert planner.plan_walk(0, 1, stop_count=3, liked=[2]).landmark_ranks == [0, 2, 1]


def test_trips_of_one_photographer_do_not_affect_walk():
    coordinates, single_stop_trips = [0, 1000, 500 + 300j, 500 - 300j], [[2], [2], [3]]
    planner = make_walk_planner(
        coordinates, [[0, 3, 1]] * 5 + single_stop_trips, photographers=[0] * 5 + [1, 2, 3]
    )
    assert planner.plan_walk(0, 1, stop_count=3).landmark_ranks == [0, 2, 1]


def test_round_trip_lists_start_twice_with_one_stay():
    walk = make_walk_planner(COLLINEAR_COORDINATES).plan_walk(2, 2, stop_count=7)
    assert walk.landmark_ranks[0] == walk.landmark_ranks[-1] == 2
    assert sorted(walk.landmark_ranks[:-1]) == [0, 1, 2, 3, 4, 5]
    assert (walk.distance_m, walk.stops[-1].stay_minutes) == (3900, 0)


def test_default_stop_count_adapts_to_likes_and_landmark_count():
    assert len(LARGE_PLANNER.plan_walk(0).stops) == 6
    assert len(LARGE_PLANNER.plan_walk(0, liked=range(20, 30)).stops) == 11
    assert make_walk_planner(COLLINEAR_COORDINATES[:3]).plan_walk(0).landmark_ranks == [0, 1, 2]


def test_distant_liked_landmark_is_included_with_its_neighbor():
    planner = make_walk_planner([0, 3000j, -3000j, 90_000, 90_100])
    assert planner.plan_walk(0, stop_count=3, liked=[4]).landmark_ranks == [0, 3, 4]


def test_likes_beyond_stop_count_are_reported_as_omitted():
    walk = LARGE_PLANNER.plan_walk(0, 1, stop_count=20, liked=range(2, 502))
    assert sorted([*walk.landmark_ranks, *walk.omitted_ranks]) == list(range(502))
    assert set(range(12)) < set(walk.landmark_ranks)


def test_seen_overrides_liked_but_not_endpoints():
    walk = make_walk_planner(COLLINEAR_COORDINATES).plan_walk(0, 5, liked=[2], seen=[0, 2, 5])
    assert (walk.landmark_ranks, walk.omitted_ranks) == ([0, 1, 3, 4, 5], ())


def test_walk_uses_nearly_all_of_time_budget():
    assert 165 <= LARGE_PLANNER.plan_walk(0, hours=3).total_minutes <= 180


def test_time_limit_favors_popular_landmark_over_nearer_one():
    planner = make_walk_planner([0, 200, -600], [[1]] * 3 + [[2]] * 15)
    assert planner.plan_walk(0, stop_count=2).landmark_ranks == [0, 1]
    assert planner.plan_walk(0, hours=0.75).landmark_ranks == [0, 2]


def test_liked_landmark_is_omitted_to_meet_stop_count_within_budget():
    walk = make_walk_planner([0, 100, 200, 300, -3000]).plan_walk(
        0, stop_count=4, hours=1.5, liked=[4, 3]
    )
    assert (walk.landmark_ranks, walk.omitted_ranks) == ([0, 1, 2, 3], (4,))


def test_fallback_finds_fastest_route_regardless_of_score():
    planner = replace(make_walk_planner([0, 10, 1200, 1201]), stay_minutes=np.array([5, 40, 5, 5]))
    assert planner.plan_walk(0, stop_count=3, hours=0.6).landmark_ranks == [0, 2, 3]


@given(
    start=RANKS,
    end=st.none() | RANKS,
    stop_count=st.none() | st.integers(3, MAX_STOPS),
    hours=st.none() | st.floats(0.1, 24),
    liked=st.sets(RANKS, max_size=30),
    seen=st.sets(RANKS, max_size=30),
)
def test_walk_satisfies_all_request_constraints(start, end, stop_count, hours, liked, seen):
    try:
        walk = LARGE_PLANNER.plan_walk(start, end, stop_count, hours, liked, seen)
    except UserError:
        assert hours is not None
        return
    route = walk.landmark_ranks
    assert route[0] == start and end in (None, route[-1]) and stop_count in (None, len(route))
    assert len(set(route)) == len(route) - (start == end)
    assert set(route) & seen <= {start, end}
    assert set(walk.omitted_ranks) == liked - seen - set(route)
    assert not walk.omitted_ranks or hours or set(route) <= liked | {start, end}
    assert walk.total_minutes <= (hours or math.inf) * 60


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ({"end": 6}, "not in this destination"),
        ({"liked": [-1]}, "not in this destination"),
        ({"liked": range(MAX_SELECTED_LANDMARKS + 1)}, "at most 2000"),
        ({"stop_count": 0}, "from 2 to 40"),
        ({"stop_count": MAX_STOPS + 1}, "from 2 to 40"),
        ({"end": 0, "stop_count": 2}, "from 3 to 40"),
        ({"stop_count": 7}, "enough places here for 6 stops"),
        ({"stop_count": 6, "seen": [3]}, "not seen for 5 stops"),
        ({"seen": range(6)}, "seen every other place"),
        ({"hours": 0}, "above 0"),
        ({"hours": 25}, "up to 24"),
        ({"hours": math.nan}, "above 0"),
        ({"hours": 0.1}, "no time to see another place"),
        ({"end": 0, "hours": 0.1}, "no time to see another place"),
        ({"end": 5, "hours": 0.75}, "about 56 minutes"),
        ({"stop_count": 5, "hours": 1}, "no time for 5 stops"),
    ],
)
def test_invalid_or_infeasible_request_raises_specific_error(arguments, expected_message):
    with pytest.raises(UserError, match=expected_message):
        make_walk_planner(COLLINEAR_COORDINATES).plan_walk(0, **arguments)


@pytest.mark.parametrize("coordinates", [[], [0]])
def test_planner_with_under_two_landmarks_serializes_but_rejects_requests(coordinates):
    planner = WalkPlanner.from_bytes(make_walk_planner(coordinates, [[None]]).to_bytes())
    with pytest.raises(UserError):
        planner.plan_walk(0)


def test_coincident_landmarks_give_zero_distance():
    assert make_walk_planner([5] * 6).plan_walk(0, stop_count=6).distance_m == 0


def test_deserialized_planner_plans_same_walk():
    assert WalkPlanner.from_bytes(LARGE_PLANNER.to_bytes()).plan_walk(
        3, hours=4
    ) == LARGE_PLANNER.plan_walk(3, hours=4)


def test_fit_is_independent_of_photo_order():
    city = make_city(make_random_coordinates(600), TRIPS)
    photos = city.photos.reverse()
    assert (
        fit_walk_planner(photos, extract_trip_stops(photos, 8), city.landmarks).to_bytes()
        == LARGE_PLANNER.to_bytes()
    )
