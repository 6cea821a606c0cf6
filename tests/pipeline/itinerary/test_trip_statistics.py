import numpy as np

from pipeline.itinerary import count_transitions
from pipeline.itinerary.config import StopFeatureConfig
from pipeline.itinerary.trip_statistics import (
    compute_trip_statistics,
    select_first_visits,
)
from pipeline.landmarks.trips import extract_trip_stops
from tests.factories.trips import SECONDS_PER_DAY, make_city, make_trip_photos, make_walk_planner

WINDOW = StopFeatureConfig().covisit_window


def get_covisit_row(statistics, rank):
    all_ranks = np.arange(len(statistics.photographer_counts))
    return statistics.get_covisit_counts(np.array(rank), all_ranks).tolist()


def list_transitions(trips, photographers=None):
    return count_transitions(make_city(range(9), trips, photographers).stops).rows()


def test_covisits_count_distinct_photographers_and_require_three():
    trips = [[0, 1, 2, 0], [1, 0, 2], [0, 1], [0, 2], [3], [0]]
    statistics = make_walk_planner(range(4), trips, photographers=[0, 1, 2, 0, 3, 4]).statistics
    assert statistics.photographer_counts.tolist() == [4, 3, 2, 1]
    assert statistics.multi_stop_counts.tolist() == [3, 3, 2, 0]
    assert get_covisit_row(statistics, 0) == [0, 3, 0, 0]
    assert get_covisit_row(statistics, 1) == [3, 0, 0, 0]


def test_untimed_photos_form_daily_trips_and_undated_photos_form_none():
    visits = [(0, 0), (1, SECONDS_PER_DAY - 1), (2, SECONDS_PER_DAY), (3, None), (4, None)]
    photos = make_trip_photos((index, *visit, False) for index in range(3) for visit in visits)
    first_visits = select_first_visits(extract_trip_stops(photos, 8))
    statistics = compute_trip_statistics(photos, first_visits, 5, WINDOW)
    assert statistics.photographer_counts.tolist() == [3] * 5
    assert statistics.multi_stop_counts.tolist() == [3, 3, 0, 0, 0]
    assert get_covisit_row(statistics, 1) == [3, 0, 0, 0, 0]


def test_stops_beyond_window_are_not_paired():
    ranks = range(WINDOW + 2)
    statistics = make_walk_planner(ranks, [ranks] * 3).statistics
    assert get_covisit_row(statistics, 0) == [0] + [3] * WINDOW + [0]


def test_transition_requires_three_photographers_in_one_direction():
    assert list_transitions([[0, 1, 2], [0, 1, 2], [0, 1], [2, 1]]) == [(0, 1, 3)]
    assert list_transitions([[0, 1]] * 5, photographers=[0, 0, 0, 1, 1]) == []


def test_transitions_do_not_cross_trips():
    assert list_transitions([[0], [1]] * 3, photographers=[0, 0, 1, 1, 2, 2]) == []
    assert list_transitions([]) == []


def test_landmark_keeps_five_most_frequent_transitions():
    trips = [[0, rank] for rank in range(1, 8)] * 3 + [[0, 7]]
    assert list_transitions(trips) == [(0, 7, 4), (0, 1, 3), (0, 2, 3), (0, 3, 3), (0, 4, 3)]
