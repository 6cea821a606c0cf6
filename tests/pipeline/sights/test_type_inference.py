import polars as pl
import pytest

from pipeline.core.geo import LocalProjection
from pipeline.naming.mentions import MENTION_SCHEMA
from pipeline.naming.stage import REFERENCE_SCHEMA
from pipeline.sights.config import TypeInferenceConfig
from pipeline.sights.type_inference import find_town_landmarks, find_type_in_name, infer_place_types
from pipeline.text.place_types import PLACE_TYPES_BY_NAME
from pipeline.text.themes import THEME_LABELS


def infer_first_type(name, term_counts, catalog_type=None, references=(), town_ranks=frozenset()):
    """Type a landmark of 100 photographers that lies next to a cathedral."""
    landmarks = pl.DataFrame(
        {
            "name": [name, "Cathédrale Saint-Jean"],
            "place_type": pl.Series([catalog_type, None], dtype=pl.String),
        }
    ).with_columns(
        landmark_rank=pl.row_index(),
        local_name=pl.lit(None, pl.String),
        is_named=True,
        photographer_count=100,
    )
    rows = [
        (0, key, key, False, count, count, 0, 0, 1.0, 1.0) for key, count in term_counts.items()
    ]
    mentions = pl.DataFrame(rows, MENTION_SCHEMA, orient="row")
    reference_table = pl.DataFrame(references, REFERENCE_SCHEMA, orient="row")
    config = TypeInferenceConfig()
    return infer_place_types(landmarks, mentions, reference_table, town_ranks, config).row(0)


def test_vocabulary_refers_to_known_themes_and_types():
    for place_type in PLACE_TYPES_BY_NAME.values():
        assert set(place_type.themes) <= THEME_LABELS.keys()
        assert {place_type.family, *place_type.refines} <= PLACE_TYPES_BY_NAME.keys()


@pytest.mark.parametrize(
    "name, expected",
    [
        ("Frauenkirche", "church"),
        ("Tower Bridge", "bridge"),
        ("Royal Palace, Dam Square", "palace"),
        ("Centre Commercial de la Part-Dieu", "mall"),
        ("Théâtre antique de Fourvière", "ancient theatre"),
        ("Rundkino", "cinema"),
        ("Claremont Hotel", "hotel"),
        ("Hôtel-Dieu", "building"),
        ("Skate Park", "skate park"),
        ("Lady of the Lake", None),
        ("", None),
    ],
)
def test_type_in_name(name, expected):
    assert find_type_in_name(name) == PLACE_TYPES_BY_NAME.get(expected)


@pytest.mark.parametrize(
    "name, term_counts, expected",
    [
        ("Zwinger", {"palace": 16, "statue": 9}, ("palace", "tags")),
        ("Zwinger", {"palace": 4}, ("attraction", None)),
        ("Zwinger", {"river": 40}, ("attraction", None)),
        ("Centrum Galerie", {"mall": 10}, ("mall", "tags")),
        ("Pont Bonaparte", {"cathedral": 60}, ("bridge", "name")),
    ],
)
def test_terms_type_a_landmark_only_where_its_name_does_not(name, term_counts, expected):
    assert infer_first_type(name, term_counts) == expected


def test_terms_for_a_visible_neighbor_are_no_evidence():
    assert infer_first_type("Zwinger", {"church": 20}, references=[(0, 1, 15)])[0] == "attraction"


def test_catalog_type_overrides_name_and_terms():
    assert infer_first_type("Palais Garnier", {"palace": 50}, "opera house") == (
        "opera house",
        "catalog",
    )


@pytest.mark.parametrize(
    "name, expected", [("Loschwitz", "town"), ("Bar Harbor", "town"), ("Hyde Park", "park")]
)
def test_namesake_of_a_town(name, expected):
    assert infer_first_type(name, {}, town_ranks={0})[0] == expected


def test_town_must_lie_at_the_landmark():
    landmarks = pl.DataFrame(
        {"name": ["Turin", "Villeurbanne"], "x": 0.0, "y": 0.0, "is_named": True}
    )
    landmarks = landmarks.with_row_index("landmark_rank")
    assert find_town_landmarks(landmarks, LocalProjection(45.767, 4.88), 3000) == {1}
