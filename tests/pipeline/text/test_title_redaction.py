import pytest

from pipeline.text.title_redaction import redact_title


@pytest.mark.parametrize(
    "title",
    [
        *("20150906_100737", "IMG_0042", "DSC01234", "harbour.JPG", "Bubbles 28", "Lyon-7"),
        *("2015-09-06 10.07.37", "Sep 6, 2015", "6 septembre", "Pond at 5pm", "Pond at 10:07"),
        *("Um 9 Uhr", "Day 3", "Sunday walk", "2015年9月6日", "九月六日", "6 сентября", "(2)"),
    ],
)
def test_file_names_dates_and_times_are_removed(title):
    assert redact_title(title) == ""


@pytest.mark.parametrize("title", ["St. Paul's (west front)", "Vista al mar", "青石塔"])
def test_other_titles_are_unchanged(title):
    assert redact_title(title) == title


def test_segments_without_timing_are_kept():
    assert redact_title("Jordan Pond - Maine, 6 Sept 2015 (IMG_7)") == "Jordan Pond, Maine"
