"""A client for `flickr.photos.search`."""

from dataclasses import dataclass
from typing import NamedTuple

from pipeline.core.errors import UserError
from pipeline.sources.config import RetryConfig
from pipeline.sources.crawl.areas import BoundingBox
from pipeline.sources.crawl.client import JsonApiClient, JsonObject, QueryParameters, RetryableError
from pipeline.sources.http_session import HttpSession

MAX_REQUESTS_PER_MINUTE = 58  # The quota is 3,600 per hour.
MAX_PAGE_SIZE = 250  # for geographic searches
MAX_SEARCH_RESULTS = 4_000  # Later pages repeat earlier ones, without an error.
CITY_ACCURACY = 11
RETRYABLE_ERROR_CODES = {0, 10, 105, 201}
INVALID_KEY_ERROR_CODE = 100
SEARCH_PARAMETERS: QueryParameters = {
    "method": "flickr.photos.search",
    "format": "json",
    "nojsoncallback": 1,
    "has_geo": 1,
    "accuracy": CITY_ACCURACY,
    "media": "photos",
    "content_type": 1,
    "safe_search": 1,
    "sort": "date-posted-asc",
    "extras": "geo,tags,date_taken,date_upload,owner_name,license,views,url_m",
}


class SearchWindow(NamedTuple):
    """A bounding box and an inclusive range of upload times in epoch seconds."""

    box: BoundingBox
    min_upload_time: int
    max_upload_time: int


@dataclass(frozen=True)
class SearchPage:
    photos: list[JsonObject]
    total_count: int
    """Flickr's estimate of all matches, including those beyond `MAX_SEARCH_RESULTS`."""


class FlickrClient:
    def __init__(self, session: HttpSession, url: str, api_key: str, config: RetryConfig) -> None:
        self._client = JsonApiClient(session, url, MAX_REQUESTS_PER_MINUTE, config)
        self._api_key = api_key

    def search_photos(
        self, window: SearchWindow, page_number: int = 1, page_size: int = MAX_PAGE_SIZE
    ) -> SearchPage:
        """Fetch the one-based `page_number` of the photos in `window`, oldest upload first."""
        query: QueryParameters = {
            "api_key": self._api_key,
            "bbox": ",".join(window.box.format_edges("west", "south", "east", "north")),
            "min_upload_date": window.min_upload_time,
            "max_upload_date": window.max_upload_time,
            "page": page_number,
            "per_page": page_size,
        }
        return self._client.fetch_json(SEARCH_PARAMETERS | query, parse_search_page)

    def count_photos(self, window: SearchWindow) -> int:
        """Fetch the estimated number of photos in `window`."""
        return self.search_photos(window, page_size=1).total_count


def parse_search_page(response: JsonObject) -> SearchPage:
    """Parse `response`, and raise the error that it may report despite HTTP 200."""
    if response["stat"] != "ok":
        # Flickr's message can contain the API key, so only the code is reported.
        code = int(response["code"])
        if code in RETRYABLE_ERROR_CODES:
            raise RetryableError(f"Flickr error {code}")
        if code == INVALID_KEY_ERROR_CODE:
            raise UserError("Flickr rejected the API key; check WANDERLENS_FLICKR_KEY.")
        raise UserError(f"Flickr rejected the search (error {code}); check WANDERLENS_FLICKR_URL.")
    page = response["photos"]
    photos = [photo for photo in page["photo"] if "id" in photo]
    # Any number may be a string, and `total` may be null.
    total = page.get("total")
    total_count = int(page["pages"]) * int(page["perpage"]) if total is None else int(total)
    return SearchPage(photos, max(total_count, len(photos)))
