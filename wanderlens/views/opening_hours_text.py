"""OpenStreetMap `opening_hours` expressions as text in the request's language.

The library has no syntax tree, so the tokens of its canonical spelling are translated.
"""

import calendar
import re
from datetime import date
from typing import NamedTuple

from babel import dates
from flask_babel import gettext, pgettext
lazy import opening_hours

from wanderlens.views.languages import get_locale

WEEKDAYS = "Mo", "Tu", "We", "Th", "Fr", "Sa", "Su"
MONTHS = "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"
EVERY_DAY_SELECTORS = "", "24/7", "Mo-Su", "Mo-Su,PH", "PH,Mo-Su"
LEAP_YEAR = 2000
OPEN_AIR_PLACE_TYPES = frozenset(
    {
        *("square", "market square", "street", "steps", "quarter", "town", "bridge"),
        *("statue", "column", "fountain", "mural"),
        *("river", "lake", "quay", "harbour", "bay", "beach", "shore", "headland"),
        *("mountain", "hill", "rock", "cliff", "valley", "meadow", "forest", "trail"),
    }
)
"""The place types that usually have no entrance, so that missing hours need no warning."""

_RULE_PATTERN = re.compile(
    r"""(?P<separator>;\ |,\ |\ \|\|\ )?
    (?P<days>[^;|"]*?)\ ?
    (?P<times>(?:\(?(?:\d\d:\d\d|sunrise|sunset|dawn|dusk)[^\ ;"]*?(?=,\ |[\ ;]|$)))?\ ?
    (?P<state>closed|unknown)?\ ?
    (?:"(?P<comment>[^"]*)")?
    (?=;\ |\ \|\|\ |$|(?(times),\ |(?(state),\ |(?(comment),\ |$))))""",
    re.VERBOSE,
)
"""A comma ends a rule only after its times, state or comment; before them it lists days."""
_DAY_TOKEN_PATTERN = re.compile(
    rf"""(?P<month>{"|".join(MONTHS)})(?:\ (?P<day>\d\d?)\b)?
    |(?P<weekday>{"|".join(WEEKDAYS)})(?:\[(?P<ordinals>[-\d,]+)\])?
    |PH|SH|easter|week|,\ ?|(?<!\ )-|\ (?=[A-Z][a-z]\b|[PS]H)""",
    re.VERBOSE,
)
_TIME_TOKEN_PATTERN = re.compile(r"00:00-(?:24|00):00|[a-z]+|[-+]\d\d:\d\d\)|[-,+]")


class OpeningRule(NamedTuple):
    """One line of a timetable. A later rule overrides an earlier one."""

    days: str
    """Empty if `hours` is free text."""
    hours: str


def list_opening_rules(expression: str) -> list[OpeningRule]:
    """Translate each rule of `expression`. Text that does not parse is returned unchanged."""
    if not opening_hours.validate(expression):
        return [OpeningRule("", expression)]
    schedule = opening_hours.OpeningHours(expression, auto_country=False, auto_timezone=False)
    return [_translate_rule(match) for match in _RULE_PATTERN.finditer(str(schedule)) if match[0]]


def _translate_rule(rule: re.Match[str]) -> OpeningRule:
    times = _TIME_TOKEN_PATTERN.sub(_translate_time_token, rule["times"] or "")
    state = rule["state"] and _translate_keyword(rule["state"])
    hours = " ".join(filter(None, [times, state]))
    if comment := rule["comment"]:
        hours = f"{hours} ({comment})" if hours else comment
    if rule["separator"] == " || " and rule["days"] in ("", "24/7"):
        days = pgettext("opening hours", "otherwise")
    elif rule["days"] in EVERY_DAY_SELECTORS:
        days = pgettext("opening hours", "daily") if times or not hours else ""
    else:
        days = _DAY_TOKEN_PATTERN.sub(_translate_day_token, rule["days"])
    return OpeningRule(days, hours or pgettext("opening hours", "all day"))


def _translate_day_token(token: re.Match[str]) -> str:
    locale = get_locale()
    if token["month"]:
        month, day = MONTHS.index(token["month"]) + 1, int(token["day"] or 0)
        if not day:
            return str(dates.get_month_names("abbreviated", "stand-alone", locale)[month])
        # The syntax allows "Apr 31" for the end of a month.
        day = min(day, calendar.monthrange(LEAP_YEAR, month)[1])
        return dates.format_skeleton("MMMd", date(LEAP_YEAR, month, day), locale=locale)
    if token["weekday"]:
        names = dates.get_day_names("abbreviated", "stand-alone", locale)
        weekday = str(names[WEEKDAYS.index(token["weekday"])])
        if token["ordinals"] == "-1":
            return gettext("last %(weekday)s of the month", weekday=weekday)
        if ordinals := token["ordinals"]:
            numbers = ordinals.replace(",", ", ")
            return gettext(
                "%(weekday)s no. %(numbers)s of the month", weekday=weekday, numbers=numbers
            )
        return weekday
    return _translate_keyword(token[0])


def _translate_time_token(token: re.Match[str]) -> str:
    is_all_day = token[0].startswith("00:00")
    return pgettext("opening hours", "all day") if is_all_day else _translate_keyword(token[0])


def _translate_keyword(keyword: str) -> str:
    translations = {
        "-": "–",
        ",": ", ",
        " ": ": ",  # Between a season and its weekdays.
        "+": " " + pgettext("opening hours", "or later"),
        "PH": pgettext("opening hours", "public holidays"),
        "SH": pgettext("opening hours", "school holidays"),
        "easter": pgettext("opening hours", "Easter"),
        "week": pgettext("opening hours", "week") + " ",
        "closed": pgettext("opening hours", "closed"),
        "unknown": pgettext("opening hours", "unconfirmed"),
        "sunrise": pgettext("opening hours", "sunrise"),
        "sunset": pgettext("opening hours", "sunset"),
        "dawn": pgettext("opening hours", "dawn"),
        "dusk": pgettext("opening hours", "dusk"),
    }
    return translations.get(keyword, keyword)
