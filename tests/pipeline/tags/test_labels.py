from dataclasses import replace

import pytest

from pipeline.text.normalization import normalize_text
from tests.factories.captions import NANTES, build_vocabulary, make_photo_rows


def build_label(tag, titles=(), other_tags="", country="FR"):
    rows = [
        *make_photo_rows(2, tags=f"{tag},{other_tags}"),
        *({"title": title} for title in titles),
    ]
    return build_vocabulary(rows, replace(NANTES, country_code=country))[normalize_text(tag)][
        "label"
    ]


def test_label_takes_spaces_capitals_and_accents_from_titles():
    titles = ["ile feydeau", "ILE FEYDEAU", "Ile Feydeau", "Ile Feydeau", "Île Feydeau at night"]
    assert build_label("ilefeydeau", titles) == "Île Feydeau"


def test_sentence_initial_capital_does_not_imply_a_proper_noun():
    assert build_label("heron", ["Heron"]) == "heron"
    assert build_label("graslin", ["Evening in Graslin"]) == "Graslin"


@pytest.mark.parametrize(
    ("tag", "other_tags", "country", "expected"),
    [
        ("placedubouffay", "", "FR", "place du bouffay"),
        ("trafalgarsquare", "", "GB", "trafalgar square"),
        ("julesverne", "jules,verne", "FR", "jules verne"),
        ("streetart", "", "FR", "street art"),
        ("eglise", "", "FR", "église"),
        ("großergarten", "", "DE", "großer garten"),
        ("theaterplatz", "", "DE", "theaterplatz"),
        ("carpet", "", "GB", "carpet"),
    ],
)
def test_tag_absent_from_titles_is_segmented_into_known_words(tag, other_tags, country, expected):
    assert build_label(tag, other_tags=other_tags, country=country) == expected
