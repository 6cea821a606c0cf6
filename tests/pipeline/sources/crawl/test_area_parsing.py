import pytest

from pipeline.core.errors import UserError
from pipeline.sources.crawl.area_parsing import parse_areas


def test_file_may_list_names_points_and_boxes(tmp_path):
    path = tmp_path / "places.txt"
    lines = "# Holidays\nRome, Italy\n\n-33.9, 18.4  # the Cape\n1,2,5\n1,2,1.1,2.1\n1,2,5"
    path.write_text(lines, encoding="utf-8-sig")
    rome, cape, point, box = parse_areas([str(path)], None)
    assert rome.circle == pytest.approx((41.89, 12.51, 9_900), abs=0.01)
    assert (cape.circle, point.circle) == ((-33.9, 18.4, 3_000), (1, 2, 5_000))
    assert box.boxes == ((1, 2, 1.1, 2.1),)


def test_homonym_error_lists_unambiguous_names():
    with pytest.raises(UserError, match="towns are named 'Rome'") as error:
        parse_areas(["Rome"], None)
    full_names = str(error.value).split('"')[1::2]
    assert "Rome, Georgia, United States" in full_names
    assert len(parse_areas(full_names[:2], None)) == 2


def test_every_top_destination_resolves_to_unique_area():
    assert len(parse_areas(["top"], None)) == 228


@pytest.mark.parametrize(
    ("argument", "expected_message"),
    [
        ("Xqzzy", "No town or file"),
        ("139.7,35.6", "latitude first"),
        ("1,2,500", "between 0.05 and 100 km, got 500"),
        ("2,1,1,2", "Invalid bounding box"),
        ("1,2,3,4,5", "Invalid place"),
    ],
)
def test_invalid_place_raises_user_error(argument, expected_message):
    with pytest.raises(UserError, match=expected_message):
        parse_areas([argument], None)
