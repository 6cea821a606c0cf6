from datetime import date

import pytest

from pipeline.itinerary.multiday.models import OpeningWindows
from pipeline.itinerary.multiday.opening_windows import compute_opening_windows

MONDAY, BASTILLE_DAY = date(2027, 5, 3), date(2027, 7, 14)


def evaluate_expression(expression, day=MONDAY, country_code="FR"):
    return compute_opening_windows(expression, [day], (45.76, 4.83), "Europe/Paris", country_code)[
        0
    ]


@pytest.mark.parametrize(
    ("expression", "day", "expected"),
    [
        ("Mo 10:00-12:00,14:00-18:30", MONDAY, ((600, 720), (840, 1110))),
        ("Tu-Su 10:00-18:00", MONDAY, ()),
        ("24/7", MONDAY, ((0, 1440),)),
        ("20:00-02:00", MONDAY, ((0, 120), (1200, 1440))),
        ("10:00-18:00; PH off", BASTILLE_DAY, ()),
        ("10:00-18:00", date(2027, 3, 28), ((600, 1080),)),  # Clocks go forward.
    ],
)
def test_windows_are_local_minutes(expression, day, expected):
    assert evaluate_expression(expression, day) == OpeningWindows(expected, is_known=True)


def test_sunset_is_in_time_zone_of_destination():
    [(_, closes)] = evaluate_expression("09:00-sunset").intervals
    assert closes == pytest.approx(20 * 60 + 50, abs=10)


@pytest.mark.parametrize("expression", ["", "tous les jours sauf le mardi", '"by appointment"'])
def test_unusable_expression_is_unknown(expression):
    assert evaluate_expression(expression) == OpeningWindows()


def test_country_without_holiday_calendar_keeps_weekly_hours():
    assert evaluate_expression("10:00-11:00; PH off", country_code="ZZ").intervals == ((600, 660),)
