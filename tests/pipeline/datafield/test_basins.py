import numpy as np
import pytest

from pipeline.datafield.basins import NOISE, Basins, build_merge_tree
from pipeline.datafield.potential import PotentialField


def find_basins(points, masses, noise_threshold=0):
    field = PotentialField(np.array(points, dtype=float), np.array(masses, dtype=float), sigma=40)
    basins = Basins(field, noise_threshold)
    return basins, basins.label_nodes(field.nearest_nodes).tolist()


@pytest.mark.parametrize("x", [0, 7, 233, 310, -333])
def test_two_masses_give_the_analytic_maxima_and_saddle(x):
    basins, labels = find_basins([[x, x], [x + 120, x]], [10, 10.5])
    assert labels == [1, 0]
    assert basins.peaks == pytest.approx(np.array([[x + 120, x], [x, x]]), abs=2)
    assert basins.peak_potentials == pytest.approx([10.5, 10], rel=0.2)
    assert basins.adjacent_pairs.tolist() == [[0, 1]]
    assert basins.saddle_potentials == pytest.approx([20.5 * np.exp(-(1.5**2))], rel=0.2)


def test_masses_closer_than_sqrt_two_sigma_share_a_maximum():
    basins, labels = find_basins([[0, 0], [40, 0]], [5, 5])
    assert labels == [0, 0]
    assert basins.peaks == pytest.approx(np.array([[20, 0]]), abs=1)


def test_maximum_below_the_noise_threshold_is_noise():
    assert find_basins([[0, 0], [500, 0]], [5, 2], noise_threshold=3)[1] == [0, NOISE]


def test_basins_merge_in_order_of_descending_saddle_potential():
    basins, labels = find_basins([[0, 0], [140, 0], [240, 0], [5000, 0]], [12, 10, 8, 6])
    assert labels == [0, 1, 2, 3]
    tree = build_merge_tree(basins)
    assert tree.parents.tolist() == [0, 0, 1, 3]
    assert tree.cut_at_level(5).tolist() == [0, 1, 2, 3]
    assert tree.cut_at_level(2).tolist() == [0, 1, 1, 3]
    assert tree.cut_at_level().tolist() == [0, 0, 0, 3]
    assert build_merge_tree(basins, lambda higher, *_: higher > 0).cut_at_level().tolist() == [
        0,
        1,
        1,
        3,
    ]
