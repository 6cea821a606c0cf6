from math import hypot, log2, sqrt, sumprod

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.core.destination_info import DestinationInfo
from pipeline.core.overrides import TagOverrides
from tests.factories.tag_profiles import (
    compare_tagged_rows,
    get_neighbors,
    get_tag_weights,
    make_photographer_rows,
    make_profile,
    make_tagged_rows,
)

TAGS = ["beach", "surf", "castle", "wine"]
PHOTO_LISTS = st.lists(
    st.tuples(st.sampled_from("xyz"), st.sets(st.sampled_from(TAGS), min_size=1)),
    min_size=1,
    max_size=8,
)


@pytest.fixture(scope="module")
def example():
    """Ten photos. "dune" occurs in one destination, and "nikon" is blacklisted."""
    return compare_tagged_rows(
        a=make_photographer_rows("ann", "beach,surf", "beach,nikon", "beach,dune")
        + make_photographer_rows("bob", "beach,castle"),
        b=make_photographer_rows("cat", "beach,castle,nikon", "castle")
        + make_photographer_rows("dan", "castle,surf"),
        c=make_photographer_rows("eve", "castle,wine", "wine"),
        d=make_photographer_rows("fay", "wine"),
    )


@pytest.mark.parametrize(
    ("system", "expected"),
    [
        ("A", {"beach": 4 * log2(4 / 2), "surf": log2(4 / 2), "castle": log2(4 / 3)}),
        ("B", {"beach": 4 * log2(4 / 2), "surf": log2(4 / 2), "castle": log2(4 / 3)}),
        ("C", {"beach": 4 * 10 / 5, "surf": 10 / 2, "castle": 10 / 5}),
        ("D", {"beach": 4 * 4 / 4 * 2 / 2, "surf": 4 / 1 * 1 / 2, "castle": 4 / 1 * 1 / 2}),
    ],
)
def test_weights_match_worked_example(example, system, expected):
    assert get_tag_weights(example, system, "a") == pytest.approx(expected)


def test_scores_and_shared_tags_match_worked_example(example):
    """The tag "surf" contributes but is private: it has one photographer per destination."""
    norm_a, norm_b, norm_c = hypot(8, 5, 2), hypot(2, 5, 6), sqrt(2**2 + (20 / 3) ** 2)
    assert list(get_neighbors(example, "C", "a").items()) == [
        ("b", (pytest.approx((5 * 5 + 8 * 2 + 2 * 6) / norm_a / norm_b), ["beach", "castle"])),
        ("c", (pytest.approx(2 * 2 / norm_a / norm_c), ["castle"])),
    ]


def test_system_a_keeps_top_100_tags_and_system_b_keeps_all():
    tags = ",".join(f"word{first}{second}" for first in "abcdefghij" for second in "abcdefghij")
    result = compare_tagged_rows(
        a=make_tagged_rows(2, tags) + make_tagged_rows(1, "surf"),
        b=make_tagged_rows(1, "surf"),
        c=make_tagged_rows(1, "wine"),
    )
    assert get_neighbors(result, "A", "a") == {}
    assert list(get_neighbors(result, "B", "a")) == ["b"]


def test_profile_keeps_toponyms_and_drops_hidden_tags():
    rome = DestinationInfo("Rome", 41.9, 12.5, country="Italy")
    overrides = TagOverrides(hidden=frozenset({"rude"}))
    profile = make_profile(make_tagged_rows(2, "italy,ruins,rude"), rome, overrides)
    assert set(profile.filter(section="random")["key"]) == {"italy", "ruins"}
    assert "rude" not in profile["key"]


@settings(max_examples=20)
@given(PHOTO_LISTS, PHOTO_LISTS)
def test_system_d_equals_cosine_of_photographer_counts(first_photos, second_photos):
    def make_rows(photos):
        return [{"photographer": name, "tags": ",".join(sorted(tags))} for name, tags in photos]

    def count_photographers(photos):
        return [len({name for name, tags in photos if tag in tags}) for tag in TAGS]

    first, second = count_photographers(first_photos), count_photographers(second_photos)
    result = compare_tagged_rows(
        a=make_rows(first_photos),
        b=make_rows(second_photos),
        c=make_tagged_rows(1, ",".join(TAGS)),  # Prevents pruning of single-destination tags.
    )
    score, _ = get_neighbors(result, "D", "a").get("b", (0, []))
    assert score == pytest.approx(sumprod(first, second) / hypot(*first) / hypot(*second))
