"""Evaluation of OpenStreetMap `opening_hours` expressions."""

import datetime
from collections.abc import Sequence
from zoneinfo import ZoneInfo

lazy import opening_hours

from pipeline.itinerary.multiday.models import MINUTES_PER_DAY, Interval, OpeningWindows
from pipeline.sights.models import CLOSED_EXPRESSIONS


def compute_opening_windows(
    expression: str,
    dates: Sequence[datetime.date | None],
    coordinates: tuple[float, float],
    timezone: str | None,
    country_code: str | None,
) -> list[OpeningWindows]:
    """Evaluate `expression` on each of `dates`, in local time.

    `coordinates` (latitude, longitude) and `timezone` determine sunrise and sunset, and
    `country_code` the public holidays. The windows are unknown for a date of None, and for an
    expression that is empty or does not parse. One of `CLOSED_EXPRESSIONS` needs no date.
    """
    if expression in CLOSED_EXPRESSIONS:
        return [OpeningWindows((), is_known=True)] * len(dates)
    if not expression or not any(dates):
        return [OpeningWindows()] * len(dates)
    schedule = _parse_expression(expression, coordinates, timezone, country_code)
    return [
        _evaluate_date(schedule, date) if schedule and date else OpeningWindows() for date in dates
    ]


def _parse_expression(
    expression: str, coordinates: tuple[float, float], timezone: str | None, country: str | None
) -> opening_hours.OpeningHours | None:
    zone = ZoneInfo(timezone) if timezone else None
    try:
        return opening_hours.OpeningHours(
            expression, zone, country, coordinates, auto_country=False
        )
    # The library's type stubs omit its exceptions.
    except opening_hours.UnknownCountryError:  # type: ignore[attr-defined]
        return _parse_expression(expression, coordinates, timezone, None)
    except opening_hours.ParserError:  # type: ignore[attr-defined]
        return None


def _evaluate_date(schedule: opening_hours.OpeningHours, date: datetime.date) -> OpeningWindows:
    midnight = datetime.datetime.combine(date, datetime.time())
    open_intervals: list[Interval] = []
    uncertain_intervals: list[Interval] = []
    next_midnight = midnight + datetime.timedelta(days=1)
    for start, end, state, comment in schedule.intervals(midnight, next_midnight):
        if state == opening_hours.State.CLOSED:
            continue
        opens, closes = _to_minute(start, date), _to_minute(end, date)
        # The library takes a bare comment, such as "by appointment", for open all day.
        is_bare_comment = bool(comment) and closes - opens == MINUTES_PER_DAY
        is_open = state == opening_hours.State.OPEN and not is_bare_comment
        intervals = open_intervals if is_open else uncertain_intervals
        if intervals and intervals[-1][1] == opens:  # A change of comment splits an interval.
            opens = intervals.pop()[0]
        intervals.append((opens, closes))
    if uncertain_intervals and not open_intervals:
        return OpeningWindows(tuple(uncertain_intervals), is_known=False)
    return OpeningWindows(tuple(open_intervals), is_known=True)


def _to_minute(time: datetime.datetime | None, date: datetime.date) -> int:
    if time is None or time.date() > date:
        return MINUTES_PER_DAY
    return time.hour * 60 + time.minute
