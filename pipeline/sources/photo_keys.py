"""Photo keys: equal for the same photo in any file, and different for different photos.

Keys and digests are stored, so a change to how they are computed needs a migration.
"""

import re
from hashlib import blake2b

import polars as pl

from pipeline.sources.urls_and_licenses import FLICKR_IMAGE_URL_PATTERN, FLICKR_PAGE_URL_PATTERN
from pipeline.sources.value_parsing import (
    map_unique_values,
    nullify_where,
    repair_matching,
    strip_number_formatting,
)

SERVICE_SOURCES = ("flickr", "commons")
# Row numbers are shorter, and Flickr's ids have had this many digits since 2006.
MIN_SERVICE_ID_DIGITS = 9
# One real id in 1,000 ends in 000. Above this share, a spreadsheet has rounded them.
MAX_ROUNDED_ID_SHARE = 0.1
# Up to this share, collisions may come from photographers who were renamed between two crawls.
MAX_ID_COLLISION_SHARE = 0.01
INTEGER_PATTERN = r"^[0-9]+$"
SCIENTIFIC_NOTATION_PATTERN = r"^[0-9](?:[.,][0-9]+)?[eE]\+?[0-9]{1,2}$"
FORMATTED_INTEGER_PATTERN = (
    r"""^(?:'|=")[0-9]+"?$|^[0-9]+[.,]0{1,2}$|^[0-9]{1,3}(?:[,.\s][0-9]{3})+$"""
)
FLICKR_KEY_PREFIX = "flickr:"
UNATTRIBUTED_KEY_PREFIX = "file:id:"
"""Precedes a long number from a file that shows no sign of the service that issued it."""
PHOTO_KEY_PATTERN = r"^(?:flickr|commons|simulated|file):."


def compute_digest(text: str) -> str:
    """Return a 20-character hash of `text` that is independent of library versions."""
    return blake2b(text.encode(), digest_size=10).hexdigest()


def list_candidate_keys(id_or_url: str) -> list[str]:
    """List the keys that `id_or_url` could denote: it is a key, a service's id or a Flickr URL."""
    for pattern in FLICKR_PAGE_URL_PATTERN, FLICKR_IMAGE_URL_PATTERN:
        if match := re.match(pattern, id_or_url):
            return [FLICKR_KEY_PREFIX + match[1], UNATTRIBUTED_KEY_PREFIX + match[1]]
    prefixes = ["", *(f"{source}:" for source in SERVICE_SOURCES), UNATTRIBUTED_KEY_PREFIX]
    return [prefix + id_or_url for prefix in prefixes]


def compute_alternate_keys(keys: pl.Series) -> pl.Series:
    """Return the unattributed key for each Flickr key in `keys` and vice versa, or else null."""
    key, flickr, unattributed = pl.col("key"), FLICKR_KEY_PREFIX, UNATTRIBUTED_KEY_PREFIX
    alternate_key = (
        pl.when(key.str.starts_with(flickr))
        .then(unattributed + key.str.strip_prefix(flickr))
        .when(key.str.starts_with(unattributed))
        .then(flickr + key.str.strip_prefix(unattributed))
    )
    return keys.to_frame("key").select(alternate_key=alternate_key).to_series()


def compute_collision_keys(photos: pl.DataFrame) -> pl.Series:
    """Return keys for `photos` whose id is taken by another photo, qualified by their position."""
    position = (pl.col("lat", "lon") * 1e4).round().cast(pl.Int64)
    qualifiers = photos.select(pl.concat_str("key", position, separator="\n")).to_series()
    ids = photos["key"].str.replace("^file:[^:]+:", "")
    return "file:" + map_unique_values(qualifiers, compute_digest) + ":" + ids


def parse_ids(cells: pl.Series) -> pl.Series:
    """Remove spreadsheet formatting from the ids in `cells`. A rounded id becomes null."""
    ids = repair_matching(cells, FORMATTED_INTEGER_PATTERN, strip_number_formatting)
    is_round = ids.str.contains(r"^[0-9]{4,}000$")
    if is_round.sum() > max(1, MAX_ROUNDED_ID_SHARE * ids.count()):
        ids = nullify_where(ids, is_round)
    return nullify_where(ids, ids.str.contains(SCIENTIFIC_NOTATION_PATTERN))


class KeyAssigner:
    """Assigns keys to one file's photos: by service id, else by local id, else by content."""

    def __init__(self, source: str, is_released: bool = False) -> None:
        self._source = source
        self._number_prefix = FLICKR_KEY_PREFIX if is_released else UNATTRIBUTED_KEY_PREFIX
        self._seen_rows = pl.DataFrame(schema={"content_hash": pl.UInt64, "row_id": pl.Int64})

    def assign_keys(self, photos: pl.DataFrame) -> pl.Series:
        """Return the keys of `photos`: cleaned fields with `id`, `url_photo_id` and `row_index`."""
        is_from_service = self._source in SERVICE_SOURCES
        if not is_from_service and _has_id_collisions(photos):
            photos = photos.with_columns(id=pl.lit(None, pl.String))
        photo_id, url_photo_id, source = pl.col("id"), pl.col("url_photo_id"), pl.col("source")
        is_numeric = photo_id.str.contains(INTEGER_PATTERN)
        is_long_number = is_numeric & (photo_id.str.len_bytes() >= MIN_SERVICE_ID_DIGITS)
        has_service_ids = is_long_number.mean() >= 0.5
        # A long number may match other files, unless the row has the URL of an unknown site.
        is_from_other_site = (source == "file") & pl.col("page_url").is_not_null()
        keys = photos.select(
            pl.when(photo_id.str.contains(PHOTO_KEY_PATTERN))
            .then(photo_id)
            .when(photo_id.is_not_null() & is_from_service)
            .then(self._source + ":" + photo_id)
            .when(is_numeric & (has_service_ids | (photo_id == url_photo_id)) & ~is_from_other_site)
            .then((source + ":").replace("file:", self._number_prefix) + photo_id)
            .when(url_photo_id.str.len_bytes() >= MIN_SERVICE_ID_DIGITS)
            .then("flickr:" + url_photo_id)
        ).to_series()

        unkeyed = photos.with_row_index("batch_index").filter(keys.is_null())
        if unkeyed.is_empty():
            return keys
        is_local_id = (~is_numeric | is_from_other_site & has_service_ids).fill_null(False)
        has_local_id = unkeyed.select(is_local_id).to_series()
        for subset, compute_keys in (
            (unkeyed.filter(has_local_id), _compute_local_id_keys),
            (unkeyed.filter(~has_local_id), self._compute_content_keys),
        ):
            if subset.height:
                keys.scatter(subset["batch_index"], compute_keys(subset))
        return keys

    def _compute_content_keys(self, photos: pl.DataFrame) -> pl.Series:
        """Combine a content digest with an occurrence number.

        Rows with equal content are separate photos, unless they also have the same numeric id.
        """
        microdegrees = (pl.col("lat", "lon") * 1e6).round().cast(pl.Int64)
        fields = pl.col("photographer", "taken", "title", "tags", "image_url", "page_url")
        content = pl.concat_str(microdegrees, fields, separator="\n", ignore_nulls=True)
        contents = photos.select(content).to_series().to_list()
        digests = pl.Series([compute_digest(text) for text in contents])

        rows = photos.select(
            content_hash=digests.hash(),  # Depends on the Polars version, but is never stored.
            row_id=pl.coalesce(pl.col("id").cast(pl.Int64, strict=False), -pl.col("row_index") - 1),
        )
        earlier_rows = self._seen_rows.join(
            rows, on="content_hash", how="semi", maintain_order="left"
        )
        unique_rows = pl.concat([earlier_rows, rows]).unique(maintain_order=True)
        self._seen_rows = pl.concat([self._seen_rows, unique_rows.slice(earlier_rows.height)])
        unique_rows = unique_rows.with_columns(
            occurrence=pl.col("row_id").cum_count().over("content_hash")
        )
        rows = rows.join(unique_rows, on=["content_hash", "row_id"], maintain_order="left")
        return "file:" + digests + "-" + rows["occurrence"].cast(pl.String)


def _has_id_collisions(photos: pl.DataFrame) -> bool:
    """Return whether too many numeric ids occur with several photographers to identify photos."""
    pairs = photos.select("id", "photographer").filter(pl.col("id").str.contains(INTEGER_PATTERN))
    id_count = pairs["id"].n_unique()
    max_collision_count = max(1, MAX_ID_COLLISION_SHARE * id_count)
    return id_count < pairs.height and pairs.n_unique() - id_count > max_collision_count


def _compute_local_id_keys(photos: pl.DataFrame) -> pl.Series:
    """Qualify ids such as IMG_0042, which are unique only for one photographer."""
    return "file:" + map_unique_values(photos["photographer"], compute_digest) + ":" + photos["id"]
