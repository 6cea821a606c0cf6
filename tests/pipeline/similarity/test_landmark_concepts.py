from math import hypot, log, sqrt

import polars as pl
import pytest

from pipeline.similarity import extract_landmark_concepts
from pipeline.similarity.concept_index import reweight_landmark_concepts
from pipeline.similarity.config import ConceptIndexConfig
from pipeline.text.normalization import normalize_text
from tests.factories.tag_profiles import REMOTE_DESTINATION


def extract_weights(name, counts_by_tag):
    tags = [
        {"key": normalize_text(label), "label": label, "photographer_count": count}
        for label, count in counts_by_tag.items()
    ]
    landmarks = pl.DataFrame({"landmark_rank": [0], "name": [name], "tags": [tags]})
    concepts = extract_landmark_concepts(landmarks, REMOTE_DESTINATION)
    return dict(concepts["concept", "weight"].rows())


def test_weights_match_worked_example():
    counts = {"Zorb Castle": 8, "castillo": 2, "lake": 5, "giraffe": 1}
    castle_count = 8 * 0.5 * 3
    expected = {"castle": sqrt(castle_count / 20), "lake": sqrt(5 / 20)}
    assert extract_weights("Zorb Castle", counts) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["Castle Street Bridge", "Bridge of Kings", "Pont du Monastère"])
def test_name_contributes_only_its_head_concept(name):
    assert list(extract_weights(name, {name: 9})) == ["bridge"]


def test_unconfirmed_partial_mention_is_ignored():
    assert list(extract_weights("Zorb", {"fountain": 4, "Zorb Cathedral": 9})) == ["fountain"]


def test_reweighting_applies_idf_and_minor_discount_and_preserves_norm():
    concepts = pl.DataFrame(
        [(0, 0, "church", 0.4), (0, 0, "mosaic", 0.4), (0, 0, "clock", 0.4), (1, 0, "church", 1)],
        ["landmark_id", "landmark_rank", "concept", "weight"],
        orient="row",
    )
    factors = [log(1 + 2 / 2), log(1 + 2 / 1), 0.5 * log(1 + 2 / 1)]
    expected = [factor / hypot(*factors) * hypot(0.4, 0.4, 0.4) for factor in factors]
    weights = reweight_landmark_concepts(concepts, ConceptIndexConfig())["weight"]
    assert weights.to_list() == pytest.approx([*expected, 1], abs=1e-4)
