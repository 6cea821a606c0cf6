import pytest

from pipeline.core.overrides import LandmarkOverrides
from tests.factories.captions import compute_names, describe_rows, make_photo_rows

BRIDGE = make_photo_rows(9, title="Pont Haudaudine")
UNNAMED = make_photo_rows(9)


def match_articles(rows, articles):
    """Return the title of each landmark's article, which the factory uses as its summary."""
    return describe_rows(rows, articles=articles).landmarks["summary"].to_list()


@pytest.mark.parametrize(
    ("articles", "expected"),
    [
        ({"Pont Haudaudine (Nantes)": 250}, "Pont Haudaudine (Nantes)"),
        ({"Pont Haudaudine": 350}, None),
        ({"Pont des Arts": 10}, None),
        ({"Haudaudine Brothers Bank": 10, "Haudaudine Bridge": 200}, "Haudaudine Bridge"),
        ({"Pont Haudaudine (a)": 200, "Pont Haudaudine (b)": 50}, "Pont Haudaudine (b)"),
        ({}, None),
    ],
)
def test_article_must_be_in_range_and_share_an_informative_word(articles, expected):
    assert match_articles(BRIDGE, articles) == [expected]


def test_article_matches_only_the_closer_of_two_landmarks():
    rows = [*BRIDGE, *make_photo_rows(9, 1, title="Pont Anne")]
    overrides = {rank: LandmarkOverrides(name="Pont Neuf") for rank in (0, 1)}
    landmarks = describe_rows(rows, overrides=overrides, articles={"Pont Neuf": 180}).landmarks
    assert landmarks["summary"].to_list() == [None, "Pont Neuf"]


def test_landmark_that_takes_a_title_counts_as_named():
    articles = {"Battle of Ys": 5, "Ys Castle, Brittany": 20}
    landmark = describe_rows(UNNAMED, articles=articles).landmarks.row(0, named=True)
    expected = {
        "name": "Ys Castle",
        "name_source": "catalog",
        "name_support": 1.0,
        "name_position": None,
        "is_named": True,
        "themes": ["castles"],
        "article_url": "/wiki/1",
    }
    assert {column: landmark[column] for column in expected} == expected


def test_title_is_a_reference_for_positional_names():
    rows = [*UNNAMED, *make_photo_rows(3, 1)]
    assert compute_names(rows, articles={"Ys Castle": 20}) == ["Ys Castle", "Near Ys Castle"]


def test_title_replaces_a_partial_name_also_in_its_views():
    rows = [
        *make_photo_rows(20, title="Tour Lefèvre"),
        *make_photo_rows(3, 1, title="Tour Lefèvre"),
    ]
    names = compute_names(rows, articles={"Lefèvre Utile Tower": 0})
    assert names == ["Lefèvre Utile Tower", "View of Lefèvre Utile Tower"]


def test_curator_name_is_kept_and_still_gets_its_article():
    overrides = {0: LandmarkOverrides(name="Pont Haudaudine")}
    articles = {"Old Haudaudine Bridge": 20}
    landmarks = describe_rows(UNNAMED, overrides=overrides, articles=articles).landmarks
    expected = ("Pont Haudaudine", "curator", "Old Haudaudine Bridge")
    assert landmarks["name", "name_source", "summary"].row(0) == expected


@pytest.mark.parametrize(
    ("title", "expected"), [("Pont Anne", None), ("Château Dobrée", "Ys Castle")]
)
def test_tags_match_only_an_article_of_the_same_place_type(title, expected):
    rows = [*make_photo_rows(20, title=title), *make_photo_rows(4, tags="ys castle")]
    assert match_articles(rows, {"Ys Castle": 50}) == [expected]


@pytest.mark.parametrize(("distance_m", "expected"), [(60, "Ys Cathedral"), (140, None)])
def test_title_of_town_and_place_type_matches_that_type_at_short_range(distance_m, expected):
    articles = {"Ys Cathedral": distance_m, "Ys Castle": 10, "Ys Zoo": 900}
    assert match_articles(make_photo_rows(9, title="Cathédrale Saint-Jean"), articles) == [expected]
