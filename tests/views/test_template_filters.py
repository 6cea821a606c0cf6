import pytest

from wanderlens.views import template_filters


@pytest.mark.parametrize(
    "filter_name, arguments, expected",
    [
        ("format_count", [0, "sight"], "0 sights"),
        ("format_count", [1, "sight"], "1 sight"),
        ("format_count", [1001, "photo"], "1,001 photos"),
        ("format_count", [1234567], "1,234,567"),
        ("format_distance", [0], "10 m"),
        ("format_distance", [950], "0.9 km"),
        ("format_distance", [1_234_000], "1,234 km"),
        ("format_duration", [0], "1 min"),
        ("format_duration", [120], "2 h"),
        ("format_duration", [75], "1 h 15 min"),
        ("format_series", [[]], ""),
        ("format_series", [["{0}"]], "{0}"),
        ("format_series", [["{1}", "b", "{c}"]], "{1}, b and {c}"),
        ("format_theme_series", [["castles", "bridges"]], "castles and bridges"),
        ("format_host", ["https://www.museum.example/a?b"], "museum.example"),
        ("format_host", ["https://museum.example@other.example#a"], "other.example"),
        ("format_months", [[1, 5, 12]], "January, May and December"),
        ("format_date", ["2027-01-04"], "4 January 2027"),
        ("build_density_paths", ["103" + "0" * 13 + "1"], ["M0 0h0M1 1h0", "", "M2 0h0"]),
    ],
)
def test_filter_returns_expected_text(filter_name, arguments, expected):
    assert getattr(template_filters, filter_name)(*arguments) == expected
