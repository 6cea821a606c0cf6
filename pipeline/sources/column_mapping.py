"""Conversion of a file's columns to a raw table, with a record of which column gave which field."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import polars as pl

from pipeline.sources.columns import (
    HEADER_ALIASES,
    RELEASED_PREFIX,
    UPLOAD_ALIAS,
    AmbiguousColumnsError,
    Record,
    build_column,
    collect_record_keys,
    find_column_indices,
    find_released_column_indices,
    list_matching_indices,
    normalize_header,
    split_header_words,
)
from pipeline.sources.options import ColumnMapping, ImportOptions
from pipeline.sources.urls_and_licenses import (
    FLICKR_IMAGE_URL_PATTERN,
    FLICKR_NSID_PATTERN,
    FLICKR_PAGE_URL_PATTERN,
)
from pipeline.sources.value_parsing import parse_text
from pipeline.text.normalization import normalize_text

type ColumnReader = Callable[[int, str, int | None], pl.Series]
"""Returns a column, given its index, the field that it is read as, and a row limit or `None`."""
type SampleReader = Callable[[int], pl.Series]

SAMPLE_ROW_COUNT = 1_000
MIN_MATCHING_SHARE = 0.6
MAX_DISAGREEMENT_SHARE = 0.2  # Photographers can be renamed, and can share a name.
MIN_UNIQUE_PHOTOGRAPHER_SHARE = 0.9
MIN_ROWS_FOR_UNIQUENESS = 5
PERSON_HEADER_PATTERN = (
    r"(?:user|owner|author|photographer|account|creator|uploader|screen)"
    r"(?:id|name|login|handle|nsid)?$"
)
FLICKR_URL_PATTERNS = {"page_url": FLICKR_PAGE_URL_PATTERN, "image_url": FLICKR_IMAGE_URL_PATTERN}
# exiftool has one column per metadata standard, and each image fills different ones.
EXIFTOOL_COALESCED_FIELDS = ("author", "lat", "lon", "taken", "title", "tags")


@dataclass(frozen=True)
class _FieldSigns:
    """Regular expressions that suggest a field. Either of the first two is sufficient."""

    header: str
    values: str
    required_values: str = r"\p{L}"


DATE_VALUE_PATTERN = r"\d{1,4}[-/.:年]\s?\d\d?[-/.:月]\s?\d{4}|\d{4}[-/.:年]\d\d?[-/.:月]\d"
SIGNS_BY_FIELD = {
    "taken": _FieldSigns(
        "dat[eau]|time|taken|creat|fecha|zeit|when|epoch",
        rf"{DATE_VALUE_PATTERN}|\d\d:\d\d",
        r"\d{4}|\d\d[-/.]\d",
    ),
    "tags": _FieldSigns(
        "tag|keyword|subject|categor|label|schlagw|motscle|etiquet",
        r"^#\p{L}|^[\p{L} ]{2,25}(?:[,;|][\p{L}\d ]{2,25})+$",
    ),
    "title": _FieldSigns(
        "tit[lreou]|caption|descri|text|comment|headline|^name$", r"\p{L}{2} +\p{L}{2}|\p{Han}{3}"
    ),
}


@dataclass(frozen=True)
class _HeaderHint:
    """A value for `field` that is implied by the header of `described_field`."""

    described_field: str
    pattern: str
    """Matched against the lower-case words of the header, joined by spaces."""
    field: str
    value: str


# Any other word could reverse the meaning, as in "longitude (west is negative)".
AXIS_WORDS = r"(?:(?:l[aon]\w+|gps|in|deg|degrees|dd|decimal)\b ?)*"
HEADER_HINTS = (
    _HeaderHint("lat", rf"^{AXIS_WORDS}(?:s|south)\b ?{AXIS_WORDS}$", "lat_hemisphere", "S"),
    _HeaderHint("lon", rf"^{AXIS_WORDS}(?:w|west)\b ?{AXIS_WORDS}$", "lon_hemisphere", "W"),
    _HeaderHint("point", r"lat\w* ?(?:lon|lng)", "point_order", "lat"),
    _HeaderHint("point", r"(?:lon|lng)\w* ?lat", "point_order", "lon"),
    _HeaderHint("taken", r"utc|gmt", "time_zone", "UTC"),
    _HeaderHint("clock", r"utc|gmt", "time_zone", "UTC"),
    _HeaderHint("id", r"flickr", "source", "flickr"),
)


def map_table(table: pl.DataFrame, headers: Sequence[str], options: ImportOptions) -> pl.DataFrame:
    """Return the raw table of `table`, whose leading columns have `headers`."""

    def read_column(index: int, field: str, row_limit: int | None) -> pl.Series:
        return table.to_series(index).slice(0, row_limit)

    return _map_columns(headers, read_column, table.height, options)


def map_records(records: Sequence[Record], options: ImportOptions) -> pl.DataFrame:
    """Return the raw table of flat `records`, whose keys and value types may differ."""
    keys = collect_record_keys(records)

    def read_column(index: int, field: str, row_limit: int | None) -> pl.Series:
        key = keys[index]
        return build_column(field, [record.get(key) for record in records[:row_limit]])

    return _map_columns(keys, read_column, len(records), options)


def _map_columns(
    headers: Sequence[str], read_column: ColumnReader, row_count: int, options: ImportOptions
) -> pl.DataFrame:
    @cache
    def read_sample(index: int) -> pl.Series:
        column = read_column(index, "tags", SAMPLE_ROW_COUNT)
        if isinstance(column.dtype, pl.List | pl.Array):
            column = column.cast(pl.List(pl.String)).list.join(",")
        return parse_text(column)

    field_indices = find_column_indices(headers, options.columns)
    for field, pattern in FLICKR_URL_PATTERNS.items():
        if field not in field_indices and field not in options.columns:
            for index in _list_unused_indices(headers, field_indices):
                is_url_header = re.search("(?i)url|link|page|href|src|^[0-9]+$", headers[index])
                if is_url_header and _matches_mostly(read_sample(index), pattern):
                    field_indices.setdefault(field, index)
    if "photographer" not in options.columns:
        _require_unambiguous_photographer(headers, field_indices, read_sample)

    columns = {field: read_column(index, field, None) for field, index in field_indices.items()}
    constants = _infer_constants(headers, field_indices)
    used_indices = {field: [index] for field, index in field_indices.items()}
    if "SourceFile" in headers:
        constants["tag_separator"] = ","
        for field in (columns.keys() - options.columns.keys()) & set(EXIFTOOL_COALESCED_FIELDS):
            used_indices[field] = list_matching_indices(headers, field)
            candidates = [read_column(index, field, None) for index in used_indices[field]]
            columns[field] = _coalesce_exiftool_columns(candidates)
    if options.include_released_keys:
        for field, index in find_released_column_indices(headers, options.columns).items():
            columns[RELEASED_PREFIX + field] = read_column(index, field, None)

    if options.on_column_mapping:
        options.on_column_mapping(
            _describe_mapping(headers, used_indices, columns, read_sample, options)
        )
    for field, value in constants.items():
        columns[field] = pl.repeat(value, row_count, eager=True)
    return pl.DataFrame(columns, height=row_count)


def _infer_constants(headers: Sequence[str], field_indices: Mapping[str, int]) -> dict[str, str]:
    return {
        hint.field: hint.value
        for hint in HEADER_HINTS
        if (index := field_indices.get(hint.described_field)) is not None
        and re.search(hint.pattern, " ".join(split_header_words(headers[index])))
    }


def _coalesce_exiftool_columns(columns: Sequence[pl.Series]) -> pl.Series:
    """Return each row's first value. exiftool's `-f` option writes "-" for a missing one."""
    texts = [
        column.list.join(",") if isinstance(column.dtype, pl.List) else column for column in columns
    ]
    return pl.select(pl.coalesce(parse_text(text).replace("-", None) for text in texts)).to_series()


def _list_unused_indices(headers: Sequence[str], field_indices: Mapping[str, int]) -> list[int]:
    return [index for index in range(len(headers)) if index not in field_indices.values()]


def _matches_mostly(sample: pl.Series, pattern: str) -> bool:
    return int(sample.str.contains(pattern).sum()) > MIN_MATCHING_SHARE * sample.count()


def _require_unambiguous_photographer(
    headers: Sequence[str], field_indices: Mapping[str, int], read_sample: SampleReader
) -> None:
    """Raise `AmbiguousColumnsError` if another column groups the photos differently."""
    chosen_index = field_indices.get("photographer", field_indices.get("author"))
    if chosen_index is None:
        return
    peer_indices = list_matching_indices(headers, "photographer")
    for index, header in enumerate(headers):
        is_person = index == field_indices.get("author") or re.search(
            PERSON_HEADER_PATTERN, normalize_header(header)
        )
        if index == chosen_index or not (is_person or index in peer_indices):
            continue
        if _matches_mostly(read_sample(chosen_index), FLICKR_NSID_PATTERN):
            return
        pairs = pl.DataFrame({"chosen": read_sample(chosen_index), "other": read_sample(index)})
        pairs = pairs.drop_nulls()
        chosen_count, other_count = pairs["chosen"].n_unique(), pairs["other"].n_unique()
        max_pair_count = (1 + MAX_DISAGREEMENT_SHARE) * min(chosen_count, other_count)
        is_peer_in_conflict = index in peer_indices and pairs.n_unique() > max_pair_count
        holds_photo_ids = (
            pairs.height >= MIN_ROWS_FOR_UNIQUENESS
            and chosen_count >= MIN_UNIQUE_PHOTOGRAPHER_SHARE * pairs.height
            and other_count <= chosen_count / 2
            and normalize_header(headers[chosen_index]) not in HEADER_ALIASES
        )
        if is_peer_in_conflict or holds_photo_ids:
            chosen_header, header = headers[chosen_index].strip(), header.strip()
            raise AmbiguousColumnsError(
                f"the photographer is ambiguous: in {pairs.height:,} rows, {chosen_header!r} has "
                f"{chosen_count:,} distinct values and {header!r} has {other_count:,}; add "
                f"--column photographer={header} or --column photographer={chosen_header}."
            )


def _describe_mapping(
    headers: Sequence[str],
    used_indices: Mapping[str, list[int]],
    columns: Mapping[str, pl.Series],
    read_sample: SampleReader,
    options: ImportOptions,
) -> ColumnMapping:
    names = [header.strip() for header in headers]
    used_names = {names[index] for indices in used_indices.values() for index in indices}
    unused_indices = [
        index
        for index, name in enumerate(names)
        if name and not used_names & {name, name.rpartition(".")[0]}
    ]

    def has_values(field: str) -> bool:
        if (column := columns.get(field)) is None or not column.count():
            return False
        is_upload_time = normalize_header(names[used_indices[field][0]]) == UPLOAD_ALIAS
        return not is_upload_time and (column.dtype != pl.String or (column != "").any())

    def is_supplied(field: str) -> bool:
        return any(map(has_values, ["taken", "year", "clock"] if field == "taken" else [field]))

    suggestions: dict[str, str] = {}
    for field, signs in SIGNS_BY_FIELD.items():
        if field in options.columns or not unused_indices or is_supplied(field):
            continue
        candidates = [
            index
            for index in unused_indices
            if names[index] not in suggestions.values()
            and not re.search(PERSON_HEADER_PATTERN, normalize_header(names[index]))
            and _matches_mostly(read_sample(index), signs.required_values)
        ]
        matches = [i for i in candidates if re.search(signs.header, normalize_text(names[i]))]
        matches += [i for i in candidates if _matches_mostly(read_sample(i), signs.values)]
        if matches:
            suggestions[field] = names[matches[0]]
    return ColumnMapping(
        columns=tuple(
            (field, ", ".join(names[index] for index in indices))
            for field, indices in used_indices.items()
        ),
        unused_columns=tuple(names[index] for index in unused_indices),
        suggestions=tuple(suggestions.items()),
    )
