import json

import polars as pl
import pytest

from pipeline.core.destination_info import DestinationInfo
from pipeline.search.config import SearchConfig
from pipeline.search.index_rows import build_search_rows, iterate_sight_names
from pipeline.search.scoring import NameQuery
from pipeline.search.words import split_words


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("Fourvière", "Basilique Notre-Dame de Fourvière"),
        ("notredame", "Basilique Notre-Dame de Fourvière"),
        ("st jean", "Cathédrale Saint-Jean"),
        ("Saint Paul", "St. Paul's Cathedral"),
        ("moma", "Museum of Modern Art"),
        ("故宫", "北京故宫博物院"),
    ],
)
def test_words_of_a_name_match_better_than_any_prefix_or_typo(query, name):
    config = SearchConfig()
    quality = NameQuery(split_words(query), config).match_name(split_words(name), [])
    assert config.word_quality / 2 < quality < 1


def test_translations_and_names_of_spots_are_aliases_of_the_sight():
    landmarks = pl.DataFrame(
        {
            "landmark_rank": [0, 1, 2],
            "sight_rank": [0, 0, 0],
            "name": ["Uffizi Gallery", "Tribuna", "North of Uffizi Gallery"],
            "is_named": [True, True, False],
            "names": [json.dumps({"it": "Galleria degli Uffizi"}), None, None],
        }
    ).with_columns(local_name=None, place_key=None, place_type=None, photographer_count=5)
    photos = pl.DataFrame({"photographer_index": [0], "lat": [0.0], "lon": [0.0]})
    names = list(iterate_sight_names(landmarks, []))
    rows = build_search_rows(DestinationInfo("Florence", 0, 0), "Firenze", photos, names)
    assert rows.names["landmark_rank", "name", "is_alias"].rows() == [
        (None, "Firenze", False),
        (None, "Florence", True),
        (0, "Uffizi Gallery", False),
        (0, "Galleria degli Uffizi", True),
        (0, "Tribuna", True),
    ]
