import numpy as np
import pytest

from pipeline.routing.detours import fit_region_detours
from pipeline.routing.travel_costs import TravelCosts
from tests.factories.trips import make_city

SIGHTS = np.array([0, 3000, 6000, 9000, 4500j, -9000j])
"""A chain of four sights, and two outlying ones."""


def fit_detours(photographer_count):
    # Every leg takes equally long, and the one to sight 4 is half as long as the others.
    trips = [[0, 3], [0, 4], [5, 0]] * photographer_count
    return fit_region_detours(SIGHTS, make_city(SIGHTS, trips).stops)


def test_estimate_grows_only_to_region_that_photographers_reach_slowly():
    costs = TravelCosts.from_bytes(TravelCosts(detours=fit_detours(10)).to_bytes())
    matrix = costs.compute_matrix(SIGHTS[:1], SIGHTS[3:], "drive")
    assert matrix.metres[0] / 1.45 == pytest.approx([9000, 2 * 4500, 9000])
    assert not matrix.is_routed.any()


def test_few_photographers_are_no_evidence():
    assert fit_detours(9) is None
