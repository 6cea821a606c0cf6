"""Normalization of titles, author names and tags."""

import html
import re
from collections.abc import Callable
from urllib.parse import unquote

import polars as pl

from pipeline.core.errors import UserError
from pipeline.core.photo_schema import TAG_SEPARATOR
from pipeline.sources.value_parsing import (
    map_unique_values,
    repair_matching,
    transform_unique_values,
)

FORM_ENCODED_PATTERN = r"^[A-Za-z0-9_.*~%+,-]*$"
FORM_ESCAPE_PATTERN = r"[A-Za-z0-9]\+[A-Za-z0-9]|%[0-9A-F]{2}"
ALTERNATIVE_SEPARATORS = ";|，、；،"  # The last four are Chinese, Japanese and Arabic.
LIST_LITERAL_PATTERN = r"(?s)^(?:\[.*\]|\{.*\}|c?\(['\"].*\)|character\(0\))$"
LIST_BRACKET_PATTERN = r"""^(?:character\(0|c?\(|\[|\{)\s*(?:u?['"])?|['"]?,?\s*[)\]}]$"""
LIST_DELIMITER_PATTERN = r"""['"](?:\s*,\s*|\s+)u?['"]"""
MACHINE_TAG_PATTERN = r"(?:^|,)[a-z_][\w.-]*:[\w.-]+=[^,]*"
# If a smaller share of the multi-word cells contains a separator, spaces separate the tags.
MIN_SEPARATOR_SHARE = 0.1
# Hashtags, quoted phrases, machine tags, and more words than one tag plausibly has.
WORD_LIST_PATTERN = r'\S #|" | "|\w:\w+=|^[^\p{Lu} ]+(?: [^\p{Lu} ]+){4}|(?: \S+){7}'
MIN_WORD_LIST_SHARE = 0.05
ESCAPED_CAPTION_PATTERN = r'^".*\\["n]'


def decode_form_encoding(cells: pl.DataFrame, is_released: bool = False) -> pl.DataFrame:
    """Decode YFCC100M's `hyde+park%21`, if every title and tag in `cells` is form-encoded.

    If `is_released` is set, invalid escapes become U+FFFD, as in version 0.1.
    """
    columns = (cells["title"], cells["tags"])
    is_encoded = (
        not any(column.str.contains(" ", literal=True).any() for column in columns)  # fast path
        and any(column.str.contains(FORM_ESCAPE_PATTERN).any() for column in columns)
        and all(column.str.contains(FORM_ENCODED_PATTERN).all() for column in columns)
    )
    if not is_encoded:
        return cells
    # The trailing separator keeps the tags from being split at their decoded spaces.
    cells = cells.with_columns(pl.col("tags") + TAG_SEPARATOR)
    decode = unquote if is_released else _unquote
    return cells.with_columns(
        _unquote_plus(cells[name], decode) for name in ("title", "tags", "author")
    )


def normalize_whitespace(text: pl.Series) -> pl.Series:
    """Replace runs of whitespace and control characters in `text` by one space, and apply NFC."""

    def normalize_cells(cells: pl.Series) -> pl.Series:
        return cells.str.normalize("NFC").str.replace_all(r"[\s\p{Cc}]+", " ").str.strip_chars()

    return repair_matching(text, r"[[\s\p{Cc}\p{M}]--[ ]]|  ", normalize_cells)


def parse_titles(cells: pl.Series) -> pl.Series:
    """Normalize `cells`, and reduce JSON-escaped descriptions to their first line."""
    titles = repair_matching(cells, ESCAPED_CAPTION_PATTERN, _extract_first_lines)
    return normalize_whitespace(titles).fill_null("")


def _extract_first_lines(captions: pl.Series) -> pl.Series:
    text = captions.str.strip_prefix('"').str.strip_suffix('"')
    text = text.str.replace(r"^(?:\s|\\[nrt]|<[^<>]*>)+", "")
    text = text.str.replace_many([r"\\", r"\n", r"\r", r"\t"], [r"\\", "\n", "\n", " "])
    lines = text.str.splitn("\n", 2).struct[0].str.replace_all("<[^<>]*>", "")
    lines = lines.str.replace_all(r"\"", '"', literal=True).str.strip_chars()

    def decode_line(line: str) -> str:
        return html.unescape(_decode_escapes(line))

    return repair_matching(lines, r"[\\&]", lambda matches: map_unique_values(matches, decode_line))


def detect_tag_separator(cells: pl.Series, allows_phrases: bool) -> str | None:
    """Return " " or "," for the tags in `cells`, or `None` if no cell has several words.

    If `allows_phrases` is set, raise `UserError` where each cell could be one tag with spaces.
    """
    has_separator = cells.str.contains(f"[,{ALTERNATIVE_SEPARATORS}]|{LIST_LITERAL_PATTERN}")
    unseparated_cells = cells.filter(~has_separator)
    spaced_cells = unseparated_cells.filter(unseparated_cells.str.contains(r"\s"))
    separator_count = int(has_separator.sum())
    if separator_count >= MIN_SEPARATOR_SHARE * (separator_count + len(spaced_cells)):
        return TAG_SEPARATOR if separator_count else None
    if allows_phrases and not _has_word_lists(spaced_cells, cells):
        raise UserError(
            f"{spaced_cells[0][:50]!r} could be one tag or several; add --tag-separator comma to "
            "keep it whole, or --tag-separator space to split it."
        )
    return " "


def _has_word_lists(spaced_cells: pl.Series, cells: pl.Series) -> bool:
    word_list_count = int(spaced_cells.str.contains(WORD_LIST_PATTERN).sum())
    if word_list_count >= MIN_WORD_LIST_SHARE * len(spaced_cells):
        return True
    # The words of a list are also tags by themselves, unlike most words of a phrase.
    words = spaced_cells.str.split(" ").explode()
    return 2 * int(words.is_in(cells.implode()).sum()) > len(words)


def parse_tags(cells: pl.Series, separator: str | None) -> pl.Series:
    """Convert `cells` to lower-case, comma-joined tags without machine tags.

    Punctuation such as the comma always separates tags, and so does `separator`.
    """
    # Photographers tag whole albums at once, so most cells are repeats.
    tags = transform_unique_values(cells, lambda values: _normalize_tags(values, separator))
    return tags.fill_null("")


def _normalize_tags(cells: pl.Series, separator: str | None) -> pl.Series:
    tags = repair_matching(cells, LIST_LITERAL_PATTERN, _parse_list_literals)
    tags = normalize_whitespace(tags.str.to_lowercase())
    if separator == " ":
        tags = _split_at_spaces(tags)
    elif separator and separator != TAG_SEPARATOR:
        tags = tags.str.replace_all(separator, TAG_SEPARATOR, literal=True)
    tags = _replace_matches(tags, f"[{ALTERNATIVE_SEPARATORS}]", ",")
    # Remove spaces, quotes and hash signs around separators.
    tags = _replace_matches(tags, '[ "]*(?:,|^|$| #)[ #"]*', ",", prefilter='[#"]| ,|, ')
    tags = _replace_matches(tags, MACHINE_TAG_PATTERN, "", prefilter="=")
    tags = _replace_matches(tags, ",,+", ",")
    return tags.str.strip_chars(",")


def _replace_matches(
    text: pl.Series, pattern: str, replacement: str, prefilter: str | None = None
) -> pl.Series:
    """Replace `pattern` in the values that match `prefilter`, which defaults to `pattern`."""
    return repair_matching(
        text, prefilter or pattern, lambda matches: matches.str.replace_all(pattern, replacement)
    )


def _unquote_plus(text: pl.Series, decode: Callable[[str], str]) -> pl.Series:
    text = text.str.replace_all("+", " ", literal=True)
    text = repair_matching(text, "%", lambda matches: map_unique_values(matches, decode))
    return text.str.strip_chars()


def _unquote(text: str) -> str:
    """Decode the UTF-8 escapes in `text`, and keep any other escape as it is written."""
    decoded = unquote(text, errors="surrogateescape")
    return re.sub("[\udc80-\udcff]", lambda match: f"%{ord(match[0]) & 0xFF:02X}", decoded)


def _parse_list_literals(literals: pl.Series) -> pl.Series:
    """Convert list literals of Python, JSON, R and PostgreSQL to comma-terminated items."""
    items = literals.str.replace_all(LIST_BRACKET_PATTERN, "")
    items = items.str.replace_all(LIST_DELIMITER_PATTERN, ",")
    items = repair_matching(items, r"\\", lambda text: map_unique_values(text, _decode_escapes))
    return items + TAG_SEPARATOR


def _decode_escapes(text: str) -> str:
    pattern = r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))"
    code_units = re.sub(pattern, lambda match: match[3] or chr(int(match[1] or match[2], 16)), text)
    # The round trip joins surrogate pairs and drops lone surrogates.
    return code_units.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def _split_at_spaces(tags: pl.Series) -> pl.Series:
    """Convert Flickr's `"hyde park" london` to `"hyde park",london`. `tags` must have no tabs."""

    def mask_quoted_spaces(text: pl.Series) -> pl.Series:
        tokens = text.str.extract_all('"[^"]*"|[^ ]+')
        return tokens.list.eval(pl.element().str.replace_all(" ", "\t")).list.join(",")

    tags = repair_matching(tags, '"', mask_quoted_spaces).str.replace_all(" ", ",", literal=True)
    return tags.str.replace_all("\t", " ", literal=True)
