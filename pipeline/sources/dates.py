"""Parsing of capture dates. A time is the camera's clock, unless it is marked as UTC."""

import re
import time
from collections.abc import Callable, Mapping
from functools import cache

import polars as pl
lazy from babel.dates import get_day_names, get_month_names

from pipeline.core.errors import UserError
from pipeline.core.time_units import SECONDS_PER_DAY
from pipeline.sources.columns import DATE_PARTS
from pipeline.sources.options import ImportOptions
from pipeline.sources.value_parsing import parse_integers, parse_numbers, repair_matching
from pipeline.text.normalization import normalize_column, normalize_text

MIN_YEAR, MAX_YEAR = 1826, 2100  # The first photograph dates from 1826.
MIN_SERIAL_DAY, MAX_SERIAL_DAY = 10_000, 73_000  # spreadsheet dates from 1927 to 2099
UNIX_EPOCH_SERIAL_DAY = 25_569
TWO_DIGIT_YEAR_PIVOT = 69  # As in POSIX, 69 is 1969 and 68 is 2068.
FLICKR_YEAR_GRANULARITY = 6  # From this granularity up, the month and day are placeholders.
FLICKR_NULL_DATE_PATTERN = r"^0000|^....-00|^[ :]*$"

# Tried first, because a fixed format parses ten times as fast as the general patterns.
COMMON_FORMATS = ("%Y-%m-%d %H:%M:%S", "%Y-%m-%d", "%Y-%m-%d %H:%M:%S.0", "%Y-%m-%dT%H:%M:%S")
# No month name means different months in two of these languages.
MONTH_NAME_LANGUAGES = ("en", "fr", "de", "es", "it", "pt", "nl")
TIME_PATTERN = (
    r"(?:^|[\st,_])(?<hour>\d\d?)[:h](?<minute>\d\d)(?::(?<second>\d\d)(?:[.,]\d+)?)?"
    r"\s*(?:(?<meridiem>[ap])\.?m\b)?(?:\s*(?:utc|gmt)?[-+]\d\d:?\d*)?"
)
DOTTED_TIME_PATTERN = r"(\d\d\s+\d\d?)\.(\d\d)(?:\.(\d\d))?$"  # as in Finland and Italy
YEAR_FIRST_PATTERN = r"^(?<year>\d{4})[-/.:年]\s?(?<month>\d\d?)(?:[-/.:月]\s?(?<day>\d\d?))?"
YEAR_LAST_PATTERN = (
    r"^(?<left>\d\d?)(?<separator>[-/.])\s?(?<middle>\d\d?)[-/.]\s?(?<year>\d{4}|\d\d)\b"
)
COMPACT_PATTERN = r"^((?:19|20)\d\d)([01]\d)([0-3]\d)(?:[t_ ]?(\d\d)(\d\d)(\d\d)z?)?$"

UTC_FORMATS = ("%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S UTC", "%Y-%m-%d %H:%M:%S+00:00")
UTC_PATTERN = (
    r"(?i)\d\s?z\b|\b(?:utc|gmt)(?:$|[^-+ ]| [^-+])"
    r"|(?::\d\d|\.\d+|\s|utc|gmt)[-+]00(?::?00)?(?:$|[^:\d])"
    r"|^-?(?:\d{9,10}|\d{12,13}|\d{15,19})(?:[.,]\d+)?$"
)
FULL_DATETIME_PATTERN = r"^(?:19[89]|20\d)\d[-/:]\d\d[-/:]\d\d[ T]\d"
TWO_DIGIT_DATE_PATTERN = r"^(\d\d)[-/.]\s?(\d\d?)[-/.]\s?(\d\d)(\D|$)"
# Applied in order to lower-case text, to give times the form of `TIME_PATTERN`.
TIME_REWRITES = {
    r"[(\[][^\d()\[\]]*[)\]]$": "",  # a zone name, as in JavaScript's dates
    r"\b([ap])\.\s?m\b\.?": "${1}m",
    "오후|下午|午後|晚上|傍晚|μ\\.μ\\.": " pm ",
    "오전|上午|午前|早上|凌晨|π\\.μ\\.": " am ",
    r"(\d)\s?[년월]\s?": "$1-",
    r"(\d)\s?[日일]": "$1 ",
    r"(\d)\s?[時时点시]\s?(\d\d?)\s?[分분](?:\s?(\d\d?)\s?[秒초])?": "$1:$2:$3",
    r"(\d)\s?[時时点시]": "$1:00",
    r":(\d)\b": ":0$1",
    r"(:\d\d):(\s|$)": "$1$2",
    r"\b([ap]m)\s+(\d\d?:[\d:]+)": "$2 $1",
    r"(\s\d\d?)(?:\.(\d\d))(?:\.\d\d)?\s?([ap]m)\b": "$1:$2 $3",
    r"(\s\d\d?)\s?([ap]m)\b": "$1:00 $2",
}
TIME_REWRITE_TRIGGER_PATTERN = r"[ap]\.\s?m|[ap]m\s+\d|[\s.]\d\d?\s?[ap]m|[)\]]|[^\x00-\x7f]|:\d\b"
# Words that can accompany a time without changing it, besides the names of months and weekdays.
NEUTRAL_WORDS_PATTERN = (
    "t|z|h|at|on|of|st|nd|rd|th|er|de|del|le|la|las|il|alle|ore|um|uhr|om|uur|a|à|às|г|taken|sept"
    "|utc|gmt|[a-z]{1,3}[sd]t|[cewm]et|msk|hkt|sgt|ict|pkt|brt|art|[cew]at"
)
MAX_DATE_NUMBER_COUNT = 3
MAX_INVALID_DATE_SHARE = 0.02
MAX_FUTURE_SECONDS = SECONDS_PER_DAY  # Local time is up to 14 hours ahead of UTC.


class DateParser:
    """Parses one file's dates, and keeps the detected order of their parts across its batches.

    If `is_released` is set, it gives the values of version 0.1, on which stored keys depend.
    """

    def __init__(self, options: ImportOptions, is_released: bool = False) -> None:
        self._day_first = options.day_first
        self._year_first = options.year_first
        self._is_released = is_released

    def parse_dates(self, cells: pl.DataFrame) -> pl.DataFrame:
        """Return `taken` in epoch seconds, `has_time`, `is_utc` and `unparsed_date` for `cells`.

        Raise `UserError` if the order of year, month and day is ambiguous.
        """
        text = self._join_date_and_time(cells)
        datetimes, is_partial, is_utc = self._parse_datetimes(text)
        if cells["year"].count():
            parts = pl.DataFrame(parse_integers(cells[part]) for part in DATE_PARTS)
            datetimes = datetimes.fill_null(_combine_date_parts(parts))
        seconds = datetimes.dt.epoch("s")

        granularity = parse_numbers(cells["granularity"]).fill_null(0)
        is_approximate = (
            (granularity > 0)
            | cells["date_unknown"].str.to_lowercase().is_in(["1", "true"]).fill_null(False)
            | cells["has_time"].str.to_lowercase().is_in(["0", "false"]).fill_null(False)
        )
        is_plausible = _is_in_year_range(datetimes)
        if not self._is_released:
            is_plausible &= seconds <= time.time() + MAX_FUTURE_SECONDS
        is_valid = is_plausible & (seconds != 0) & (granularity < FLICKR_YEAR_GRANULARITY)
        is_unparsed = (~is_plausible | is_partial) & seconds.ne_missing(0)
        if is_unparsed.any():
            text = text.fill_null(datetimes.dt.to_string("%F %T")).fill_null(cells["year"])
            is_unparsed &= ~text.str.contains(FLICKR_NULL_DATE_PATTERN)
        # Programs write exactly midnight for a date without a time, which has no time zone.
        has_time = is_valid & (seconds % SECONDS_PER_DAY != 0) & ~is_approximate
        is_utc |= cells["time_zone"].str.contains(r"(?i)^(?:etc/)?(?:utc|gmt|z)$").fill_null(False)
        return pl.select(
            taken=pl.when(is_valid).then(seconds),
            has_time=has_time,
            is_utc=has_time & is_utc & (not self._is_released),
            unparsed_date=pl.when(is_unparsed).then(text),
        )

    def _join_date_and_time(self, cells: pl.DataFrame) -> pl.Series:
        """Append the `clock` column, or else `hour` to `second`, to a `taken` without a time."""
        if not (cells["clock"].count() or (cells["taken"].count() and cells["hour"].count())):
            return cells["taken"]
        date, clock = pl.col("taken").str.strip_suffix(" 00:00:00"), pl.col("clock")
        joined: pl.Expr
        if self._is_released:
            joined = pl.when(clock.str.contains(r"^\d\d?[:h]")).then(date + " " + clock)
        else:
            minute, second = (pl.col(part).fill_null("0").str.zfill(2) for part in DATE_PARTS[4:])
            clock = pl.coalesce(clock, pl.format("{}:{}:{}", "hour", minute, second))
            joined = (
                pl.when(date.str.contains(r"[\sT]\d\d?:|^\d{9}"))
                .then(date)
                .when(clock.str.contains(rf"{FULL_DATETIME_PATTERN}|^\d{{9}}"))
                .then(clock)
                .otherwise(date + " " + clock)
            )
        return cells.select(pl.coalesce(joined, "taken", "clock")).to_series()

    def _parse_datetimes(self, text: pl.Series) -> tuple[pl.Series, pl.Series, pl.Series]:
        """Return the datetimes of `text`, whether a time was dropped, and whether each is UTC."""
        datetimes = pl.repeat(None, len(text), dtype=pl.Datetime("ms"), eager=True)
        is_partial, is_utc = (pl.repeat(False, len(text), eager=True) for _ in range(2))
        indices = text.is_not_null().arg_true()
        has_iso_dates = text.str.contains(r"^\d{4}-").any()
        for date_format in COMMON_FORMATS + UTC_FORMATS if has_iso_dates else ():
            parsed = text[indices].str.to_datetime(
                date_format, strict=False, time_unit="ms", cache=False
            )
            datetimes = datetimes.scatter(indices, parsed)
            if date_format in UTC_FORMATS:
                is_utc.scatter(indices, True)
            indices = indices.filter(~_is_in_year_range(parsed))
            if indices.is_empty():
                break
        if indices.is_empty():
            return datetimes, is_partial, is_utc
        parsed, is_time_dropped = self._parse_any_format(text[indices])
        return (
            datetimes.scatter(indices, parsed),
            is_partial.scatter(indices, is_time_dropped),
            is_utc.scatter(indices, text[indices].str.contains(UTC_PATTERN)),
        )

    def _parse_any_format(self, text: pl.Series) -> tuple[pl.Series, pl.Series]:
        text = repair_matching(text.str.to_lowercase(), COMPACT_PATTERN, _expand_compact_dates)
        numbers = parse_numbers(text)
        if not numbers.has_nulls():
            return _convert_numeric_dates(numbers), numbers.is_null()
        if not self._is_released:
            text = repair_matching(text, TIME_REWRITE_TRIGGER_PATTERN, _rewrite_times)
            text = repair_matching(text, TWO_DIGIT_DATE_PATTERN, self._expand_leading_years)
        text = text.str.replace(DOTTED_TIME_PATTERN, "$1:$2:$3")
        time_parts = text.str.extract_groups(TIME_PATTERN).struct.unnest()
        dates = text.str.replace(TIME_PATTERN, " ").str.strip_chars()
        candidates = [
            dates.str.extract_groups(YEAR_FIRST_PATTERN).struct.unnest(),
            self._parse_year_last_dates(dates),
        ]
        if dates.str.contains(r"\p{L}{3}").any():
            candidates.append(_parse_month_name_dates(dates))
        date_parts = {
            part: pl.coalesce(table[part].cast(pl.Int64, strict=False) for table in candidates)
            for part in ("year", "month", "day")
        }
        hour, meridiem = pl.col("hour").cast(pl.Int64, strict=False), pl.col("meridiem")
        hour = pl.when(meridiem.is_null()).then(hour).otherwise(hour % 12 + 12 * (meridiem == "p"))
        parts = time_parts.with_columns(hour=hour, **date_parts)
        datetimes = _combine_date_parts(parts)
        is_partial = _mark_partial_times(dates, time_parts) & (not self._is_released)
        datetimes = datetimes.dt.truncate("1d").zip_with(is_partial, datetimes)
        return datetimes.fill_null(_convert_numeric_dates(numbers)), is_partial

    def _expand_leading_years(self, text: pl.Series) -> pl.Series:
        """Rewrite dates such as 24-05-04 to 2024-05-04, if they start with the year."""
        left, middle, right, _ = text.str.extract_groups(TWO_DIGIT_DATE_PATTERN).struct.unnest()

        def count_possible(year: pl.Series, month: pl.Series, day: pl.Series) -> int:
            parts = pl.DataFrame({"year": year, "month": month, "day": day})
            dates = _combine_date_parts(parts.with_columns(hour=0, minute=0, second=0))
            return int((dates.dt.epoch("s") <= time.time() + MAX_FUTURE_SECONDS).sum())

        if not self._year_first and self._day_first is None:
            year_first_count = count_possible(left, middle, right)
            year_last_count = max(
                count_possible(right, middle, left), count_possible(right, left, middle)
            )
            # A few invalid dates are no evidence, since a camera's clock can be wrong.
            margin = MAX_INVALID_DATE_SHARE * len(text)
            if abs(year_first_count - year_last_count) <= margin < year_first_count:
                raise UserError(
                    f"the two-digit year is ambiguous in dates such as {text[0][:20]}; add "
                    "--year-first, --day-first or --month-first."
                )
            self._year_first = year_first_count > year_last_count
        if not self._year_first:
            return text
        centuries = pl.when(left.cast(pl.Int64, strict=False) < TWO_DIGIT_YEAR_PIVOT).then(20)
        return pl.select(pl.format("{}{}", centuries.otherwise(19), text)).to_series()

    def _parse_year_last_dates(self, dates: pl.Series) -> pl.DataFrame:
        parts = dates.str.extract_groups(YEAR_LAST_PATTERN).struct
        left, middle = (parts[name].cast(pl.Int64, strict=False) for name in ("left", "middle"))
        if self._day_first is None and (depends_on_order := left != middle).any():
            has_day_first, has_month_first = (left > 12).any(), (middle > 12).any()
            if has_day_first != has_month_first:
                self._day_first = has_day_first
            elif (parts["separator"] == ".").all():  # No locale uses month.day.year.
                self._day_first = True
            else:
                raise UserError(
                    "the order of day and month is ambiguous in dates such as "
                    f"{dates.filter(depends_on_order)[0][:20]}; add --day-first or --month-first."
                )
        day, month = (left, middle) if self._day_first else (middle, left)
        return pl.DataFrame({"year": parts["year"], "month": month, "day": day})


def _rewrite_times(text: pl.Series) -> pl.Series:
    for pattern, replacement in TIME_REWRITES.items():
        text = text.str.replace_all(pattern, replacement)
    return text


def _mark_partial_times(dates: pl.Series, time_parts: pl.DataFrame) -> pl.Series:
    """Return where `dates`, from which `time_parts` were removed, still holds part of a time.

    That is a further number, or an unknown word that could mean "afternoon".
    """
    number_count = dates.str.count_matches(r"\d+")
    has_unknown_word = dates.str.contains(r"\p{L}")
    if has_unknown_word.any():
        has_unknown_word = _remove_words(dates, NEUTRAL_WORDS_PATTERN).str.contains(r"\p{L}")
    if has_unknown_word.any():  # Loading the locales is slow.
        months, weekdays = map(_build_name_pattern, (get_month_names, get_day_names))
        has_month_name = dates.str.contains(months) & ~dates.str.contains(r"\d[-/.]\d\d?[-/.]\d")
        number_count += has_month_name.cast(pl.UInt32)
        known_words = f"{NEUTRAL_WORDS_PATTERN}|{months}|{weekdays}"
        has_unknown_word = _remove_words(dates, known_words).str.contains(r"\p{L}")
    hour, minute = (pl.col(part).cast(pl.Int64, strict=False) for part in ("hour", "minute"))
    is_hour_ambiguous = (hour <= 12) & pl.col("meridiem").is_null()
    is_partial = (
        pl.lit(number_count > MAX_DATE_NUMBER_COUNT)
        | (is_hour_ambiguous & has_unknown_word)
        | (minute >= 60)
    )
    return time_parts.select(is_partial.fill_null(False)).to_series()


def _remove_words(text: pl.Series, words_pattern: str) -> pl.Series:
    return text.str.replace_all(rf"(?:\b|\d)(?:{words_pattern})\b|[年月]|\(.\)", "")


@cache
def _build_name_pattern(get_names: Callable[..., Mapping[int, str]]) -> str:
    """Return a pattern for the names of months or weekdays that Babel's `get_names` supplies."""
    names = {
        re.escape(name.lower().rstrip("."))
        for language in MONTH_NAME_LANGUAGES
        for width in ("wide", "abbreviated")
        for name in get_names(width, locale=language).values()
    }
    return "|".join(sorted(names, reverse=True))


def _expand_compact_dates(dates: pl.Series) -> pl.Series:
    return dates.str.replace(COMPACT_PATTERN, "$1-$2-$3 $4:$5:$6")


def _parse_month_name_dates(dates: pl.Series) -> pl.DataFrame:
    words = dates.str.extract_all(r"\p{L}{3,}")
    word_month = normalize_column(pl.element()).replace_strict(_load_month_numbers(), default=None)
    # The last match, because a leading "mar." is the French abbreviation of Tuesday.
    month = words.list.eval(word_month.drop_nulls()).list.last()
    day = dates.str.extract(r"(?:^|\D)(\d\d?)(?:\D|$)")
    year = dates.str.extract(r"(\d{4})").fill_null(dates.str.extract(r"\d\D+(\d\d)$"))
    return pl.DataFrame({"year": year, "month": month, "day": day})


@cache
def _load_month_numbers() -> dict[str, int]:
    return {
        normalize_text(name): month
        for language in MONTH_NAME_LANGUAGES
        for width in ("wide", "abbreviated")
        for month, name in get_month_names(width, locale=language).items()
    }


def _combine_date_parts(parts: pl.DataFrame) -> pl.Series:
    year, month, day, hour, minute, second = (
        pl.col(part).cast(pl.Int64, strict=False) for part in DATE_PARTS
    )
    century = (
        pl.when(year >= 100).then(0).when(year < TWO_DIGIT_YEAR_PIVOT).then(2000).otherwise(1900)
    )
    date = pl.format("{}-{}-{}", year + century, month, day.fill_null(1))
    seconds = (hour.fill_null(0) * 60 + minute.fill_null(0)) * 60 + second.fill_null(0)
    valid_seconds = pl.when(seconds.is_between(0, SECONDS_PER_DAY)).then(seconds)
    midnight = date.str.to_datetime("%Y-%m-%d", strict=False, time_unit="ms")
    return parts.select(midnight + pl.duration(seconds=valid_seconds, time_unit="ms")).to_series()


def _convert_numeric_dates(numbers: pl.Series) -> pl.Series:
    """Convert spreadsheet serial days, and Unix times in s, ms, µs or ns, to datetimes."""
    number = pl.lit(numbers)
    unit_exponent = ((number.abs().log10() - 8) // 3).clip(0, 3)
    seconds = (
        pl.when(number.is_between(MIN_SERIAL_DAY, MAX_SERIAL_DAY))
        .then(((number - UNIX_EPOCH_SERIAL_DAY) * SECONDS_PER_DAY).round())
        .when((number.abs() > MAX_SERIAL_DAY) | (number == 0))  # A bare year is not a date.
        .then((number / 1000**unit_exponent).floor())
    )
    milliseconds = (seconds * 1000).clip(-1e14, 1e14).cast(pl.Int64)
    return pl.select(milliseconds.cast(pl.Datetime("ms"))).to_series()


def _is_in_year_range(datetimes: pl.Series) -> pl.Series:
    return datetimes.dt.year().is_between(MIN_YEAR, MAX_YEAR).fill_null(False)
