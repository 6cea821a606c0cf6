"""Matching of rows that are the same photo, and their field-by-field merging."""

import polars as pl

from pipeline.core.photo_schema import PHOTO_SCHEMA, TAG_SEPARATOR
from pipeline.core.time_units import SECONDS_PER_DAY
from pipeline.sources.coordinates import COORDINATE_DECIMALS
from pipeline.sources.photo_keys import (
    FLICKR_KEY_PREFIX,
    compute_alternate_keys,
    compute_collision_keys,
)
from pipeline.sources.urls_and_licenses import FLICKR_NSID_PATTERN

IDENTITY_FIELDS = ("key", "photographer", "lat", "lon", "taken", "has_time")
LOCAL_ID_KEY_PATTERN = r"^file:[^:]+:"
"""Matches keys built on an id that no known service guarantees to be unique."""
POSITION_TOLERANCE_DEGREES = 0.0003  # About 30 m.
MIN_ROUNDING_DECIMALS = 2  # 45.5 is more likely 45.50 than a value rounded to 10 km.
TIME_TOLERANCE_SECONDS = 60  # Some files omit the seconds.


def _count_decimals(column: str) -> pl.Expr:
    scaled = (pl.col(column) * 10**COORDINATE_DECIMALS).round().cast(pl.Int64)
    return pl.sum_horizontal(scaled % 10**power != 0 for power in range(1, COORDINATE_DECIMALS + 1))


def _count_bytes(column: str) -> pl.Expr:
    return pl.col(column).str.len_bytes()


# Each group of fields comes from one row: the row with the greatest sort keys.
SORT_KEYS_BY_FIELD_GROUP: dict[tuple[str, ...], list[pl.Expr]] = {
    ("lat", "lon"): [_count_decimals("lat") + _count_decimals("lon")],
    ("taken", "has_time"): [pl.col("has_time"), pl.col("taken") % 60 != 0],
    ("photographer",): [pl.col("photographer").str.contains(FLICKR_NSID_PATTERN)],
    ("source",): [pl.col("source") != "file"],
    ("tags",): [pl.col("tags").str.count_matches(TAG_SEPARATOR), _count_bytes("tags")],
    **{(field,): [_count_bytes(field)] for field in ("title", "author", "licence", "page_url")},
    **{(field,): [] for field in ("accuracy", "image_url", "views")},
}


def resolve_keys(photos: pl.DataFrame, stored: pl.DataFrame) -> pl.Series:
    """Return keys for `photos` that are equal only where two rows can be the same photo.

    `stored` has the `IDENTITY_FIELDS` of the stored photos under the keys of `photos` and their
    alternate keys. A stored key never changes, so that edits keep their target.
    """
    rows = photos.select(IDENTITY_FIELDS)
    has_local_id = rows["key"].str.contains(LOCAL_ID_KEY_PATTERN)
    flickr_rows = rows.filter(pl.col("key").str.starts_with(FLICKR_KEY_PREFIX))
    has_mixed_ids = flickr_rows.height and has_local_id.any()
    if (
        stored.is_empty()
        and rows["key"].filter(has_local_id).is_unique().all()
        and not has_mixed_ids
    ):
        return rows["key"]

    if stored.height or flickr_rows.height:
        alternates = rows.with_columns(key=compute_alternate_keys(rows["key"]))
        matches_alternate = _match_by_key(alternates, pl.concat([stored, flickr_rows]))
        uses_alternate = matches_alternate & ~_match_by_key(rows, stored)
        rows = rows.with_columns(key=alternates["key"].zip_with(uses_alternate, rows["key"]))

    is_contested = rows["key"].is_duplicated() | rows["key"].is_in(stored["key"].implode())
    indices = (is_contested & rows["key"].str.contains(LOCAL_ID_KEY_PATTERN)).arg_true()
    # Sorted, so that the row that keeps the key does not depend on the order of a file.
    references = pl.concat([stored, rows[indices].sort(IDENTITY_FIELDS, nulls_last=True)])
    indices = indices.filter(~_match_by_key(rows[indices], references))
    return rows["key"].clone().scatter(indices, compute_collision_keys(rows[indices]))


def _match_by_key(rows: pl.DataFrame, references: pl.DataFrame) -> pl.Series:
    """Return whether each of `rows` can be the first photo in `references` that has its key.

    They must agree in position, or else in photographer and time.
    """
    references = references.unique("key", keep="first")
    pairs = rows.join(references, on="key", how="left", maintain_order="left")

    def agree_on_axis(axis: str) -> pl.Expr:
        decimals = pl.min_horizontal(_count_decimals(axis), _count_decimals(f"{axis}_right"))
        rounding_error = 10.0 ** -decimals.clip(MIN_ROUNDING_DECIMALS).cast(pl.Float64)
        distance = (pl.col(axis) - pl.col(f"{axis}_right")).abs()
        return distance < rounding_error.clip(POSITION_TOLERANCE_DEGREES)

    taken, other_taken = pl.col("taken"), pl.col("taken_right")
    has_same_time = (
        pl.when("has_time", "has_time_right")
        .then((taken - other_taken).abs() < TIME_TOLERANCE_SECONDS)
        .otherwise(taken // SECONDS_PER_DAY == other_taken // SECONDS_PER_DAY)
    )
    has_same_photographer = pl.col("photographer") == pl.col("photographer_right")
    is_match = agree_on_axis("lat") & agree_on_axis("lon") | has_same_photographer & has_same_time
    return pairs.select(is_match.fill_null(False)).to_series()


def merge_duplicate_photos(photos: pl.DataFrame) -> pl.DataFrame:
    """Reduce `photos` to one row per key, with the most precise or most complete of each field.

    Each value is a maximum in a total order, so the merge is commutative, associative and
    idempotent: the order and the batching of imports do not affect the result.
    """
    is_duplicate = photos["key"].is_duplicated()
    if not is_duplicate.any():
        return photos
    duplicates = photos.filter(is_duplicate).unique()
    is_last_of_key = pl.col("key").ne_missing(pl.col("key").shift(-1))
    field_groups = pl.collect_all(
        # Nulls sort first, so any value is preferred to a null.
        duplicates.lazy().sort("key", *sort_keys, *fields).filter(is_last_of_key).select(fields)
        for fields, sort_keys in SORT_KEYS_BY_FIELD_GROUP.items()
    )
    merged = duplicates.select(pl.col("key").unique().sort())
    merged = merged.with_columns(column for group in field_groups for column in group)
    return pl.concat([photos.filter(~is_duplicate), merged.select(PHOTO_SCHEMA.names())])
