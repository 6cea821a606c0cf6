import numpy as np
import pytest

from pipeline.similarity.config import SimilarityQueryConfig
from pipeline.similarity.ranking import (
    ScaledVector,
    SparseWeights,
    explain_pair,
    filter_related_tags,
    rank_destinations,
)

CONFIG = SimilarityQueryConfig()


def make_vector(weights_by_id, private_ids=()):
    tag_ids = np.array(list(weights_by_id))
    weights = np.array(list(weights_by_id.values()))
    return ScaledVector(tag_ids, weights, ~np.isin(tag_ids, private_ids))


def make_postings(weights_by_id):
    return SparseWeights(np.array(list(weights_by_id)), np.array(list(weights_by_id.values())))


def test_pair_explanation_scores_private_tags_but_lists_only_public_ones():
    first = make_vector({0: 0.5, 1: 0.4, 2: 0.7, 3: 0.1}, private_ids=[1])
    second = make_vector({0: 0.6, 1: 0.5, 2: 0.1, 4: 0.4, 5: 0.4}, private_ids=[4])
    explanation = explain_pair(first, second, 10, CONFIG)
    assert explanation.score == pytest.approx(0.3 + 0.2 + 0.07)
    assert explanation.shared.ids.tolist() == [0, 2]
    assert explanation.shared.weights == pytest.approx([0.3, 0.07])
    assert explanation.first_distinctive.ids.tolist() == []  # 2 is shared, and 3 weighs little.
    assert explanation.second_distinctive.ids.tolist() == [5]


def test_destination_ranking_drops_weak_and_mainly_minor_matches():
    postings = {
        "canal": make_postings({1: 0.5, 2: 0.9, 3: 0.1, 4: 0.1}),
        "statue": make_postings({1: 0.2, 3: 0.9}),
    }
    matches = rank_destinations({"canal": 8, "statue": 6}, postings, 5, CONFIG)
    assert list(matches.items()) == [
        (2, (pytest.approx(0.72), ["canal"])),
        (1, (pytest.approx(0.52), ["canal", "statue"])),
    ]


def test_related_tags_exclude_synonyms_and_common_words():
    candidates = ["bridge", "puente", "sky", "fiume", "seine", "river", "people", "gothic"]
    assert filter_related_tags("pont", candidates) == ["river", "seine", "gothic"]
