"""The Flickr crawler.

It partitions an area's photos by upload time until each partition can be fetched completely or
sampled in proportion to its size.
"""

import random
import time
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from pipeline.core.photo_schema import PHOTO_SCHEMA
from pipeline.core.progress import ProgressCallback
from pipeline.core.time_units import SECONDS_PER_DAY
from pipeline.sources.cleaning import clean_photos
from pipeline.sources.columns import build_raw_table
from pipeline.sources.config import FlickrCrawlConfig
from pipeline.sources.crawl import CrawlState, CrawlStep
from pipeline.sources.crawl.areas import Area, BoundingBox
from pipeline.sources.crawl.client import JsonObject
from pipeline.sources.crawl.flickr_api import (
    CITY_ACCURACY,
    MAX_PAGE_SIZE,
    MAX_SEARCH_RESULTS,
    FlickrClient,
    SearchWindow,
)

ATTRIBUTION = "This product uses the Flickr API but is not endorsed or certified by SmugMug, Inc."
MIN_UPLOAD_TIME = 1_072_915_200  # 2004-01-01, before Flickr's launch
MIN_BOX_SIDE_M = 10


class Partition(NamedTuple):
    """A pending search. The crawl state stores it as a JSON array, so the field order is fixed."""

    window: SearchWindow
    estimated_count: int
    split_threshold: int
    """The partition is split before it is fetched if `estimated_count` exceeds this."""


def crawl_flickr(
    client: FlickrClient,
    area: Area,
    budget: int,
    state: CrawlState,
    progress: ProgressCallback,
    config: FlickrCrawlConfig = FlickrCrawlConfig(),
) -> Iterator[CrawlStep]:
    """Fetch up to `budget` photos in `area`, stratified by upload time, resuming from `state`.

    After a completed crawl, fetch only newer uploads, at the same sampling rate. The state has:

    - `until`: the end of the upload range, in epoch seconds
    - `share`: the sampling rate
    - `budget`, `taken`: the photos to fetch in this crawl, and those fetched so far
    - `parts`: the stack of pending partitions
    """
    if not state.get("parts"):
        state = _create_initial_state(client, area, budget, state, config)
    budget, fetched_count = state["budget"], state["taken"]
    partitions = [
        Partition(SearchWindow(BoundingBox(*edges), *upload_range), *counts)
        for (edges, *upload_range), *counts in state["parts"]
    ]
    stratum_size = max(budget // config.stratum_count, config.min_stratum_photos)
    stratum_size = min(stratum_size, MAX_PAGE_SIZE)
    seen_keys: set[str] = set()
    while partitions and fetched_count < budget:
        pending_count = sum(partition.estimated_count for partition in partitions)
        expected_count = min(budget, fetched_count + pending_count)
        progress(f"{area.name}: fetching photos", fetched_count, expected_count)
        partition = partitions.pop()
        quota = round((budget - fetched_count) * partition.estimated_count / pending_count)
        if quota >= partition.estimated_count:
            records, children, is_truncated = _fetch_partition(client, partition)
            quota = budget - fetched_count  # The estimate may have been too low.
        else:
            children = _split_partition(client, partition) if quota > stratum_size else []
            records = [] if children else _fetch_pages(client, partition.window, quota)[0]
            is_truncated = False
        photos = _interleave_photographers(_clean_search_results(records, area))
        is_seen = pl.col("key").is_in(seen_keys.intersection(photos["key"]))
        photos = photos.filter(~is_seen).head(quota)
        seen_keys.update(photos["key"])
        fetched_count += photos.height
        partitions = partitions + children if fetched_count < budget else []
        checkpoint = state | {"taken": fetched_count, "parts": partitions.copy()}
        yield CrawlStep(checkpoint, photos, is_truncated=is_truncated)


def sample_random_days(
    client: FlickrClient,
    area: Area,
    state: CrawlState,
    progress: ProgressCallback,
    config: FlickrCrawlConfig = FlickrCrawlConfig(),
) -> Iterator[CrawlStep]:
    """Fetch the first photos of random 24-hour periods in `area`, as in Eynard et al. (2012).

    `state` has `until`, the end of the upload range, and `days`, the number of completed periods.
    """
    end_time = state.get("until", int(time.time()))
    rng = random.Random(area.key)
    all_days = range(MIN_UPLOAD_TIME, end_time - SECONDS_PER_DAY, SECONDS_PER_DAY)
    days = rng.sample(all_days, config.random_day_count)
    start_times = [day + rng.randrange(SECONDS_PER_DAY) for day in days]
    for day_index in range(state.get("days", 0), config.random_day_count):
        progress(f"{area.name}: sampling days", day_index, config.random_day_count)
        start = start_times[day_index]
        windows = (SearchWindow(box, start, start + SECONDS_PER_DAY - 1) for box in area.boxes)
        records = [photo for window in windows for photo in client.search_photos(window).photos]
        photos = _clean_search_results(records, area).head(config.photos_per_random_day)
        yield CrawlStep({"until": end_time, "days": day_index + 1}, photos)


def _create_initial_state(
    client: FlickrClient,
    area: Area,
    budget: int,
    previous_state: CrawlState,
    config: FlickrCrawlConfig,
) -> CrawlState:
    # The search index lags behind uploads, so the last day of the previous crawl is repeated.
    start_time = previous_state["until"] - SECONDS_PER_DAY if previous_state else MIN_UPLOAD_TIME
    end_time = int(time.time())
    windows = [SearchWindow(box, start_time, end_time) for box in area.boxes]
    partitions = [
        Partition(window, photo_count, config.max_partition_photos)
        for window in windows
        if (photo_count := client.count_photos(window))
    ]
    upload_count = sum(partition.estimated_count for partition in partitions)
    rate = previous_state.get("share", budget / max(upload_count, budget))
    if previous_state and rate < 1:
        budget = min(budget, round(rate * upload_count))
    return {"until": end_time, "share": rate, "budget": budget, "taken": 0, "parts": partitions}


def _fetch_partition(
    client: FlickrClient, partition: Partition
) -> tuple[list[JsonObject], list[Partition], bool]:
    """Return the records, the child partitions left to fetch, and whether results are truncated."""
    is_too_large = partition.estimated_count > partition.split_threshold
    if is_too_large and (children := _split_partition(client, partition)):
        return [], children, False
    records, total_count = _fetch_pages(client, partition.window, MAX_SEARCH_RESULTS)
    # Pages can include photos from outside the window, which must not conceal missing ones.
    _, start, end = partition.window
    in_window_count = sum(start <= int(item.get("dateupload") or start) <= end for item in records)
    if in_window_count >= total_count or total_count <= MAX_PAGE_SIZE:
        return records, [], False
    # The order is unstable between requests, so pagination can skip photos. One page cannot.
    children = _split_partition(client, Partition(partition.window, total_count, MAX_PAGE_SIZE))
    return records, children, not children


def _fetch_pages(
    client: FlickrClient, window: SearchWindow, requested_count: int
) -> tuple[list[JsonObject], int]:
    """Return the unique records of the pages that cover `requested_count`, and the search total."""
    records_by_id: dict[str, JsonObject] = {}
    total_count = 0
    offsets = range(0, min(requested_count, MAX_SEARCH_RESULTS), MAX_PAGE_SIZE)
    for page_number, offset in enumerate(offsets, start=1):
        page = client.search_photos(window, page_number)
        previous_count, total_count = len(records_by_id), max(total_count, page.total_count)
        records_by_id |= {str(photo["id"]): photo for photo in page.photos}
        if len(records_by_id) == previous_count or offset + MAX_PAGE_SIZE >= total_count:
            break
    return list(records_by_id.values()), total_count


def _split_partition(client: FlickrClient, partition: Partition) -> list[Partition]:
    """Bisect by upload time, or by box within one second. Return [] if neither is possible."""
    box, start, end = partition.window
    if start < end:
        middle = (start + end) // 2
        first, second = SearchWindow(box, start, middle), SearchWindow(box, middle + 1, end)
    elif max(box.width_m, box.height_m) > MIN_BOX_SIDE_M:
        first, second = (SearchWindow(half, start, end) for half in box.split_in_half())
    else:
        return []
    first_count = client.count_photos(first)
    # Subtraction saves a request, but the estimates are too imprecise to prove a half empty.
    second_count = partition.estimated_count - first_count
    if second_count <= 0:
        second_count = client.count_photos(second)
    return [
        Partition(window, photo_count, partition.split_threshold)
        for window, photo_count in [(second, second_count), (first, first_count)]
        if photo_count
    ]


def _clean_search_results(records: list[JsonObject], area: Area) -> pl.DataFrame:
    """Clean `records`, and reapply the area and accuracy filters, which Flickr can ignore."""
    if not records:
        return PHOTO_SCHEMA.to_frame()
    photos = clean_photos(build_raw_table(records, {}), "flickr").photos
    is_accurate = pl.col("accuracy").fill_null(CITY_ACCURACY) >= CITY_ACCURACY
    return area.filter_rows(photos.filter(is_accurate))


def _interleave_photographers(photos: pl.DataFrame) -> pl.DataFrame:
    """Order `photos` round-robin by photographer, so that one album cannot fill a quota."""
    return photos.sort(pl.int_range(pl.len()).over("photographer"), maintain_order=True)
