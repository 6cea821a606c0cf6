"""Matching of incoming photos to stored ones that may have another key."""

from collections.abc import Iterable

import polars as pl

from pipeline.core.photo_schema import PHOTO_SCHEMA
from pipeline.sources.cleaning import REINTERPRETED_FIELDS
from pipeline.sources.deduplication import IDENTITY_FIELDS, LOCAL_ID_KEY_PATTERN, resolve_keys
from pipeline.sources.photo_keys import (
    FLICKR_KEY_PREFIX,
    UNATTRIBUTED_KEY_PREFIX,
    compute_alternate_keys,
)
from wanderlens.store.blocklist import Blocklist, EntryType
from wanderlens.store.database import Connection, Database, encode_list_parameter
from wanderlens.store.dataframe_io import select_frame


def has_released_keys(database: Database) -> bool:
    """Return whether version 0.1 stored or forgot photos in `database`."""
    if not database.path.exists():
        return False
    database.apply_migrations()
    with database.open_read_transaction() as db:
        return db.execute("SELECT 1 FROM key_versions WHERE version = '0.1'").fetchone() is not None


def match_photos(
    db: Connection, photos: pl.DataFrame, released_photos: pl.DataFrame | None = None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Give `photos` the keys under which they are stored or forgotten, or are to be stored.

    Also return replacements for the stored photos that version 0.1 misread, which are found
    through `released_photos` (see `CleanedBatch`).
    """
    original_keys, corrections = photos["key"], PHOTO_SCHEMA.to_frame()
    if released_photos is not None:
        photos, corrections = _adopt_released_keys(db, photos, released_photos)

    keys = photos["key"]
    # Most imports need no lookup, because no stored key has the prefix that it would search.
    candidate_keys = [keys.filter(keys.str.contains(LOCAL_ID_KEY_PATTERN))]
    if not _has_key_prefix(db, "file:"):
        candidate_keys = [keys.clear()]
    for prefix, alternate_prefix in (
        (FLICKR_KEY_PREFIX, UNATTRIBUTED_KEY_PREFIX),
        (UNATTRIBUTED_KEY_PREFIX, FLICKR_KEY_PREFIX),
    ):
        if _has_key_prefix(db, alternate_prefix):
            prefixed_keys = keys.filter(keys.str.starts_with(prefix))
            candidate_keys += [prefixed_keys, compute_alternate_keys(prefixed_keys)]
    stored = _read_photos_by_key(db, pl.concat(candidate_keys), IDENTITY_FIELDS)
    stored = pl.concat([corrections.select(IDENTITY_FIELDS), stored])
    keys = resolve_keys(photos, stored)

    if blocklist := Blocklist(db):
        other_keys = [original_keys, compute_alternate_keys(original_keys)]
        for candidates in other_keys + (
            [] if released_photos is None else [released_photos["key"]]
        ):
            differing_keys = candidates.set((candidates == keys).fill_null(False), None)
            keys = candidates.zip_with(blocklist.mark_listed(EntryType.PHOTO, differing_keys), keys)
    return photos.with_columns(key=keys), corrections


def _adopt_released_keys(
    db: Connection, photos: pl.DataFrame, released_photos: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Give `photos` the keys that version 0.1 stored them under, and correct its misreadings."""
    has_changed = pl.any_horizontal(
        photos[field].ne_missing(released_photos[field]) for field in released_photos.columns
    )
    indices = pl.select(has_changed).to_series().arg_true()
    changed = released_photos[indices].with_columns(
        *photos[indices].select(pl.col(REINTERPRETED_FIELDS).name.prefix("new_")), index=indices
    )
    stored = _read_photos_by_key(db, changed["key"].drop_nulls(), PHOTO_SCHEMA)
    pairs = stored.join(changed, on=["key", "lat", "lon"], suffix="_released")

    # A value that differs from the released reading came from another file, so it is kept.
    def correct_field(field: str) -> pl.Expr:
        is_released_value = pl.col(field).eq_missing(pl.col(f"{field}_released"))
        return pl.when(is_released_value).then(f"new_{field}").otherwise(field).alias(field)

    has_released_time = pl.col("taken").eq_missing(pl.col("taken_released"))
    corrections = pairs.with_columns(
        *map(correct_field, ("taken", "title", "tags")),
        has_time=pl.when(has_released_time).then("new_has_time").otherwise("has_time"),
        lat="new_lat",
        lon="new_lon",
    )
    corrections = corrections.select(PHOTO_SCHEMA.names()).unique("key", keep="first")
    corrections = corrections.join(stored, on=PHOTO_SCHEMA.names(), how="anti", nulls_equal=True)

    # After a correction, the stored position is the new one.
    corrected = stored.join(
        changed, left_on=["key", "lat", "lon"], right_on=["key", "new_lat", "new_lon"]
    )
    matches = pl.concat([pairs.select("index", "key"), corrected.select("index", "key")])
    keys = photos["key"].clone().scatter(matches["index"], matches["key"])
    return photos.with_columns(key=keys), corrections


def _has_key_prefix(db: Connection, prefix: str) -> bool:
    row = db.execute("SELECT min(key) FROM photos WHERE key >= ?", [prefix]).fetchone()
    return bool(row[0] and row[0].startswith(prefix))


def _read_photos_by_key(db: Connection, keys: pl.Series, fields: Iterable[str]) -> pl.DataFrame:
    schema = pl.Schema({field: PHOTO_SCHEMA[field] for field in fields})
    # A file that is sorted by id has no keys in the range of its earlier batches.
    sql = "SELECT (SELECT min(key) FROM photos), (SELECT max(key) FROM photos)"
    first_key, last_key = (key or "" for key in db.execute(sql).fetchone())
    keys = keys.filter((keys >= first_key) & (keys <= last_key))
    # A join is faster than `IN`, which would first index the list.
    sql = f"""SELECT {", ".join(f"photos.{field}" for field in schema)}
        FROM json_each(?) AS requested CROSS JOIN photos ON photos.key = requested.value"""
    return select_frame(db, schema, sql, [encode_list_parameter(keys.unique().sort().to_list())])
