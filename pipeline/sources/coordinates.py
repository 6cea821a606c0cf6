"""Parsing of coordinates in decimal, sexagesimal and well-known text (WKT) notation."""

import polars as pl

from pipeline.core.errors import UserError
from pipeline.sources.value_parsing import parse_numbers, repair_matching

COORDINATE_DECIMALS = 7  # About 1 cm. Further digits are floating-point noise.
DECIMAL_PATTERN = r"\d+(?:[.,]\d+)?"
SEXAGESIMAL_PATTERN = (
    rf"^[-−+NSEW]?\s*(?<degrees>{DECIMAL_PATTERN})\s*(?:°|º|deg)?\s*"
    rf"(?:(?<minutes>{DECIMAL_PATTERN})\s*['′’]\s*)?"
    rf"(?:(?<seconds>{DECIMAL_PATTERN})\s*(?:[\"″”]|'')\s*)?[NSEW]?$"
)
SEXAGESIMAL_MARKER_PATTERN = "[°ºgNSW]|^E|E$"  # An E inside a number is an exponent.
POINT_PATTERNS = (
    r"(?i)POINT\s*Z?\s*\(\s*(?<lon>[^\s)]+)\s+(?<lat>[^\s)]+)",
    r"^\(?(?<lat>[^,;]+?)\s*[,;]\s*(?<lon>[^,;)]+)\)?$",
    r"^(?<lat>[-+]?\d+\.\d+)\s+(?<lon>[-+]?\d+\.\d+)$",
)
LIST_PATTERN = r"^\[\s*'?(?<first>[-+\d.eE]+)'?[,\s]+'?(?<second>[-+\d.eE]+)"
# "O" is absent, because it means west in French and east in German.
HEMISPHERE_PATTERNS = {
    "lat": (r"(?i)^(?:n|nor.*|\+1?)$", r"(?i)^(?:s|south.*|s[uü][drl]|-1?)$"),
    "lon": (r"(?i)^(?:e|east.*|este?|ost|\+1?)$", r"(?i)^(?:w|west.*|ouest|oeste|ovest|-1?)$"),
}


def parse_coordinates(cells: pl.DataFrame, swap_axes: bool) -> tuple[pl.Series, pl.Series]:
    """Return latitudes and longitudes in degrees from the `lat`, `lon` and `point` of `cells`.

    Invalid text gives null; the range is not checked. Raise `UserError` if, after applying
    `swap_axes`, most rows would be in range only with their axes swapped.
    """
    patterns = POINT_PATTERNS if cells["point"].count() else ()
    points = [cells["point"].str.extract_groups(pattern).struct for pattern in patterns]

    def parse_axis(axis: str) -> pl.Series:
        text = pl.select(pl.coalesce(cells[axis], *(point[axis] for point in points))).to_series()
        degrees = parse_numbers(text)
        if degrees.count() < text.count():
            text = repair_matching(text, SEXAGESIMAL_MARKER_PATTERN, _convert_sexagesimal)
            degrees = parse_numbers(text)
        return degrees.round(COORDINATE_DECIMALS)

    lat, lon = parse_axis("lat"), parse_axis("lon")
    if swap_axes:
        lat, lon = lon, lat
    is_swapped = lat.abs().is_between(90, 180, closed="right") & (lon.abs() <= 90)
    if is_swapped.sum() > max(1, ((lat != 0) & (lon != 0)).sum() / 2):
        raise UserError(
            f"latitudes such as {lat.filter(is_swapped)[0]} are outside ±90, so latitude and "
            f"longitude appear to be swapped; {'remove' if swap_axes else 'add'} "
            "--swap-coordinates."
        )
    return lat, lon


def apply_hemispheres(degrees: pl.Series, hemispheres: pl.Series, axis: str) -> pl.Series:
    """Make `degrees` of `axis` negative where `hemispheres` is south or west.

    A negative value stays negative. An unknown hemisphere gives null.
    """
    if not hemispheres.count():
        return degrees
    is_positive, is_negative = map(hemispheres.str.contains, HEMISPHERE_PATTERNS[axis])
    signed = pl.when(is_negative).then(-degrees.abs())
    return pl.select(signed.when(is_positive | hemispheres.is_null()).then(degrees)).to_series()


def order_point_lists(cells: pl.DataFrame, lon_first: bool | None) -> pl.Series:
    """Return `point` of `cells`, with lists such as `[4.8, 45.7]` converted to WKT.

    Unless `lon_first` or `point_order` gives the order, only values beyond ±90 reveal it. Raise
    `UserError` if there are none.
    """
    points = cells["point"]
    is_list = points.str.starts_with("[") & cells["lat"].is_null()
    if not is_list.any():
        return points
    items = points.str.extract_groups(LIST_PATTERN).struct
    first, second = parse_numbers(items["first"]), parse_numbers(items["second"])
    if lon_first is None and cells["point_order"].count():
        lon_first = (cells["point_order"] == "lon").any()
    if lon_first is None and first.count():
        lon_first = (first.abs() > 90).any()
        if lon_first == (second.abs() > 90).any():
            raise UserError(
                "the order of coordinates is ambiguous in lists such as "
                f"{points.filter(first.is_not_null())[0][:50]}; add --lon-first or --lat-first."
            )
    lon, lat = (first, second) if lon_first else (second, first)
    return pl.select(pl.coalesce(pl.format("POINT ({} {})", lon, lat), points)).to_series()


def _convert_sexagesimal(text: pl.Series) -> pl.Series:
    parts = text.str.extract_groups(SEXAGESIMAL_PATTERN).struct
    seconds = parse_numbers(parts["seconds"]).fill_null(0)
    minutes = parse_numbers(parts["minutes"]).fill_null(0) + seconds / 60
    signs = 1 - 2 * text.str.contains("[-−SW]").cast(pl.Int8)
    return ((parse_numbers(parts["degrees"]) + minutes / 60) * signs).cast(pl.String)
