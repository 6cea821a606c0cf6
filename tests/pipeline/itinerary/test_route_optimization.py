from itertools import permutations

import numpy as np
import pytest

from pipeline.itinerary.config import WalkPlanningConfig
from pipeline.itinerary.route_optimization import compute_insertion_costs, optimize_stop_order
from tests.factories.trips import make_random_coordinates

CONFIG = WalkPlanningConfig()


def compute_distances(coordinates):
    return np.abs(coordinates[:, None] - coordinates)


def compute_length(coordinates):
    return np.abs(np.diff(coordinates)).sum(axis=-1)


@pytest.mark.parametrize(("is_open_ended", "expected"), [(False, [[2]]), (True, [[2], [4]])])
def test_insertion_cost_is_new_legs_minus_replaced_leg(is_open_ended, expected):
    costs = compute_insertion_costs(np.array([[3.0], [4.0]]), np.array([5.0]), is_open_ended)
    assert costs.tolist() == expected


@pytest.mark.parametrize(
    ("is_open_ended", "expected"), [(True, [0, 2, 3, 1]), (False, [0, 2, 1, 3])]
)
def test_last_stop_moves_only_in_open_ended_route(is_open_ended, expected):
    coordinates = np.array([0, 300, 100, 200], dtype=complex)
    assert (
        optimize_stop_order(compute_distances(coordinates), is_open_ended, CONFIG).tolist()
        == expected
    )


def test_shuffled_circle_is_restored():
    circle = 1000 * np.exp(2j * np.pi * np.arange(30) / 29)
    shuffled = circle[[0, *np.random.default_rng(0).permutation(28) + 1, 29]]
    order = optimize_stop_order(compute_distances(shuffled), is_open_ended=False, config=CONFIG)
    assert compute_length(shuffled[order]) == pytest.approx(compute_length(circle))


@pytest.mark.parametrize("is_open_ended", [True, False])
def test_mean_length_is_within_half_a_percent_of_optimum(is_open_ended):
    suffix = [] if is_open_ended else [7]
    interiors = permutations(range(1, 8 - len(suffix)))
    all_orders = np.array([[0, *interior, *suffix] for interior in interiors])
    ratios = []
    for seed in range(40):
        coordinates = make_random_coordinates(8, seed=seed)
        order = optimize_stop_order(compute_distances(coordinates), is_open_ended, CONFIG)
        assert sorted(order) == list(range(8))
        optimum = compute_length(coordinates[all_orders]).min()
        ratios.append(compute_length(coordinates[order]) / optimum)
    assert np.mean(ratios) < 1.005
