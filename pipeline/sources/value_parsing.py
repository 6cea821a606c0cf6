"""Vectorized parsing of table cells as text or numbers."""

from collections.abc import Callable

import polars as pl

# The missing-value markers of databases, R, pandas and spreadsheets.
NULL_MARKERS = [
    *("", "NULL", "null", "\\N", "NA", "N/A", "n/a"),
    *("#N/A", "<NA>", "NaN", "nan", "NaT", "None"),
]
GROUPED_INTEGER_PATTERN = r"^\d{1,3}(?:[,.'’\s]\d{3})+(?:[.,]0{1,2})?$"


def parse_text(cells: pl.Series) -> pl.Series:
    """Cast `cells` to trimmed strings, with null in place of `NULL_MARKERS`."""
    text = cells.cast(pl.String).str.strip_chars()
    return nullify_where(text, text.is_in(NULL_MARKERS))


def parse_numbers(cells: pl.Series) -> pl.Series:
    """Parse `cells` as finite floats with a decimal point or comma. Other values become null."""
    numbers = cells.cast(pl.Float64, strict=False)
    if numbers.null_count() > cells.null_count():
        normalized = cells.str.normalize("NFKC").str.replace_many({",": ".", "−": "-", "'": ""})
        numbers = normalized.cast(pl.Float64, strict=False)
    return nullify_where(numbers, ~numbers.is_finite())


def parse_integers(cells: pl.Series) -> pl.Series:
    """Parse `cells` as integers, including the spreadsheet forms 1,234, 1.234 and 1234.0."""
    ungrouped = repair_matching(cells, GROUPED_INTEGER_PATTERN, strip_number_formatting)
    return parse_numbers(ungrouped).cast(pl.Int64, strict=False)


def strip_number_formatting(text: pl.Series) -> pl.Series:
    """Remove a zero fraction and every non-digit from the integers in `text`."""
    return text.str.replace_all(r"[.,]0{1,2}$|\D", "")


def nullify_where(cells: pl.Series, mask: pl.Series) -> pl.Series:
    """Return `cells` with null wherever `mask` is true."""
    return cells.set(mask.fill_null(False), None) if mask.any() else cells


def repair_matching(
    text: pl.Series, pattern: str, repair: Callable[[pl.Series], pl.Series]
) -> pl.Series:
    """Apply `repair` to only those values of `text` that match `pattern`.

    Matching is much cheaper than rewriting, and most values need no repair.
    """
    if not text.count():
        return text
    indices = text.str.contains(pattern).arg_true()
    return text.clone().scatter(indices, repair(text.gather(indices))) if len(indices) else text


def map_unique_values(text: pl.Series, convert: Callable[[str], str | None]) -> pl.Series:
    """Map `text` through `convert`, calling it once per unique non-null value."""
    return transform_unique_values(
        text, lambda values: pl.Series([convert(value) for value in values], dtype=pl.String)
    )


def transform_unique_values(
    text: pl.Series, transform: Callable[[pl.Series], pl.Series]
) -> pl.Series:
    """Apply the element-wise `transform` to the unique non-null values of `text` only."""
    unique_values = text.drop_nulls().unique()
    return text.replace_strict(unique_values, transform(unique_values), default=None)
