"""The fetch use case: runs crawlers, commits each of their steps, and builds the guide."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import polars as pl

from pipeline.catalog.crawl import details
from pipeline.catalog.crawl.config import CatalogCrawlConfig
from pipeline.core.errors import UserError
from pipeline.core.progress import ProgressCallback
from pipeline.sources.config import CrawlConfig
from pipeline.sources.crawl import CrawlState, CrawlStep, commons, flickr, wikipedia
from pipeline.sources.crawl.areas import Area
from pipeline.sources.crawl.flickr_api import FlickrClient
from pipeline.sources.crawl.mediawiki import MediaWikiClient
from pipeline.sources.http_session import HttpSession
from wanderlens.services.build import build_collection
from wanderlens.services.import_places import extend_cut_extracts
from wanderlens.settings import Settings
from wanderlens.store import crawls
from wanderlens.store.catalog import read_place_details, save_place_details
from wanderlens.store.data_directory import Collection, DataDirectory


@dataclass(frozen=True)
class FetchResult:
    """The outcome of one crawler in one area."""

    area_name: str
    item_type: str
    """A plural noun, such as `photos`."""
    added_count: int
    truncated_location_count: int = 0
    """The number of locations that have more photos than the service returns."""


@dataclass(frozen=True)
class FetchCallbacks:
    on_progress: ProgressCallback
    on_notice: Callable[[str], None]
    """Receives attributions and estimates."""
    on_result: Callable[[FetchResult], None]


@dataclass(frozen=True)
class Fetcher:
    """Crawls `areas` into `collection`. Each step is committed, so an interrupted crawl resumes."""

    settings: Settings
    areas: list[Area]
    collection: Collection
    session: HttpSession
    callbacks: FetchCallbacks
    config: CrawlConfig
    catalog_config: CatalogCrawlConfig

    def fetch_commons_photos(self, budget: int) -> None:
        """Fetch up to `budget` photos per area from Wikimedia Commons."""
        client = self._create_mediawiki_client(self.settings.commons_url, commons.ATTRIBUTION)
        low_minutes, high_minutes = (
            math.ceil(len(self.areas) * request_count / client.requests_per_minute)
            for request_count in commons.estimate_request_counts(budget, self.config.commons)
        )
        duration = f"{low_minutes} to {high_minutes}" if low_minutes < high_minutes else low_minutes
        self.callbacks.on_notice(
            f"Estimated time for {len(self.areas) * budget:,} photos: {duration} minutes at "
            f"{client.requests_per_minute} requests per minute; less if there are fewer."
        )
        progress = self.callbacks.on_progress
        for area in self.areas:
            crawl_name = f"commons {area.key} {budget}"
            state = self._read_state(crawl_name)
            with self.collection.photos.open_read_transaction() as db:
                known_files = crawls.read_commons_files(db, area)
            steps = commons.crawl_commons(
                client, area, budget, state, known_files, progress, self.config.commons
            )
            self._save_steps(area, crawl_name, steps)

    def fetch_flickr_photos(self, budget: int | None) -> None:
        """Fetch up to `budget` photos per area from Flickr. `None` samples random days."""
        self.callbacks.on_notice(flickr.ATTRIBUTION)
        client = FlickrClient(
            self.session, self.settings.flickr_url, self.settings.flickr_key, self.config.retry
        )
        progress, config = self.callbacks.on_progress, self.config.flickr
        for area in self.areas:
            crawl_name = f"flickr {area.key} {budget or 'random days'}"
            state = self._read_state(crawl_name)
            if budget:
                steps = flickr.crawl_flickr(client, area, budget, state, progress, config)
            else:
                steps = flickr.sample_random_days(client, area, state, progress, config)
            self._save_steps(area, crawl_name, steps)

    def fetch_wikidata_items(self) -> None:
        """Fetch the Wikidata items of the catalog's places. Raise `UserError` with no photos."""
        self.require_photos()
        settings, progress = self.settings, self.callbacks.on_progress
        config = self.catalog_config.wikidata
        extend_cut_extracts(self.collection, progress)  # The photos may be newer than the cut.
        client = self._create_mediawiki_client(settings.wikidata_url, details.ATTRIBUTION)
        for area in self.areas:
            with self.collection.photos.open_read_transaction() as db:
                photos = crawls.read_geotags(db, area)
                places = crawls.read_wikidata_references(db, area)
            places = wikipedia.sort_by_photographer_count(places, photos, config.photo_radius_m)
            places = places.head(config.max_items_per_area)
            new_places = places.join(
                self._read_details(area), "wikidata_id", "anti", maintain_order="left"
            )
            item_ids = new_places["wikidata_id"].to_list()
            tables = details.crawl_wikidata(
                client, item_ids, settings.wikipedia_url, settings.commons_url, progress, config
            )
            self._save_details(area, "Wikidata items", tables)

    def fetch_place_images(self) -> None:
        """Fetch the thumbnails and credits of the images that the stored Wikidata items name."""
        client = self._create_mediawiki_client(self.settings.commons_url)
        progress = self.callbacks.on_progress
        for area in self.areas:
            tables = details.crawl_place_images(client, self._read_details(area), progress)
            self._save_details(area, "images of places", tables)

    def fetch_wikipedia_articles(self) -> None:
        """Fetch the articles of the stored Wikidata items, and those near the stored photos.

        Raise `UserError` if there are no photos.
        """
        self.require_photos()
        client = self._create_mediawiki_client(self.settings.wikipedia_url, wikipedia.ATTRIBUTION)
        progress, config = self.callbacks.on_progress, self.config.wikipedia
        for area in self.areas:
            if (items := self._read_details(area)).height:
                tables = details.crawl_place_summaries(client, items, progress, config)
                self._save_details(area, "summaries of places", tables)
            with self.collection.photos.open_read_transaction() as db:
                photos, page_ids = crawls.read_geotags(db, area), crawls.read_article_page_ids(db)
            added_count = 0
            for batch in wikipedia.crawl_wikipedia(
                client, area, photos, page_ids, progress, config
            ):
                with self.collection.photos.open_write_transaction() as db:
                    crawls.save_articles(db, batch)
                added_count += batch.height
            self.callbacks.on_result(FetchResult(area.name, "articles", added_count))

    def build_guide(self) -> None:
        """Update the guide. Raise `UserError` if there are no photos."""
        self.require_photos()
        build_collection(self.collection, self.settings.build_changes, self.callbacks.on_progress)

    def require_photos(self) -> None:
        """Raise `UserError` if the collection has no photos."""
        if not self.collection.has_photos():
            raise UserError("No photos were found; try a larger --radius or another source.")

    def _create_mediawiki_client(self, url: str, attribution: str = "") -> MediaWikiClient:
        if attribution:
            self.callbacks.on_notice(attribution)
        return MediaWikiClient(self.session, url, bool(self.settings.contact), self.config.retry)

    def _read_details(self, area: Area) -> pl.DataFrame:
        with self.collection.photos.open_read_transaction() as db:
            places = crawls.read_wikidata_references(db, area)
            return read_place_details(db).join(places, "wikidata_id", "semi")

    def _save_details(self, area: Area, item_type: str, tables: Iterable[pl.DataFrame]) -> None:
        added_count = 0
        for table in tables:
            with self.collection.photos.open_write_transaction() as db:
                save_place_details(db, table)
            added_count += table.height
        self.callbacks.on_result(FetchResult(area.name, item_type, added_count))

    def _read_state(self, crawl_name: str) -> CrawlState:
        with self.collection.photos.open_read_transaction() as db:
            return crawls.read_crawl_state(db, crawl_name)

    def _save_steps(self, area: Area, crawl_name: str, steps: Iterable[CrawlStep]) -> None:
        added_count = truncated_count = 0
        for step in steps:
            with self.collection.photos.open_write_transaction() as db:
                added_count += crawls.save_crawl_step(db, crawl_name, step)
            truncated_count += step.is_truncated
        self.callbacks.on_result(FetchResult(area.name, "photos", added_count, truncated_count))


@contextmanager
def open_fetcher(
    settings: Settings,
    areas: list[Area],
    callbacks: FetchCallbacks,
    config: CrawlConfig = CrawlConfig(),
    catalog_config: CatalogCrawlConfig = CatalogCrawlConfig(),
) -> Iterator[Fetcher]:
    """Migrate the real collection, and yield a `Fetcher` for `areas` with an open HTTP session."""
    collection = DataDirectory(settings.data).real
    collection.apply_migrations()
    with HttpSession(settings.offline, settings.contact) as session:
        yield Fetcher(settings, areas, collection, session, callbacks, config, catalog_config)
