"""Conversion of raw tables to the photo table, shared by every source."""

from contextlib import suppress
from dataclasses import dataclass, replace

import polars as pl

from pipeline.core.errors import UserError
from pipeline.core.photo_schema import PHOTO_SCHEMA, TAG_SEPARATOR
from pipeline.sources.columns import HEADER_ALIASES, RELEASED_PREFIX
from pipeline.sources.coordinates import apply_hemispheres, order_point_lists, parse_coordinates
from pipeline.sources.dates import DateParser
from pipeline.sources.limits import MAX_FIELD_BYTES, MAX_POSITION_UNCERTAINTY_M, MAX_TAGS_PER_PHOTO
from pipeline.sources.options import ImportOptions
from pipeline.sources.photo_keys import SERVICE_SOURCES, KeyAssigner, parse_ids
from pipeline.sources.text_fields import (
    decode_form_encoding,
    detect_tag_separator,
    normalize_whitespace,
    parse_tags,
    parse_titles,
)
from pipeline.sources.time_zones import convert_to_local_time
from pipeline.sources.urls_and_licenses import (
    FLICKR_NSID_PATTERN,
    build_flickr_page_url,
    parse_licences,
    parse_urls,
)
from pipeline.sources.value_parsing import parse_integers, parse_numbers, parse_text

NO_PHOTOGRAPHER_REASON = "no photographer"
OBSCURED_PATTERN = r"(?i)^(?:true|t|yes|y|1|1\.0|obscured|blurred|private|wahr|vrai)$"
REINTERPRETED_FIELDS = ("lat", "lon", "taken", "has_time", "title", "tags")
"""The fields whose stored values from version 0.1 a new import corrects."""


@dataclass(frozen=True)
class CleanedBatch:
    photos: pl.DataFrame
    """The valid rows in `PHOTO_SCHEMA`, in input order and not yet deduplicated."""
    rejected_rows: pl.DataFrame
    """The invalid rows of the raw table, with a `reason` column."""
    unparsed_dates: pl.Series
    """The date strings that are invalid or only partly understood. Their photos are kept."""
    released_photos: pl.DataFrame | None = None
    """`key` and `REINTERPRETED_FIELDS` of each photo as version 0.1 read them, if requested."""


def clean_photos(raw_table: pl.DataFrame, source: str) -> CleanedBatch:
    """Clean `raw_table`, whose text or typed columns are named as the keys of `HEADER_ALIASES`.

    Any column may be absent, and `tags` may hold lists. `source` is `flickr` or `commons` if the
    ids are known to belong to that service, and otherwise `file` or `simulated`.
    """
    return BatchCleaner(source, ImportOptions()).clean_batch(raw_table)


class BatchCleaner:
    """Cleans the batches of one file, which share detected formats and a count of identical rows.

    If `is_released` is set, it reads rows as version 0.1 did, to reproduce the keys that it stored.
    """

    def __init__(self, source: str, options: ImportOptions, is_released: bool = False) -> None:
        self._source = source
        self._options = options
        self._is_released = is_released
        self._date_parser = DateParser(options, is_released)
        self._key_assigner = KeyAssigner(source, is_released)
        self._tag_separator: str | None = None
        self._row_count = 0
        self._released_cleaner = None
        if options.include_released_keys and not is_released:
            released_options = replace(options, tag_separator=None)
            self._released_cleaner = BatchCleaner(source, released_options, is_released=True)

    def clean_batch(self, raw_table: pl.DataFrame) -> CleanedBatch:
        """Clean `raw_table`. A row with a `parse_error` from its reader is rejected with it."""
        rows, reasons = self._parse_valid_rows(raw_table)
        key = pl.col("key")
        is_flickr_photo = pl.when(pl.col("source") == "flickr", key.str.starts_with("flickr:"))
        flickr_id = is_flickr_photo.then(key.str.strip_prefix("flickr:"))
        flickr_page_url = build_flickr_page_url(flickr_id, pl.col("photographer"))
        rows = rows.with_columns(
            page_url=pl.coalesce("page_url", flickr_page_url),
            author=pl.when(pl.col("author") != pl.col("photographer")).then("author"),
            accuracy=pl.when(pl.col("accuracy").is_between(1, 16)).then("accuracy"),
        )
        return CleanedBatch(
            photos=rows.select(PHOTO_SCHEMA.names()).cast(PHOTO_SCHEMA),
            rejected_rows=raw_table.with_columns(reason=reasons).filter(reasons.is_not_null()),
            unparsed_dates=rows["unparsed_date"].drop_nulls(),
            released_photos=self._parse_as_released(raw_table, reasons),
        )

    def _parse_valid_rows(self, raw_table: pl.DataFrame) -> tuple[pl.DataFrame, pl.Series]:
        """Return the valid rows with their keys, and every row's rejection reason or null."""
        cells = convert_to_text_cells(raw_table)
        if self._source in SERVICE_SOURCES:
            rows = self._parse_fields(cells)
        else:
            rows = self._parse_fields(decode_form_encoding(cells, self._is_released))
        reasons = rows.select(_find_rejection_reason(cells)).to_series()
        rows = rows.filter(reasons.is_null())
        rows = rows.with_columns(taken=convert_to_local_time(rows))
        return rows.with_columns(key=self._key_assigner.assign_keys(rows)), reasons

    def _parse_as_released(
        self, raw_table: pl.DataFrame, reasons: pl.Series
    ) -> pl.DataFrame | None:
        released_table = raw_table.select(
            pl.selectors.starts_with(RELEASED_PREFIX) | pl.selectors.matches("^parse_error$")
        ).rename(lambda name: name.removeprefix(RELEASED_PREFIX))
        if not (self._released_cleaner and released_table.width):
            return None
        with suppress(UserError):  # Version 0.1 refused the file, so it stored nothing.
            rows, released_reasons = self._released_cleaner._parse_valid_rows(released_table)
            rows = rows.select(
                "key", *REINTERPRETED_FIELDS, index=released_reasons.is_null().arg_true()
            )
            indices = reasons.is_null().arg_true().to_frame("index")
            return indices.join(rows, on="index", how="left", maintain_order="left").drop("index")
        return None

    def _parse_fields(self, cells: pl.DataFrame) -> pl.DataFrame:
        if not self._is_released:
            cells = cells.with_columns(point=order_point_lists(cells, self._options.lon_first))
        lat, lon = parse_coordinates(cells, self._options.swap_coordinates)
        titles = (normalize_whitespace if self._is_released else parse_titles)(cells["title"])
        ids, authors = parse_ids(cells["id"]), normalize_whitespace(cells["author"])
        photographers = normalize_whitespace(cells["photographer"])
        default_photographer = pl.lit(self._options.photographer, pl.String)
        first_row_index = self._row_count
        self._row_count += cells.height
        rows = cells.with_columns(
            *self._date_parser.parse_dates(cells),
            *parse_urls(cells.with_columns(id=ids)),
            row_index=pl.int_range(first_row_index, self._row_count),
            id=ids,
            photographer=pl.coalesce(photographers, authors, default_photographer),
            author=authors,
            lat=apply_hemispheres(lat, cells["lat_hemisphere"], "lat"),
            lon=apply_hemispheres(lon, cells["lon_hemisphere"], "lon"),
            accuracy=parse_numbers(cells["accuracy"]),
            title=titles.fill_null(""),
            licence=parse_licences(cells["licence"]),
            views=parse_integers(cells["views"]),
        ).with_columns(source=self._infer_source())
        return rows.with_columns(tags=parse_tags(rows["tags"], self._find_tag_separator(rows)))

    def _find_tag_separator(self, rows: pl.DataFrame) -> str | None:
        if separator := self._options.tag_separator or rows["tag_separator"].first():
            return str(separator)
        if self._source == "commons":
            return TAG_SEPARATOR
        # Flickr removes the spaces from a tag, and an earlier batch shows the file's convention.
        is_settled = self._is_released or self._tag_separator or (rows["source"] == "flickr").any()
        separator = detect_tag_separator(rows["tags"], allows_phrases=not is_settled)
        self._tag_separator = self._tag_separator or separator
        is_file_of_phrases = self._source == "file" and self._tag_separator == TAG_SEPARATOR
        return TAG_SEPARATOR if is_file_of_phrases and not self._is_released else separator

    def _infer_source(self) -> pl.Expr:
        if self._source != "file":
            return pl.lit(self._source)
        declared_source = pl.col("source").str.to_lowercase()
        has_flickr_owner = pl.col("photographer").str.contains(FLICKR_NSID_PATTERN)
        return (
            pl.when(declared_source.is_in([*SERVICE_SOURCES, "simulated"]))
            .then(declared_source)
            .when(pl.col("url_photo_id").is_not_null() | has_flickr_owner)
            .then(pl.lit("flickr"))
            .otherwise(pl.lit("file"))
        )


def convert_to_text_cells(raw_table: pl.DataFrame) -> pl.DataFrame:
    """Return every known field as trimmed text. A field that `raw_table` lacks is all null."""
    nulls = pl.repeat(None, raw_table.height, dtype=pl.String, eager=True)
    cells = dict.fromkeys([*HEADER_ALIASES, "parse_error"], nulls)
    for column in raw_table.select(name for name in cells if name in raw_table.columns):
        if isinstance(column.dtype, pl.List | pl.Array) and column.name == "point":
            column = "[" + column.cast(pl.List(pl.String)).list.join(", ") + "]"
            column = column.alias("point")
        elif isinstance(column.dtype, pl.List | pl.Array):
            # The trailing separator keeps a one-item list from being split at its spaces.
            column = column.cast(pl.List(pl.String)).list.join(TAG_SEPARATOR) + TAG_SEPARATOR
        cells[column.name] = parse_text(column)
    return pl.DataFrame(cells)


def _find_rejection_reason(cells: pl.DataFrame) -> pl.Expr:
    """Return each row's first rejection reason, or null. The reasons are keys of `--json`."""
    lat, lon = pl.col("lat"), pl.col("lon")
    has_lat_lon_text = cells["lat"].is_not_null() & cells["lon"].is_not_null()
    has_coordinate_text = has_lat_lon_text | cells["point"].is_not_null()
    is_unparsed = lat.is_null() | lon.is_null()
    # Flickr reports a photo without a geotag as accuracy 0.
    has_no_geotag = (pl.col("accuracy") == 0) & (pl.col("source") == "flickr")
    field_bytes = pl.max_horizontal(0, *(field.str.len_bytes() for field in cells if field.count()))
    tag_count = pl.col("tags").str.count_matches(TAG_SEPARATOR, literal=True) + 1
    conditions = {
        "unreadable position": is_unparsed & has_coordinate_text,
        "no position": is_unparsed | (lat == 0) & (lon == 0),
        "accuracy 0, which means no geotag": has_no_geotag,
        "position blurred by the source": pl.lit(cells["obscured"].str.contains(OBSCURED_PATTERN)),
        f"position uncertain by over {MAX_POSITION_UNCERTAINTY_M:,} m": pl.lit(
            parse_numbers(cells["uncertainty_m"]) > MAX_POSITION_UNCERTAINTY_M
        ),
        "position out of range": (lat.abs() > 90) | (lon.abs() > 180),
        NO_PHOTOGRAPHER_REASON: pl.col("photographer").fill_null("") == "",
        f"a field over {MAX_FIELD_BYTES:,} bytes": field_bytes > MAX_FIELD_BYTES,
        f"over {MAX_TAGS_PER_PHOTO:,} tags": tag_count > MAX_TAGS_PER_PHOTO,
    }
    reasons = (pl.when(condition).then(pl.lit(reason)) for reason, condition in conditions.items())
    return pl.coalesce("parse_error", *reasons)
