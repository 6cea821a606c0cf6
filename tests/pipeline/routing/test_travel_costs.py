import numpy as np
import pytest

from pipeline.routing.config import NetworkConfig, RoutingConfig
from pipeline.routing.travel_costs import TravelCosts
from tests.factories.streets import make_travel_costs, make_way

DETOUR = 0, 300j, 400 + 300j, 400
"""1,000 m between two points that are 400 m apart."""


def find_leg(ways, origin=0, target=400, mode="walk"):
    return make_travel_costs(ways, [origin, target]).find_legs([origin, target], mode)[0]


def make_grid(size, spacing_m=100):
    steps = [index * spacing_m for index in range(size)]
    columns = [make_way(*(complex(x, y) for y in steps)) for x in steps]
    return columns + [make_way(*(complex(x, y) for x in steps)) for y in steps]


@pytest.mark.parametrize("points", [DETOUR, DETOUR[::-1]])
def test_leg_follows_way_in_either_direction(points):
    leg = find_leg([make_way(*points)])
    assert (leg.mode, leg.metres, leg.is_routed) == ("walk", 1000, True)
    assert leg.minutes == pytest.approx(1000 / 75, abs=0.02)
    assert np.abs(np.diff(leg.path)).sum() == pytest.approx(1000, abs=1)


def test_landmark_joins_way_between_its_nodes():
    assert find_leg([make_way(-900, 900)], 10j, 400 + 10j).metres == pytest.approx(400, abs=12)


@pytest.mark.parametrize(
    ("tags", "expected_m"),
    [
        ({}, 400),
        ({"highway": "residential", "oneway": "-1"}, 400),
        ({"access": "private", "foot": "yes"}, 400),
        ({"highway": "cycleway", "foot": "designated"}, 400),
        ({"highway": "cycleway"}, 1000),
        ({"access": "private"}, 1000),
        ({"foot": "no"}, 1000),
        ({"highway": "motorway"}, 1000),
        ({"highway": None, "route": "ferry", "foot": "yes"}, 1000),
    ],
)
def test_walk_obeys_access_tags(tags, expected_m):
    assert find_leg([make_way(*DETOUR), make_way(0, 400, **tags)]).metres == expected_m


def test_steps_are_slower_than_footway():
    leg = find_leg([make_way(0, 400, highway="steps")])
    assert leg.metres == 400
    assert leg.minutes > 2 * 400 / 75


def test_bridge_does_not_connect_to_way_below():
    ways = [make_way(-300, 300), make_way(300, 300 + 300j, 300j, -300j, bridge="yes")]
    assert find_leg(ways, -300, -300j).metres == 1800


def test_walk_crosses_square_but_not_its_surroundings():
    outline = 0, 200j, 200 + 200j, 200 + 100j, 120 + 100j, 120, 0
    entrances = [make_way(0, -50), make_way(200 + 200j, 250 + 200j), make_way(200 + 100j, 250)]
    ways = [make_way(*outline, highway="pedestrian", area="yes"), *entrances]
    assert find_leg(ways, 0, 200 + 200j).metres == 283
    assert find_leg(ways, 0, 200 + 100j).metres > 240  # The straight line is 224 m.


def test_drive_obeys_oneway_and_prefers_faster_class():
    ways = [
        make_way(0, 3000, highway="primary", oneway="yes"),
        make_way(0, 3000, highway="living_street"),
        make_way(0, 1000j, 3000 + 1000j, 3000, highway="secondary"),
    ]
    outward, inward = make_travel_costs(ways, [0, 3000]).find_legs([0, 3000, 0], "drive")
    assert (outward.mode, outward.metres, inward.metres) == ("drive", 3000, 5000)
    assert outward.minutes == pytest.approx(6 + 3 / 45 * 60, abs=0.05)


@pytest.mark.parametrize(
    "ways",
    [[], [make_way(5000, 6000)], [make_way(-500, 0), make_way(400, 900)]],
    ids=["no streets", "distant streets", "disconnected streets"],
)
def test_leg_without_route_is_marked_estimate(ways):
    leg = find_leg(ways)
    assert (leg.mode, leg.metres, leg.is_routed, leg.path) == ("walk", 520, False, (0, 400))


def test_small_island_is_not_snapped_to():
    assert find_leg([make_way(*DETOUR), make_way(20, 30)], origin=20).is_routed


def test_long_detour_is_estimated_only_if_map_data_lacks_footways():
    points = 0, 600j, 400 + 600j, 400
    assert find_leg([make_way(*points)]).metres == 1600
    assert not find_leg([make_way(*points, highway="primary")]).is_routed


@pytest.mark.parametrize(
    ("ways", "target"), [([], 16_000), ([make_way(0, 1500j, 900 + 1500j, 900)], 900)]
)
def test_leg_too_long_to_walk_is_transfer_without_path(ways, target):
    leg = find_leg(ways, target=target)
    assert (leg.mode, leg.is_routed, leg.path) == ("transfer", False, ())


def test_short_leg_of_trip_by_car_is_walked():
    assert [leg.mode for leg in TravelCosts().find_legs([0, 300, 9000], "drive")] == [
        "walk",
        "drive",
    ]


def test_precomputed_and_stored_costs_equal_searched_ones():
    points = np.random.default_rng(0).uniform(0, 700, (9, 2)) @ [1, 1j]
    matrices = []
    for sight_count in 0, 6, 9:
        config = RoutingConfig(NetworkConfig(precomputed_sight_count=sight_count))
        content = make_travel_costs(make_grid(8), points, config=config).to_bytes()
        matrices.append(TravelCosts.from_bytes(content).compute_matrix(points, points).minutes)
    np.testing.assert_allclose(matrices[1:], [matrices[0]] * 2)


def test_ring_is_diamond_on_grid_and_circle_without_streets():
    centre = 1000 + 1000j
    [ring] = make_travel_costs(make_grid(21), [centre]).compute_rings(centre, [10])
    [estimate] = TravelCosts().compute_rings(centre, [10])
    radii_m = np.abs(ring.outline - centre)
    assert (ring.is_routed, estimate.is_routed) == (True, False)
    assert (radii_m.min(), radii_m.max()) == pytest.approx((750 / 2**0.5, 750), rel=0.12)
    np.testing.assert_allclose(np.abs(estimate.outline - centre), 750 / 1.3)
