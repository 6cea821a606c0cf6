import numpy as np
import pytest

from pipeline.itinerary.config import StopTrainingConfig
from pipeline.itinerary.stop_scoring import Legs, compute_stop_features
from tests.factories.trips import make_random_coordinates, make_walk_planner

CONFIG = StopTrainingConfig()


def compute_leg_features(planner, start, end, interior_count, candidates, trip_positions=None):
    """Return the candidates × features array of one leg."""
    legs = Legs(np.array([[start]]), np.array([[end]]), interior_count)
    return compute_stop_features(
        planner.statistics,
        planner.coordinates,
        legs,
        np.array(candidates),
        planner.feature_config,
        None if trip_positions is None else np.array([trip_positions]),
    )[0]


def test_features_match_worked_example():
    planner = make_walk_planner([0, 1000, 360 + 480j], [[0, 2]] * 6 + [[2, 1]] * 3 + [[0, 1]] * 4)
    [features] = compute_leg_features(planner, 0, 1, interior_count=2, candidates=[2])
    # The candidate is 600 m from the start and 800 m from the end: a 400 m detour on 1000 m.
    share = 6 / (10 + 10) + 3 / (7 + 10)
    expected = [1 + 9, (1 + 6 / 3) * (1 + 3 / 3), 1 + 30 * share, 4, 5, 4 / 3, 3**0.5, 4**0.5]
    assert np.exp(features) == pytest.approx(expected)


@pytest.mark.parametrize("other_trip_count", [2, 3])
def test_training_features_leave_own_trip_out(other_trip_count):
    coordinates, trip = make_random_coordinates(14), list(range(14))
    with_trip = make_walk_planner(coordinates, [trip] * (other_trip_count + 1))
    without_trip = make_walk_planner(coordinates, [trip] * other_trip_count)
    interior = trip[1:-1]
    actual = compute_leg_features(with_trip, 0, 13, 12, interior, trip_positions=interior)
    assert actual == pytest.approx(compute_leg_features(without_trip, 0, 13, 12, interior))


def test_too_few_trips_keep_prior_weights():
    planner = make_walk_planner(make_random_coordinates(5), [[0, 1, 2]] * (CONFIG.min_trips - 1))
    assert tuple(planner.feature_weights) == CONFIG.prior_weights


def test_random_trips_flatten_scores_relative_to_prior():
    rng = np.random.default_rng(0)
    trips = [rng.permutation(25)[:3].tolist() for _ in range(600)]
    planner = make_walk_planner(make_random_coordinates(25), trips)
    features = compute_leg_features(planner, 0, 1, 1, range(2, 25))
    assert (features @ planner.feature_weights).std() < (features @ CONFIG.prior_weights).std() / 4


def test_weights_maximize_log_posterior():
    rng = np.random.default_rng(1)
    trips = [rng.permutation(30)[:4].tolist() for _ in range(20)]
    planner = make_walk_planner(make_random_coordinates(30), trips)

    def compute_log_posterior(weights):
        total = -CONFIG.prior_strength / 2 * np.square(weights - CONFIG.prior_weights).sum()
        for start, *interior, end in trips:
            candidates = interior + sorted(set(range(30)) - {start, end, *interior})
            positions = [1, 2] + [0] * 26
            scores = compute_leg_features(planner, start, end, 2, candidates, positions) @ weights
            total += scores[:2].mean() - np.log(np.exp(scores).sum())
        return total

    perturbed_weights = planner.feature_weights + 0.01 * np.vstack([np.eye(8), -np.eye(8)])
    optimum = compute_log_posterior(planner.feature_weights)
    assert optimum > max(map(compute_log_posterior, perturbed_weights))
