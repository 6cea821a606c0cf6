"""Worked examples of Chen et al. (2014), §6.3.1 and Eq. 18–21."""

from math import log2

import numpy as np
import pytest
from scipy.sparse import csr_array

from pipeline.evaluate.recommend.config import RatingProtocolConfig
from pipeline.evaluate.recommend.rating_splits import RatingSplit, split_ratings
from tests.factories.interactions import make_interactions, make_two_group_trips

CONFIG = RatingProtocolConfig()
INTERACTIONS = make_interactions(make_two_group_trips(25), 12)


def find_withheld_ratings(split):
    return (INTERACTIONS.visited - split.train.visited).toarray()


def test_each_fold_withholds_a_fifth_and_each_rating_is_withheld_twice():
    withheld = [find_withheld_ratings(split_ratings(INTERACTIONS, i, CONFIG)) for i in range(10)]
    assert [matrix.sum() for matrix in withheld] == [20] * 10
    assert (sum(withheld) == 2 * INTERACTIONS.visited.toarray()).all()


def test_validation_split_has_no_test_rating():
    test_ratings = find_withheld_ratings(split_ratings(INTERACTIONS, 3, CONFIG))
    split = split_ratings(INTERACTIONS, 3, CONFIG, is_validation=True)
    assert split.train.visited.sum() == split.train.term_uses.height == 60
    assert not (test_ratings * split.train.visited.toarray()).any()
    assert not (test_ratings[split.photographer_indices] * split.held_out.toarray()).any()


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        ("Precision", [1 / 3]),  # The second photographer has no rating above 1.5.
        ("Recall", [2 / 3, 1]),
        ("MAP", [(1 / 3) / 2]),
        ("nDCG", [(1 + 3 / log2(3)) / (3 + 2 + 1 / log2(3)), 1]),  # Eq. 21 spares position 2.
    ],
)
def test_eq_18_to_21(metric, expected):
    train = make_interactions([[0], [0]], 5)
    held_out = csr_array([[0, 1, 0, 3, 2], [0, 0, 1, 0, 0]])
    split = RatingSplit(train, np.arange(2), train, held_out, CONFIG.relevance_threshold)
    rankings = split.rank_landmarks(-np.tile(np.arange(5.0), (2, 1)))
    assert rankings[0, :5].tolist() == [1, 2, 3, 4, -1]
    assert split.look_up_ratings(rankings).compute_metric(metric, 3) == pytest.approx(expected)
