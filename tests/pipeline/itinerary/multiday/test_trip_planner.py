from dataclasses import replace
from datetime import date, datetime, time, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from opening_hours import OpeningHours, State

from pipeline.itinerary.multiday.config import SolverConfig, TripPlanningConfig
from pipeline.itinerary.multiday.editing import TripEdit
from pipeline.itinerary.multiday.models import MAX_DAYS, TripRequest
from pipeline.itinerary.multiday.planner import TripPlanner
from pipeline.itinerary.multiday.sight_table import SightTable
from pipeline.routing.travel_costs import TravelCosts
from tests.factories.trips import make_random_coordinates

MONDAY = date(2027, 5, 3)
CONFIG = TripPlanningConfig(solver=SolverConfig(iteration_count=15))
EXPRESSIONS = (
    *("", "", "Tu-Su 10:00-18:00", "Mo-Fr 09:00-12:30,14:00-17:00", "11:30-13:10"),
    *("12:20-14:00", "Sa 18:00-02:00", "off"),
)


def make_planner(
    coordinates, stay_minutes=30, opening_hours=None, unsuggested_ranks=(), population=0
):
    count = len(coordinates)
    sights = SightTable(
        np.array(coordinates, complex),
        stay_minutes=np.broadcast_to(stay_minutes, count),
        stay_sources=("type",) * count,
        is_suggested=~np.isin(np.arange(count), unsuggested_ranks),
        is_meeting_point=np.zeros(count, bool),
        opening_hours=tuple((opening_hours or {}).get(rank, "") for rank in range(count)),
        centre=(45.76, 4.83),
        population=population,
        timezone="Europe/Paris",
        country_code="FR",
    )
    return TripPlanner(sights, TravelCosts(), CONFIG)


def plan_trip(planner, base=0, **arguments):
    scores = {rank: 1 / (3 + rank) for rank in range(len(planner.sights.coordinates))}
    return planner.plan_trip(TripRequest(base, **arguments), scores)


def get_reasons(plan):
    return {omission.landmark_rank: omission.reason for omission in plan.omissions}


def assert_open(expression, day, stop):
    midnight = datetime.combine(day.date, time())
    start, end = (midnight + timedelta(minutes=m) for m in (stop.start_minute, stop.end_minute))
    assert {state for _, _, state, _ in OpeningHours(expression).intervals(start, end)} == {
        State.OPEN
    }


@given(
    seed=st.integers(0, 999),
    width_m=st.sampled_from([1500, 6000, 40_000]),
    arguments=st.fixed_dictionaries(
        {
            "mode": st.sampled_from(["walk", "drive"]),
            "day_count": st.integers(1, 4),
            "first_date": st.dates(MONDAY, date(2027, 5, 9)),
            "start_minute": st.integers(6 * 60, 13 * 60) | st.integers(0, 1439),
            "hours": st.floats(1, 16),
            "pace": st.sampled_from(["relaxed", "normal", "brisk"]),
            "liked": st.frozensets(st.integers(0, 24), max_size=10),
            "seen": st.frozensets(st.integers(0, 24), max_size=5),
        }
    ),
)
def test_plan_has_no_repeat_overrun_or_closed_visit(seed, width_m, arguments):
    rng = np.random.default_rng(seed)
    hours_by_rank = dict(enumerate(rng.choice(EXPRESSIONS, 25).tolist()))
    coordinates = make_random_coordinates(25, width_m, seed)
    planner = make_planner(coordinates, rng.choice([5, 20, 60, 150], 25), hours_by_rank)
    request = TripRequest(coordinates.mean(), **arguments)
    plan = plan_trip(planner, request.base, **arguments)

    ranks = [rank for route in plan.routes for rank in route]
    assert len(ranks) == len(set(ranks) - request.seen)
    assert request.liked - set(ranks) <= get_reasons(plan).keys()
    assert planner.schedule_trip(request, plan.routes) == plan
    pace = CONFIG.get_pace(request.pace)
    for day in plan.days:
        assert len(day.stops) <= pace.max_stop_count
        assert day.sum_distance_m("walk") <= pace.max_walk_m
        minute = request.start_minute
        for position, stop in enumerate(day.stops):
            lunch_minutes = 60 * bool(day.lunch and day.lunch.position == position)
            assert stop.start_minute >= minute + stop.leg.minutes + lunch_minutes
            if day.lunch:
                lunch = day.lunch
                assert (
                    stop.end_minute <= lunch.start_minute or lunch.end_minute <= stop.start_minute
                )
            if expression := hours_by_rank[stop.landmark_rank]:
                assert_open(expression, day, stop)
            minute = stop.end_minute
        assert minute + day.return_leg.minutes <= day.end_minute
        assert day.end_minute <= request.start_minute + 60 * request.hours


def test_times_match_worked_example():
    planner = make_planner([750, 1500], [165, 30], {1: "14:00-18:00"})
    [day] = plan_trip(planner, day_count=1, first_date=MONDAY).days
    # Each 750 m takes 750 × 1.3 / 75 = 13 minutes.
    times = [(stop.start_minute, stop.end_minute, stop.wait_minutes) for stop in day.stops]
    assert times == [(553, 718, 0), (840, 870, 49)]
    assert (day.lunch.start_minute, day.lunch.end_minute, day.end_minute) == (731, 791, 896)


def test_likes_displace_better_sights():
    planner = make_planner(make_random_coordinates(60, 1500))
    liked = frozenset(range(51, 60))
    assert set(plan_trip(planner, day_count=1, liked=liked).routes[0]) == liked


def test_unsuggested_sight_is_planned_only_if_liked():
    planner = make_planner([100, 200], unsuggested_ranks=[1])
    assert plan_trip(planner, day_count=1).routes == ((0,),)
    assert 1 in plan_trip(planner, day_count=1, liked=frozenset([1])).routes[0]


def test_each_day_covers_one_district_and_best_comes_first():
    coordinates = [side * (1500 + 50j * index) for index in range(5) for side in (1, -1)]
    routes = plan_trip(make_planner(coordinates)).routes
    assert [set(route) for route in routes] == [{0, 2, 4, 6, 8}, {1, 3, 5, 7, 9}]


def test_far_sight_gets_a_morning_of_its_own():
    planner = make_planner([15_000, *make_random_coordinates(30, 1000)], stay_minutes=20)
    [day] = [day for day in plan_trip(planner, day_count=3).days if day.stops[0].is_excursion]
    assert (day.stops[0].landmark_rank, day.stops[0].leg.mode) == (0, "transfer")
    assert day.stops[1].start_minute >= 12 * 60
    assert day.sum_distance_m("walk") < 5000


def test_sight_is_planned_on_the_day_when_it_opens():
    planner = make_planner([100, 200, 300], opening_hours={0: "We 10:00-18:00"})
    assert 0 in plan_trip(planner, day_count=3, first_date=MONDAY).routes[2]


def test_every_omission_has_its_reason():
    planner = make_planner([10, 20, 30, 90_000, 40], 90, {2: "Tu 09:00-18:00"})
    plan = plan_trip(planner, day_count=1, hours=2, first_date=MONDAY, seen=frozenset([1]))
    assert get_reasons(plan) == {1: "seen", 2: "closed", 3: "too_far", 4: "no_time"}


def test_longest_trip_with_most_likes_is_full_and_explained():
    planner = make_planner(make_random_coordinates(1000, 1500), stay_minutes=10)
    planner = replace(planner, config=TripPlanningConfig(solver=SolverConfig(iteration_count=1)))
    plan = plan_trip(planner, day_count=MAX_DAYS, liked=frozenset(range(1000)))
    assert [len(route) for route in plan.routes] == [9] * MAX_DAYS
    assert len(plan.omissions) == 1000 - 9 * MAX_DAYS


@pytest.mark.parametrize(
    ("width_m", "population", "expected"),
    [(2000, 0, "walk"), (30_000, 0, "drive"), (30_000, 10**6, "walk")],
)
def test_default_mode_is_car_only_for_scattered_rural_sights(width_m, population, expected):
    planner = make_planner(make_random_coordinates(20, width_m), population=population)
    assert planner.choose_mode() == expected


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (TripEdit("earlier", 2), ((2, 0), (3,))),
        (TripEdit("earlier", 0), ((0, 2), (3,))),
        (TripEdit("later", 0), ((2, 0), (3,))),
        (TripEdit("remove", 3), ((0, 2), ())),
        (TripEdit("insert", 1, day_index=0), ((0, 1, 2), (3,))),
        (TripEdit("insert", 0, day_index=1), ((2,), (0, 3))),
    ],
)
def test_edit_changes_only_its_stop(edit, expected):
    planner = make_planner([600, 600 + 600j, 600j, 2000])
    assert planner.schedule_trip(TripRequest(0), ((0, 2), (3,)), edit).routes == expected


def test_edited_visit_outside_opening_hours_is_flagged():
    planner = make_planner([100, 200], 60, {1: "09:00-10:30"})
    request = TripRequest(0, day_count=1, first_date=MONDAY)
    [day] = planner.schedule_trip(request, ((0, 1),)).days
    assert [stop.is_closed for stop in day.stops] == [False, True]
