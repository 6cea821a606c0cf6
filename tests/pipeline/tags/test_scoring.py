from math import log

import pytest

from tests.factories.captions import describe_rows


def test_worked_example_of_equations_6_to_10():
    rows = [
        {"landmark_rank": 0, "tags": "tower,river", "photographer": "ann"},
        {"landmark_rank": 0, "tags": "tower", "photographer": "ann"},
        {"landmark_rank": 0, "tags": "tower"},
        {"landmark_rank": 0},
        {"landmark_rank": 1, "tags": "tower"},
        {"landmark_rank": 1},
        {"landmark_rank": 2, "tags": "river"},
        {"landmark_rank": None, "tags": "tower"},
    ]
    tower, river = describe_rows(rows).scores.filter(landmark_rank=0).to_dicts()
    assert (tower["photo_count"], tower["photographer_count"]) == (3, 2)
    assert tower["tf"] == 3 / 4
    assert tower["idf"] == pytest.approx(log(4 / 2))
    assert tower["mtf"] == pytest.approx((3 / 4 + 1 / 2) / 3)
    assert tower["score"] == pytest.approx(3.6 * log(2))
    assert river["score"] == pytest.approx(0.6 * log(2))


def test_single_landmark_ranks_tags_by_photographer_count():
    album = [{"tags": "ann", "photographer": "ann"}] * 20
    scores = describe_rows([*album, {"tags": "tower"}, {"tags": "tower"}]).scores
    assert scores["photographer_count"].to_list() == [2, 1]
    assert scores["score"].to_list() == pytest.approx([2 * log(2), log(2)])
