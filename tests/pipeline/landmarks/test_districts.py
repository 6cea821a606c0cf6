import numpy as np

from pipeline.datafield.basins import NOISE
from pipeline.landmarks.config import DistrictConfig
from pipeline.landmarks.districts import find_districts

CONFIG = DistrictConfig()


def assign_districts(peaks):
    return find_districts(np.array(peaks, dtype=float), np.full(len(peaks), 9), CONFIG)


def test_three_nearby_landmarks_form_a_district():
    harbour = [[3000, 0], [3200, 50], [3100, 200]]
    pair = [[0, 5000], [100, 5000]]
    old_town = [[0, 0], [200, 0], [0, 250]]
    assert assign_districts(harbour + pair + old_town).tolist() == [0, 0, 0, NOISE, NOISE, 1, 1, 1]


def test_long_chain_is_split_at_the_maximum_diagonal():
    x = np.cumsum(np.random.default_rng(0).uniform(100, 250, 30))
    districts = assign_districts(np.column_stack([x, np.zeros_like(x)]))
    lengths_m = [np.ptp(x[districts == district]) for district in range(districts.max() + 1)]
    assert len(lengths_m) >= 4
    assert max(lengths_m) <= CONFIG.max_diagonal_m
