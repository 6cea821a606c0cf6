"""The Wikipedia crawler: fetches the introductions of articles located near photos."""

from collections.abc import Collection, Iterator
from urllib.parse import urljoin

import polars as pl
from scipy.spatial import KDTree

from pipeline.core.article_schema import ARTICLE_SCHEMA
from pipeline.core.geo import to_cartesian
from pipeline.core.photo_schema import MIN_PHOTOGRAPHERS_PUBLIC
from pipeline.core.progress import ProgressCallback
from pipeline.sources.config import WikipediaCrawlConfig
from pipeline.sources.crawl.areas import Area
from pipeline.sources.crawl.client import QueryParameters
from pipeline.sources.crawl.mediawiki import MediaWikiClient
from pipeline.sources.crawl.summaries import truncate_summary

ATTRIBUTION = "Summaries are from Wikipedia, under CC BY-SA 4.0; each is shown with a link."
ARTICLE_NAMESPACE = 0
MAX_EXTRACTS_PER_REQUEST = 20
EXTRACT_PARAMETERS: QueryParameters = {
    "prop": "extracts",
    "exintro": 1,
    "explaintext": 1,
    "exlimit": "max",
}


def crawl_wikipedia(
    client: MediaWikiClient,
    area: Area,
    photos: pl.DataFrame,
    stored_page_ids: Collection[int],
    progress: ProgressCallback,
    config: WikipediaCrawlConfig = WikipediaCrawlConfig(),
) -> Iterator[pl.DataFrame]:
    """Yield the articles in `area` that are near `photos` and not in `stored_page_ids`.

    `photos` needs `photographer`, `lat` and `lon`. Each table is in `ARTICLE_SCHEMA`.
    """
    if photos.is_empty():
        return
    progress(f"{area.name}: listing articles", 0, None)
    listed = pl.concat(batch.pages for batch in client.list_pages(area.boxes, ARTICLE_NAMESPACE))
    articles = sort_by_photographer_count(
        listed.unique("page").sort("page", descending=True), photos, config.photo_radius_m
    )
    # An article with fewer photographers cannot match a landmark.
    articles = articles.filter(pl.col("photographer_count") >= MIN_PHOTOGRAPHERS_PUBLIC)
    articles = articles.head(config.max_articles_per_area)
    articles = articles.filter(~pl.col("page").is_in(stored_page_ids))
    for offset in range(0, articles.height, MAX_EXTRACTS_PER_REQUEST):
        progress(f"{area.name}: fetching articles", offset, articles.height)
        batch = articles.slice(offset, MAX_EXTRACTS_PER_REQUEST)
        pages = client.fetch_pages(batch["page"].to_list(), EXTRACT_PARAMETERS)
        extracts = {page.get("pageid"): page.get("extract", "") for page in pages}
        summaries = [truncate_summary(extracts.get(page, ""), config) for page in batch["page"]]
        yield batch.with_columns(
            summary=pl.Series(summaries),
            url=pl.lit(urljoin(client.url, "/?curid=")) + pl.col("page").cast(pl.String),
        ).select(ARTICLE_SCHEMA.names())


def sort_by_photographer_count(
    places: pl.DataFrame, photos: pl.DataFrame, radius_m: float
) -> pl.DataFrame:
    """Add the `photographer_count` of `photos` within `radius_m` of `places`, and sort by it.

    The sort is descending and stable. Both tables need `lat` and `lon`.
    """
    place_points, photo_points = (
        to_cartesian(table["lat"].to_numpy(), table["lon"].to_numpy()) for table in (places, photos)
    )
    photographers = photos["photographer"].rank("dense").to_numpy()
    neighbours = KDTree(photo_points).query_ball_point(place_points, radius_m)
    counts = pl.Series([len(set(photographers[indices])) for indices in neighbours], dtype=pl.Int64)
    places = places.with_columns(photographer_count=counts)
    return places.sort("photographer_count", descending=True, maintain_order=True)
