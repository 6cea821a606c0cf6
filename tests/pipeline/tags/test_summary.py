import random

import polars as pl
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from pipeline.core.overrides import LandmarkOverrides, TagOverrides
from pipeline.naming.stage import NAME_SCHEMA
from pipeline.tags.summary import TAG_SUMMARY_SCHEMA, build_tag_cloud
from pipeline.tags.vocabulary import build_tags
from tests.factories.captions import (
    NANTES,
    describe_rows,
    get_keys,
    make_labeled_photos,
    make_photo_rows,
)

SQUARE = [
    *make_photo_rows(5, tags="fountain,nikon,nantes"),
    *make_photo_rows(3, tags="tram"),
    {"tags": "mum"},
    *make_photo_rows(3, 1, tags="tram,kiosk"),
]


def get_tag_keys(descriptions):
    return [get_keys(tags) for tags in descriptions.landmarks["tags"]]


def list_cloud_keys(rows, overrides=TagOverrides()):
    tags = build_tags(make_labeled_photos(rows), NANTES, overrides)
    return build_tag_cloud(tags, size=100)["key"].to_list()


def test_dropped_and_single_photographer_tags_are_not_shown():
    descriptions = describe_rows(SQUARE)
    assert get_tag_keys(descriptions) == [["fountain", "tram"], ["kiosk", "tram"]]
    assert list_cloud_keys(SQUARE) == ["tram", "fountain", "kiosk"]


def test_fragments_of_a_multiword_tag_are_not_shown():
    rows = [*make_photo_rows(4, tags="louis xiv,statue"), *make_photo_rows(3, tags="louis,xiv")]
    assert get_tag_keys(describe_rows(rows)) == [["louisxiv", "statue"]]
    assert list_cloud_keys(rows) == ["louisxiv", "statue"]


def test_tag_hidden_at_one_landmark_remains_at_others():
    descriptions = describe_rows(
        SQUARE, overrides={0: LandmarkOverrides(hidden_tags=frozenset({"tram"}))}
    )
    assert get_tag_keys(descriptions) == [["fountain"], ["kiosk", "tram"]]
    assert descriptions.scores.filter(dropped="curator")["landmark_rank", "photo_count"].rows() == [
        (0, 3)
    ]


def test_globally_hidden_tag_is_absent_from_lists_names_and_themes():
    rows = make_photo_rows(6, tags="zoo", title="Zoo")
    assert describe_rows(rows).landmarks["name", "themes"].row(0) == ("Nantes Zoo", ["animals"])
    overrides = TagOverrides(hidden=frozenset({"zoo"}))
    descriptions = describe_rows(rows, tag_overrides=overrides)
    assert descriptions.landmarks["name", "themes", "tags"].row(0) == ("Near the centre", [], [])
    assert list_cloud_keys(rows, overrides) == []


def test_pinned_tags_come_first_regardless_of_score():
    pins = LandmarkOverrides(pinned_tags=("nikon", "unused", "kiosk", "tram"))
    descriptions = describe_rows(SQUARE, overrides={0: pins})
    assert get_tag_keys(descriptions)[0] == ["nikon", "kiosk", "tram", "fountain"]
    assert descriptions.landmarks["topics"][0][0]["key"] == "nikon"


def test_schema_is_stable_without_terms_or_landmarks():
    for rows in (SQUARE, make_photo_rows(3), make_photo_rows(3, None, tags="tram")):
        assert describe_rows(rows).landmarks.schema == pl.Schema(NAME_SCHEMA | TAG_SUMMARY_SCHEMA)
    assert list_cloud_keys(make_photo_rows(3, None, tags="tram")) == ["tram"]


TOKENS = [
    "the",
    "de",
    "Pont",
    "Anne",
    "Nantes",
    "zoo",
    "St.",
    "'",
    "-",
    ",",
    "39",
    "ß",
    "İ",
    "塔",
    "<b",
]
TEXTS = st.lists(st.sampled_from(TOKENS), max_size=4).map(" ".join)


@given(st.lists(st.lists(st.tuples(st.integers(1, 6), TEXTS, TEXTS), min_size=1), min_size=1))
def test_arbitrary_captions_yield_a_unique_name_per_landmark(landmark_captions):
    rows = [
        row
        for rank, captions in enumerate(landmark_captions)
        for count, title, tags in captions
        for row in make_photo_rows(count, rank, title=title, tags=tags.lower())
    ]
    assert len(set(filter(None, describe_rows(rows).landmarks["name"]))) == len(landmark_captions)


def test_names_and_tags_do_not_depend_on_the_order_of_photos():
    rows = [
        *SQUARE,
        *make_photo_rows(2, title="Place Royale"),
        *make_photo_rows(2, title="Place royale"),
    ]
    shuffled = random.Random(1).sample(rows, len(rows))
    first, second = (
        describe_rows(each).landmarks["name", "themes", "tags"] for each in (rows, shuffled)
    )
    assert_frame_equal(first, second)
