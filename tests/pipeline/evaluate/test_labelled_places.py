from pathlib import Path

import polars as pl
import pytest

from pipeline.core.errors import UserError
from pipeline.evaluate.labelled_places import (
    LabelledPlace,
    ThemeScore,
    evaluate_sights,
    read_labelled_places,
)
from pipeline.text.themes import THEME_LABELS

PLACES = [
    LabelledPlace("Pont Quimby", [], 0.0, 0.0, 100, ["bridges"], ["water"]),
    LabelledPlace("Zorn Castle", ["Altes Schloss"], 0.01, 0.0, 100, ["castles"], []),
    LabelledPlace("Yarrow Park", [], 0.02, 0.0, 100, ["parks"], []),
]


def make_landmarks(*rows):
    columns = ["name", "lat", "themes", "role", "is_named"]
    return pl.DataFrame(rows, columns, orient="row").with_columns(
        local_name=None, lon=0.0, photographer_count=5
    )


def test_each_top_sight_gets_a_verdict():
    landmarks = make_landmarks(
        ("Quimby Bridge", 0.0, [], "sight", True),
        ("Quimby", 0.0005, [], "sight", True),
        ("Altes Schloss", 0.015, [], "sight", True),
        ("Ferrari", 0.01, [], "sight", True),
        ("Near Yarrow Park", 0.02, [], "sight", False),
        ("Yarrow Park", 0.02, [], "spot", True),
    )
    scores = evaluate_sights(landmarks, PLACES)
    verdicts = [sight.verdict for sight in scores.top_sights]
    assert verdicts == ["correct", "duplicate", "misplaced", "unlisted", "unnamed"]
    assert (scores.correct_count, scores.named_count, scores.clustered_count) == (1, 4, 5)
    assert scores.reached_places == {"Pont Quimby", "Yarrow Park"}


def test_theme_scores_list_incorrect_unlabelled_and_missing_sights():
    landmarks = make_landmarks(
        ("Quimby Bridge", 0.0, ["castles", "water"], "sight", True),
        ("Zorn Castle", 0.01, ["castles"], "sight", True),
        ("Ferrari", 0.03, ["castles"], "sight", True),
    )
    assert evaluate_sights(landmarks, PLACES).themes == [
        ThemeScore("castles", 3, ["Quimby Bridge"], ["Ferrari"], []),
        ThemeScore("water", 1, [], [], []),
        ThemeScore("bridges", 0, [], [], ["Quimby Bridge"]),
    ]


@pytest.mark.parametrize("destination", ["lyon", "dresden", "acadia"])
def test_bundled_labels_use_known_themes(destination, pytestconfig):
    path = Path(pytestconfig.rootpath, "benchmarks", "labelled_places", f"{destination}.csv")
    places = read_labelled_places(path)
    themes = {theme for place in places for theme in place.themes + place.optional_themes}
    assert len(places) > 80
    assert themes <= THEME_LABELS.keys()


@pytest.mark.parametrize("separator", [";", "\t"])
def test_spreadsheet_export_is_read(tmp_path, separator):
    text = "Name;Aliases;Latitude;Longitude;Radius m;Themes\nMill;A | B;45,5;4,25;50;museums\n"
    (path := tmp_path / "labels.csv").write_text(text.replace(";", separator), "utf-8-sig")
    expected = LabelledPlace("Mill", ["A", "B"], 45.5, 4.25, 50, ["museums"], [])
    assert read_labelled_places(path) == [expected]


@pytest.mark.parametrize(
    ("content", "expected_message"), [("", "empty"), ("name,lat,lon\nA,1,2\n", "radius_m")]
)
def test_missing_content_is_named(tmp_path, content, expected_message):
    (path := tmp_path / "labels.csv").write_text(content)
    with pytest.raises(UserError, match=expected_message):
        read_labelled_places(path)


@pytest.mark.parametrize(
    ("row", "expected_message"),
    [
        ("A,,,2,50,,", "Row 1 .* lacks"),
        ("Total,,183,2,50,,", "Row 1 .* lacks"),
        ("A,,1,2,50,Parks,", "unknown theme 'Parks'"),
    ],
)
def test_invalid_row_is_named(tmp_path, row, expected_message):
    (path := tmp_path / "labels.csv").write_text(f"{','.join(LabelledPlace._fields)}\n{row}\n")
    with pytest.raises(UserError, match=expected_message):
        read_labelled_places(path)
