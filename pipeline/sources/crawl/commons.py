"""The Wikimedia Commons crawler: lists an area's files, then fetches metadata for a sample.

One request lists up to 500 files but fetches metadata for only 50, so listing more files than the
budget is a cheap way to reduce sampling bias.
"""

import math
from collections.abc import Generator, Iterator, Sequence
from functools import partial

import polars as pl

from pipeline.core.progress import ProgressCallback
from pipeline.sources.config import CommonsCrawlConfig
from pipeline.sources.crawl import COMMONS_FILE_SCHEMA, CrawlState, CrawlStep
from pipeline.sources.crawl.areas import Area, BoundingBox
from pipeline.sources.crawl.client import JsonObject, QueryParameters
from pipeline.sources.crawl.commons_metadata import parse_commons_photos, parse_licence_urls
from pipeline.sources.crawl.mediawiki import (
    MAX_PAGES_PER_REQUEST,
    MediaWikiClient,
    isolate_failures,
)

ATTRIBUTION = (
    "Photos from Wikimedia Commons keep their own licences; each is shown with its author."
)
FILE_NAMESPACE = 6
METADATA_PARAMETERS: QueryParameters = {
    "prop": "imageinfo|categories",
    "iiprop": "url|user|extmetadata",
    "iiextmetadatafilter": (
        "DateTimeOriginal|Categories|Artist|Attribution|LicenseShortName|LicenseUrl"
    ),
    "clshow": "!hidden",
    "cllimit": "max",
}
THUMBNAIL_PARAMETERS: QueryParameters = {"iiurlwidth": 500}  # Only a few widths are served.
UNSCALABLE_FILE_ERROR = "urlparamnormal"
NEW_FILES_PER_SEARCH = 150  # A mean: full boxes are searched again, and leaves are partly empty.
INVERSE_GOLDEN_RATIO = (5**0.5 - 1) / 2


def crawl_commons(
    client: MediaWikiClient,
    area: Area,
    budget: int,
    state: CrawlState,
    known_files: pl.DataFrame,
    progress: ProgressCallback,
    config: CommonsCrawlConfig = CommonsCrawlConfig(),
) -> Iterator[CrawlStep]:
    """Fetch up to `budget` new photos in `area`, resuming from `state`.

    `known_files` has the files that earlier steps listed, in `COMMONS_FILE_SCHEMA`. After a
    completed crawl, fetch only enough to maintain the same sampling rate. The state has:

    - `boxes`: the boxes left to list
    - `taken`: the photos fetched so far
    - `share`: the sampling rate of the first completed crawl
    """
    target_count = max(config.listed_files_per_photo * budget, config.min_listed_files)
    files, state = yield from _list_files(client, area, target_count, state, known_files, progress)

    pending_files = _sort_low_discrepancy(files).filter(~pl.col("opened"))
    opened_count, photo_count = files.height - pending_files.height, state.get("taken", 0)
    sample_size = round(state.get("share", 1) * files.height)
    pending_files = pending_files.head(max(sample_size - opened_count, 0))
    while photo_count < budget and pending_files.height:
        expected_count = min(budget, photo_count + pending_files.height)
        progress(f"{area.name}: fetching photos", photo_count, expected_count)
        batch = pending_files.head(min(MAX_PAGES_PER_REQUEST, budget - photo_count))
        pages = fetch_file_metadata(client, batch["page"].to_list())
        photos = parse_commons_photos(pages, batch)
        pending_files = pending_files.slice(batch.height)
        opened_count += batch.height
        photo_count += photos.height
        yield CrawlStep(
            state | {"taken": photo_count},
            photos,
            batch.with_columns(opened=True),
            parse_licence_urls(pages),
        )
    sampling_rate = opened_count / files.height if opened_count else 1
    yield CrawlStep({"share": state.get("share", sampling_rate)})


def estimate_request_counts(budget: int, config: CommonsCrawlConfig) -> tuple[int, int]:
    """Return a low and a high estimate of the requests for `budget` photos of a large town."""
    search_count = math.ceil(max(budget, config.min_listed_files) / NEW_FILES_PER_SEARCH)
    batch_count = math.ceil(budget / MAX_PAGES_PER_REQUEST)
    return search_count + batch_count, search_count + 2 * batch_count  # A batch may be continued.


def fetch_file_metadata(client: MediaWikiClient, files: Sequence[int | str]) -> list[JsonObject]:
    """Fetch the metadata of `files`, ids or titles, with a thumbnail URL for each scalable one."""
    return isolate_failures(
        partial(client.fetch_pages, properties=METADATA_PARAMETERS | THUMBNAIL_PARAMETERS),
        files,
        UNSCALABLE_FILE_ERROR,
        fallback=partial(client.fetch_pages, properties=METADATA_PARAMETERS),
    )


def _list_files(
    client: MediaWikiClient,
    area: Area,
    target_count: int,
    state: CrawlState,
    known_files: pl.DataFrame,
    progress: ProgressCallback,
) -> Generator[CrawlStep, None, tuple[pl.DataFrame, CrawlState]]:
    """List files until a complete level has `target_count`. Return all files and the new state."""
    tables = [known_files]
    listed_page_ids = set(known_files["page"]) if "boxes" in state else set()
    boxes = [BoundingBox(*edges) for edges in state.get("boxes", area.boxes)]
    # The primary coordinate of a file is the camera's, and a secondary one is the subject's.
    for batch in client.list_pages(boxes, FILE_NAMESPACE, include_secondary=True):
        files = area.filter_rows(batch.pages).with_columns(opened=False)
        files = files.select(COMMONS_FILE_SCHEMA.names())
        tables.append(files)
        listed_page_ids.update(files["page"])
        progress(f"{area.name}: listing files", len(listed_page_ids), None)
        is_complete = batch.is_level_complete and len(listed_page_ids) >= target_count
        state = state | {"boxes": [] if is_complete else batch.pending_boxes}
        yield CrawlStep(state, commons_files=files, is_truncated=batch.is_truncated)
        if is_complete:
            break
    return pl.concat(tables).unique("page", keep="first"), state


def _sort_low_discrepancy(files: pl.DataFrame) -> pl.DataFrame:
    """Order `files` so that every prefix is spread evenly over page ids, which grow with time."""
    return files.sort("page").sort(pl.int_range(pl.len()) * INVERSE_GOLDEN_RATIO % 1)
