from pipeline.core.overrides import LandmarkOverrides
from pipeline.text.lexicon import PLACE_TYPES
from pipeline.text.themes import THEME_LABELS
from tests.factories.captions import describe_rows, make_photo_rows


def compute_themes(rows, **options):
    return describe_rows(rows, **options).landmarks["themes"].to_list()


def test_every_place_type_has_a_valid_theme_or_none():
    assert {place_type.theme for place_type in PLACE_TYPES.values()} <= {*THEME_LABELS, ""}


def test_name_theme_precedes_keyword_compute_themes_any_language():
    rows = [
        *make_photo_rows(4, title="Pont Anne"),
        *make_photo_rows(6, tags="pochoir"),
        *make_photo_rows(2, tags="bier"),
    ]
    assert compute_themes(rows) == [["bridges", "street-art", "nightlife"]]


def test_keyword_inside_a_name_is_ignored():
    assert compute_themes(make_photo_rows(6, title="Morning in Bar Harbor")) == [["water"]]


def test_ubiquitous_keyword_applies_only_where_overrepresented():
    rows = [
        row
        for rank in range(5)
        for row in (*make_photo_rows(2, rank, tags="wine"), *make_photo_rows(8, rank))
    ]
    assert compute_themes([*rows, *make_photo_rows(8, 4, tags="wine")]) == [
        [],
        [],
        [],
        [],
        ["food"],
    ]


def test_theme_of_another_named_building_is_excluded():
    church = {"title": "Église Saint-Clair", "tags": "church"}
    rows = [
        *make_photo_rows(20, 0, **church),
        *make_photo_rows(8, 1, title="Pont Anne"),
        *make_photo_rows(6, 1, **church),
    ]
    assert compute_themes(rows) == [["churches"], ["bridges"]]


def test_curator_override_sets_or_clears_themes():
    rows = [
        *make_photo_rows(4, 0, title="Pont Anne"),
        *make_photo_rows(4, 1, title="Pont Haudaudine"),
    ]
    overrides = {0: LandmarkOverrides(themes=("sport",)), 1: LandmarkOverrides(themes=())}
    assert compute_themes(rows, overrides=overrides) == [["sport"], []]
