"""Removal of what tells when, or in what order, a photo was taken from its title."""

import re
from functools import cache

lazy import babel

CALENDAR_LANGUAGES = ("en", "de", "es", "fr", "it", "nl", "pl", "pt", "ru", "sv", "tr")
SEGMENT_SEPARATOR_PATTERN = re.compile(r"\s[-–—/|·]\s|[,;()\[\]]")
# Any number may be a date, a time or a counter, as in "Jordan Pond 14".
NUMBER_PATTERN = re.compile(r"\d|[〇一二三四五六七八九十][年月日号點点時]")
FILENAME_PATTERN = re.compile(r"(?i)_|\.[a-z]{3,4}$|\.(?:jpe?g|png|gif|tiff?|heic|webp|dng)\b")


def redact_title(title: str) -> str:
    """Return `title` without the segments that may hold a file name, a date or a time.

    "Jordan Pond, 6 Sept 2015" gives "Jordan Pond". In doubt, a segment is removed.
    """
    segments = [segment.strip() for segment in SEGMENT_SEPARATOR_PATTERN.split(title)]
    segments = [segment for segment in segments if segment]
    kept_segments = [segment for segment in segments if not _may_reveal_timing(segment)]
    return title if kept_segments == segments else ", ".join(kept_segments)


def _may_reveal_timing(segment: str) -> bool:
    words = re.findall(r"\w+", segment.casefold())
    is_filename = FILENAME_PATTERN.search(segment)
    return bool(
        is_filename or NUMBER_PATTERN.search(segment) or _load_calendar_words().intersection(words)
    )


@cache
def _load_calendar_words() -> frozenset[str]:
    """Return the names of months and weekdays in `CALENDAR_LANGUAGES`."""
    locales = [babel.Locale(language) for language in CALENDAR_LANGUAGES]
    names = {
        name.casefold()
        for locale in locales
        for calendar_field in (locale.months, locale.days)
        for context in ("format", "stand-alone")
        for name in calendar_field[context]["wide"].values()
    }
    return frozenset(names)
