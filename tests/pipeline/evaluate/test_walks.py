import numpy as np
import polars as pl
import pytest

from pipeline.core.errors import UserError
from pipeline.evaluate import walks
from pipeline.evaluate.trip_benchmarks import load_benchmark_city
from pipeline.evaluate.walks import (
    TRIP_SCORES_SCHEMA,
    compute_f1,
    plan_popularity_walk,
    remove_trips,
    score_walks,
    summarize_cities,
)
from pipeline.itinerary import fit_walk_planner
from tests.factories.trips import make_city, make_random_coordinates, make_walk_planner


def make_scores(*rows):
    return pl.DataFrame(
        [(photographer, *[score] * 4) for photographer, score in rows],
        TRIP_SCORES_SCHEMA,
        orient="row",
    )


def test_f1_is_harmonic_mean_of_precision_and_recall():
    assert compute_f1([1, 2, 3, 4], [4, 9, 1]) == pytest.approx(2 / (4 / 2 + 3 / 2))


def test_popularity_baseline_selects_most_photographed_landmarks():
    assert plan_popularity_walk(np.array([1, 9, 5, 7, 8]), 4, 1, stop_count=4) == [4, 3, 2, 1]


def test_removing_trip_equals_fitting_without_it():
    coordinates, rng = make_random_coordinates(8), np.random.default_rng(0)
    trips = [rng.permutation(8)[:4].tolist() for _ in range(30)]
    photographers = [index // 2 for index in range(30)]
    city = make_city(coordinates, trips, photographers)
    planner = fit_walk_planner(
        *remove_trips(city, pl.Series([29], dtype=pl.UInt32)), city.landmarks
    )
    assert (
        planner.to_bytes()
        == make_walk_planner(coordinates, trips[:-1], photographers[:-1]).to_bytes()
    )


@pytest.mark.parametrize("max_leave_one_out_trips", [1, 700])
def test_holdout_trip_is_excluded_from_training(monkeypatch, max_leave_one_out_trips):
    monkeypatch.setattr(walks, "MAX_LEAVE_ONE_OUT_TRIPS", max_leave_one_out_trips)
    coordinates, competing_trips = [0, 1000, 500 + 300j, 500 - 300j], [[2]] * 3
    # Three trips would reach the privacy threshold only if the held-out trip were counted.
    assert (
        score_walks(make_city(coordinates, [[0, 3, 1]] * 3 + competing_trips))[
            "Interior F1"
        ].to_list()
        == [0] * 3
    )
    assert (
        score_walks(make_city(coordinates, [[0, 3, 1]] * 4 + competing_trips))[
            "Interior F1"
        ].to_list()
        == [1] * 4
    )


def test_trips_use_distinct_stops_and_endpoints_count_as_hits():
    city = make_city([0, 100, 200, 9000], [[0, 1, 0], [0, 3, 0, 2]])
    assert score_walks(city).rows() == [pytest.approx((1, 2 / 3, 2 / 3, 0, 0))]


def test_intervals_are_clustered_by_photographer():
    [result] = summarize_cities({"Town": make_scores((0, 1), (0, 1), (1, 0), (1, 0))})
    assert str(result.build_row()["F1"]) == "0.500 ± 0.980"
    [single_result] = summarize_cities({"Town": make_scores((0, 0))})
    assert (str(single_result.build_row()["F1"]), str(single_result.build_row()["Ratio"])) == (
        "0.000",
        "",
    )


def test_macro_average_covers_only_cities_with_published_result():
    cities = {"Osaka": make_scores((0, 1), (1, 0)), "Toronto": make_scores((0, 1), (1, 1), (2, 1))}
    *_, mean = summarize_cities(cities | {"Rome": make_scores((0, 0))})
    assert (mean.trip_count, mean.poirank_f1) == (5, pytest.approx((0.745 + 0.754) / 2))
    assert str(mean.build_row()["F1"]) == "0.750 ± 0.490"


def test_summary_without_trips_raises_error():
    with pytest.raises(UserError, match="no trip of 3 or more stops"):
        summarize_cities({"Town": score_walks(make_city(range(3), [[0, 1, 2]], has_time=False))})


def test_cross_validated_f1_exceeds_poirank_and_popularity_in_toronto(
    shared_data_directory, monkeypatch
):
    monkeypatch.setattr(walks, "MAX_LEAVE_ONE_OUT_TRIPS", 0)
    [result] = summarize_cities(
        {"Toronto": score_walks(load_benchmark_city(shared_data_directory / "visits", "Toro"))}
    )
    f1, _, interior_f1, baseline_interior_f1 = result.means
    assert f1 > result.poirank_f1
    assert interior_f1 > 1.3 * baseline_interior_f1
