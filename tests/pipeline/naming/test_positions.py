import json
from dataclasses import replace

import pytest

from pipeline.naming.models import Relation, RelativePosition, format_position
from tests.factories.captions import NANTES, describe_rows, make_photo_rows

OFFSHORE_TOWN = replace(NANTES, lon=-5.0)
"""No locality of the gazetteer competes with its centre."""


@pytest.mark.parametrize(
    ("position", "expected"),
    [
        (RelativePosition(Relation.SIDE, "iPark", 90, 50), "iPark, east side"),
        (RelativePosition(Relation.VIEW, "Keep", 90, 500), "View of Keep"),
        (RelativePosition(Relation.DIRECTED_VIEW, "Keep", 180, 500), "View of Keep from the south"),
        (RelativePosition(Relation.NEAR, "Keep", 0, 234), "Near Keep"),
        (RelativePosition(Relation.NEAR, "{Keep}", 0, 234, "Ruins"), "Ruins near {Keep}"),
        (RelativePosition(Relation.DIRECTION, "Keep", 350, 234), "North of Keep"),
        (RelativePosition(Relation.DISTANCE, "Keep", 0, 234), "200 m north of Keep"),
        (
            RelativePosition(Relation.DISTANCE, "Keep", 0, 234, None, 3, 2),
            "230 m north of Keep (2)",
        ),
        (RelativePosition(Relation.DISTANCE, None, 225, 1414), "1.4 km south-west of the centre"),
    ],
)
def test_format_position_renders_each_relation(position, expected):
    assert format_position(position) == expected


def describe_row_of_landmarks(landmark_count, titles):
    """Describe landmarks at 200 m intervals; `titles` maps a rank to (count, title)."""
    rows = [row for rank in range(landmark_count) for row in make_photo_rows(3, rank)]
    for rank, (count, title) in titles.items():
        rows += make_photo_rows(count, rank, title=title)
    return describe_rows(rows, OFFSHORE_TOWN).landmarks


def test_stored_position_has_reference_bearing_and_distance_and_reproduces_the_name():
    landmarks = describe_row_of_landmarks(3, {0: (9, "Tour Bretagne")})
    position = RelativePosition(**json.loads(landmarks["name_position"][2]))
    assert position == RelativePosition(Relation.DISTANCE, "Tour Bretagne", 90, 400)
    assert format_position(position) == landmarks["name"][2] == "400 m east of Tour Bretagne"
    assert landmarks["name_position"][0] is None


def test_precision_increases_until_the_name_is_unique():
    assert describe_row_of_landmarks(2, {})["name"].to_list() == [
        "Near the centre",
        "East of the centre",
    ]
    names = describe_row_of_landmarks(53, {})["name"][50:].to_list()
    assert names == [f"{km} km east of the centre" for km in (10, 10.2, 10.4)]


def test_landmark_far_from_every_named_one_refers_to_the_centre():
    landmarks = describe_row_of_landmarks(11, {10: (9, "Tour Bretagne")})
    assert landmarks["name"][2] == "400 m east of the centre"
    assert landmarks["name"][3] == "1.4 km west of Tour Bretagne"


@pytest.mark.parametrize(
    ("title", "rank", "expected"),
    [
        ("Tour Bretagne", 2, "View of Tour Bretagne"),
        ("Parc de Procé", 2, "Parc de Procé, east side"),
        ("Tour Bretagne", 20, "4 km east of Tour Bretagne"),
    ],
)
def test_buildings_have_views_and_areas_have_sides_within_range(title, rank, expected):
    assert (
        describe_row_of_landmarks(21, {0: (30, title), rank: (3, title)})["name"][rank] == expected
    )
