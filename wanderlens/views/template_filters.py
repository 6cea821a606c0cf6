"""Template filters. Babel supplies the number, plural, list and date conventions."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any, Literal

from babel import dates, lists, numbers
from flask_babel import gettext, ngettext, pgettext

from pipeline.landmarks.density import THUMBNAIL_SHAPE
from pipeline.text.normalization import normalize_text
from pipeline.text.themes import THEME_LABELS
from wanderlens.store.landmark_queries import Landmark
from wanderlens.views.languages import get_language, get_locale
from wanderlens.views.localized_names import (
    format_landmark_name,
    format_local_name,
    translate_country,
    translate_name,
    translate_term,
)
from wanderlens.views.opening_hours_text import list_opening_rules
from wanderlens.views.translations import SOURCE_LANGUAGE

HOUR_LABELS = tuple(f"{hour}:00" for hour in range(24))
DENSITY_LEVELS = "123"
FONT_SIZE_COUNT = 4
MAX_KEYWORDS = 4


def format_count(count: int, noun: str = "") -> str:
    """Format `count` with digit grouping, followed by `noun`, whose English plural is regular."""
    digits = format_number(count)
    return ngettext(*build_count_messages(noun), count, count=digits) if noun else digits


def build_count_messages(noun: str) -> tuple[str, str]:
    """Return the singular and plural message with which `format_count` displays `noun`."""
    return f"%(count)s {noun}", f"%(count)s {noun}s"


def format_number(value: float, decimal_count: int = 0) -> str:
    """Format `value` with digit grouping and exactly `decimal_count` decimals."""
    pattern = f"#,##0.{'0' * decimal_count}" if decimal_count else "#,##0"
    return numbers.format_decimal(round(value, decimal_count), pattern, locale=get_locale())


def format_percent(share: float) -> str:
    """Format `share`, from 0 to 1, as a whole percentage."""
    return numbers.format_percent(share, locale=get_locale())


def format_distance(distance_m: float) -> str:
    """Format `distance_m` metres, rounded to 10 m, 0.1 km or 1 km as the distance grows."""
    if distance_m < 950:
        return f"{max(round(distance_m / 10), 1) * 10} m"
    distance_km = distance_m / 1000
    return f"{format_number(distance_km, decimal_count=1 if distance_km < 20 else 0)} km"


def format_duration(duration_minutes: float) -> str:
    """Format `duration_minutes` as hours and minutes, with a minimum of one minute."""
    hours, minutes = divmod(max(round(duration_minutes), 1), 60)
    parts = [
        hours and gettext("%(hours)s h", hours=hours),
        minutes and gettext("%(minutes)s min", minutes=minutes),
    ]
    return " ".join(part for part in parts if part)


def format_clock_time(minute: int) -> str:
    """Format `minute` after midnight as HH:MM. The next day starts at 24:00."""
    return "{:02}:{:02}".format(*divmod(minute, 60))


def format_weekday_date(day: date) -> str:
    """Format `day` as its weekday, day and month."""
    return dates.format_skeleton("MMMMEEEEd", day, locale=get_locale())


def format_series(items: Sequence[str]) -> str:
    """Join `items` as "a, b and c"."""
    return lists.format_list(items, locale=get_locale())


def format_indefinite(noun: str) -> str:
    """Prefix the place type `noun` with its indefinite article, unless it is a plural.

    In other languages the article depends on the gender, so the translation has none.
    """
    if get_language() != SOURCE_LANGUAGE or noun.endswith("s"):
        return translate_term(noun)
    return f"an {noun}" if noun.startswith(tuple("aeio")) else f"a {noun}"


def capitalize_first(text: str) -> str:
    """Capitalize the first letter of `text`. Jinja's `capitalize` would lower the others."""
    return text[:1].upper() + text[1:]


def format_sentence(text: str) -> str:
    """Give `text` a capital and a full stop if it lacks them, as Wikidata's descriptions do."""
    return capitalize_first(text) + ("." if text[-1:].isalnum() else "")


def format_quotation(text: str) -> str:
    """Enclose `text` in quotation marks."""
    return gettext("“%(text)s”", text=text)


def format_host(url: str) -> str:
    """Return the host of the absolute `url`, without "www."."""
    authority = re.split(r"[/?#\\]", url.partition("://")[2])[0]
    return authority.rpartition("@")[2].removeprefix("www.") or url


def list_keywords(landmark: Landmark) -> list[str]:
    """List the first `MAX_KEYWORDS` tags of `landmark` that are no part of its name."""
    name = normalize_text(landmark.name)
    return [tag for tag in landmark.tags if normalize_text(tag) not in name][:MAX_KEYWORDS]


def format_theme(key: str) -> str:
    """Return the label of theme `key`."""
    return pgettext("theme", THEME_LABELS.get(key, key))


def format_inline_theme(key: str) -> str:
    """Return the label of theme `key` as it is written inside a sentence."""
    return pgettext("in a sentence", THEME_LABELS.get(key, key).lower())


def format_theme_series(keys: Iterable[str]) -> str:
    """Join the themes `keys`, shortening "castles and palaces" to "castles" to keep one "and"."""
    return format_series([pgettext("in a series", shorten_theme_label(key)) for key in keys])


def shorten_theme_label(key: str) -> str:
    """Return the English label of theme `key` in lower case, up to its first "and"."""
    return THEME_LABELS.get(key, key).lower().partition(" and ")[0]


def list_month_names(width: Literal["wide", "abbreviated"] = "wide") -> list[str]:
    """List the twelve month names of the given `width`."""
    names = dates.get_month_names(width, "stand-alone", get_locale())
    return [names[month] for month in range(1, 13)]


def format_months(months: Sequence[int]) -> str:
    """Join the names of `months`, which are numbered from 1."""
    return format_series([list_month_names()[month - 1] for month in months])


def format_date(iso_date: str) -> str:
    """Format `iso_date` as "4 January 2027"."""
    return dates.format_date(date.fromisoformat(iso_date), "long", locale=get_locale())


def build_density_paths(density_thumbnail: str | None) -> list[str]:
    """Return an SVG path per density level, ascending, with a dot for each cell of that level.

    `density_thumbnail` has one digit per grid cell, in row-major order; 0 is an empty cell.
    """
    column_count = THUMBNAIL_SHAPE[0]
    paths = dict.fromkeys(DENSITY_LEVELS, "")
    for index, level in enumerate(density_thumbnail or ""):
        if level != "0":
            paths[level] += f"M{index % column_count} {index // column_count}h0"
    return list(paths.values())


def assign_font_sizes(tags: Sequence[Mapping[str, Any]]) -> list[tuple[Mapping[str, Any], int]]:
    """Sort `tags` by key and pair each with a size from 1 to `FONT_SIZE_COUNT`.

    The size is linear in the logarithm of the tag's photographer count.
    """
    weights = [math.log1p(tag["photographer_count"]) for tag in tags]
    min_weight = min(weights, default=0)
    # The epsilon avoids division by zero, and keeps the maximum inside the last bin.
    weight_range = max(weights, default=0) - min_weight + 1e-9
    sizes = [1 + int((weight - min_weight) / weight_range * FONT_SIZE_COUNT) for weight in weights]
    return sorted(zip(tags, sizes, strict=True), key=lambda pair: pair[0]["key"])


def select_values[Key, Value](keys: Iterable[Key], mapping: Mapping[Key, Value]) -> list[Value]:
    """Return the values of `mapping` for `keys`, skipping missing keys."""
    return [mapping[key] for key in keys if key in mapping]


FILTERS = (
    format_count,
    format_number,
    format_percent,
    format_distance,
    format_duration,
    format_clock_time,
    format_weekday_date,
    format_series,
    format_landmark_name,
    format_local_name,
    translate_name,
    translate_country,
    translate_term,
    capitalize_first,
    format_indefinite,
    format_sentence,
    format_quotation,
    format_host,
    list_keywords,
    list_opening_rules,
    format_theme,
    format_inline_theme,
    format_theme_series,
    format_months,
    format_date,
    build_density_paths,
    assign_font_sizes,
    select_values,
)
"""Templates call each filter by its function name."""
