"""A client for the MediaWiki API, which Commons, Wikipedia and Wikidata provide."""

import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from pipeline.core.errors import UserError
from pipeline.sources.config import RetryConfig
from pipeline.sources.crawl.areas import BoundingBox
from pipeline.sources.crawl.client import (
    JsonObject,
    QueryParameters,
    RetryableError,
    WikimediaApiClient,
)
from pipeline.sources.http_session import HttpSession, get_hostname

MAX_REQUESTS_PER_MINUTE = 180  # Wikimedia allows 200.
MAX_ANONYMOUS_REQUESTS_PER_MINUTE = 10
BASE_PARAMETERS: QueryParameters = {
    "action": "query",
    "format": "json",
    "formatversion": 2,
    "maxlag": 5,
}
RETRYABLE_ERROR_PREFIXES = (
    *("maxlag", "ratelimited", "readonly"),
    *("internal_api_error", "cirrussearch"),
)
# Any other warning on a search may mean that it timed out and returned only some results.
HARMLESS_WARNING_PATTERN = r"(?i)deprecated|unrecognized parameter|mediawiki-api-announce"
MAX_PAGES_PER_REQUEST = 50
MAX_GEOSEARCH_RESULTS = 500
MIN_TRUNCATED_RESULTS = 450  # Deleted pages are removed from a response after it is truncated.
MIN_BOX_AREA_M2, MAX_BOX_AREA_M2 = 110, 350e6  # slightly inside the service's limits
EXCLUSION_MARGIN_DEGREES = 5e-7  # half of the usual coordinate resolution
# Separates a child box (ratio 0.5 or less) from a sibling that is slightly nearer to the pole.
MAX_CHILD_AREA_RATIO = 0.6
GEOSEARCH_SCHEMA = pl.Schema(
    {
        "page": pl.Int64,
        "title": pl.String,
        "lat": pl.Float64,
        "lon": pl.Float64,
        "is_primary": pl.Boolean,
    }
)


class MediaWikiError(UserError):
    """A permanent error that the API reports with `code`."""

    def __init__(self, code: str) -> None:
        super().__init__(f"MediaWiki rejected the request ({code[:80]}); check the service URL.")
        self.code = code


@dataclass(frozen=True)
class GeosearchResponse:
    coordinates: pl.DataFrame
    """One row per coordinate of each matching page, in `GEOSEARCH_SCHEMA`."""
    is_partial: bool = False
    """True if the search timed out."""


@dataclass(frozen=True)
class GeosearchBatch:
    pages: pl.DataFrame
    """The results for one box, one row per page, in `GEOSEARCH_SCHEMA`."""
    pending_boxes: list[BoundingBox]
    is_truncated: bool
    """True if the box reached the result limit and is too small to subdivide."""
    is_level_complete: bool
    """True if the whole area is now listed to equal depth, so stopping adds no spatial bias."""


class MediaWikiClient:
    def __init__(
        self, session: HttpSession, url: str, has_contact: bool, config: RetryConfig
    ) -> None:
        self.url = url
        self.requests_per_minute = (
            MAX_REQUESTS_PER_MINUTE if has_contact else MAX_ANONYMOUS_REQUESTS_PER_MINUTE
        )
        self._config = config
        self._client = WikimediaApiClient(session, url, self.requests_per_minute, config)

    def list_pages(
        self, boxes: Sequence[BoundingBox], namespace: int, include_secondary: bool = False
    ) -> Iterator[GeosearchBatch]:
        """List the pages of `namespace` in `boxes`, breadth first. Batches may overlap.

        With `include_secondary`, a page that has no primary coordinate is listed at another one.
        Geosearch truncates its results without a flag or a continuation, so a box that nearly
        reaches the limit is subdivided. So is one whose search times out.
        """
        query: QueryParameters = {
            "gsnamespace": namespace,
            "gsprimary": "all" if include_secondary else "primary",
        }
        queue = deque(boxes)
        while queue:
            box = queue.popleft()
            if box.area_m2 > MAX_BOX_AREA_M2:
                queue += box.split_in_half()
                continue
            response = self._search_box(box, query)
            coordinates = response.coordinates
            is_full = coordinates.height >= MIN_TRUNCATED_RESULTS
            children = _subdivide_box(box) if is_full or response.is_partial else []
            if response.is_partial and children:
                # Depth first, so that a service that is down is detected after a few boxes.
                queue.extendleft(children)
                continue
            is_truncated = is_full and not children
            responses = [response]
            if is_truncated:
                neighbours = _create_boxes_around_mode(box, coordinates)
                responses += [self._search_box(neighbour, query) for neighbour in neighbours]
                coordinates = pl.concat(response.coordinates for response in responses)
            elif children:
                # The limit may have removed a page's primary coordinate. A child box lists it.
                coordinates = coordinates.filter("is_primary")
            if any(response.is_partial for response in responses):
                raise UserError(
                    f"{get_hostname(self.url)} is unavailable (searches time out); run the same "
                    "command later to resume."
                )
            queue += children
            max_child_area_m2 = MAX_CHILD_AREA_RATIO * box.area_m2
            is_level_complete = all(pending.area_m2 < max_child_area_m2 for pending in queue)
            pages = coordinates.sort("is_primary", descending=True, maintain_order=True)
            pages = pages.unique("page", keep="first", maintain_order=True)
            yield GeosearchBatch(pages, list(queue), is_truncated, is_level_complete)

    def fetch_pages(
        self, pages: Sequence[int | str], properties: QueryParameters
    ) -> list[JsonObject]:
        """Fetch the `properties` of `pages`, all ids or all titles, following continuations."""
        pages_by_id: dict[int, JsonObject] = {}
        parameter = "titles" if isinstance(pages[0], str) else "pageids"
        query = BASE_PARAMETERS | properties | {parameter: "|".join(map(str, pages))}
        continuations: list[JsonObject] = [{}]
        while True:
            response = self._client.fetch_json(query | continuations[-1], _validate_response)
            merge_pages(pages_by_id, response)
            # A repeated continuation would loop forever.
            if "batchcomplete" in response or response.get("continue", {}) in continuations:
                return list(pages_by_id.values())
            continuations.append(response["continue"])

    def fetch_entities(self, entity_ids: Sequence[str]) -> list[JsonObject]:
        """Fetch the Wikidata items `entity_ids`, with all of their sitelinks."""
        # No `maxlag`: on Wikidata it includes the query service's lag, which blocks plain reads.
        query: QueryParameters = {
            "action": "wbgetentities",
            "format": "json",
            "ids": "|".join(entity_ids),
            "props": "info|labels|descriptions|sitelinks|claims",
        }
        return self._client.fetch_json(
            query, lambda response: list(_validate_response(response)["entities"].values())
        )

    def _search_box(self, box: BoundingBox, query: QueryParameters) -> GeosearchResponse:
        """Search `box`, and repeat a search that times out."""
        if box.area_m2 <= MIN_BOX_AREA_M2:
            return GeosearchResponse(GEOSEARCH_SCHEMA.to_frame())
        box_query: QueryParameters = {
            "list": "geosearch",
            "gsbbox": "|".join(box.format_edges("north", "west", "south", "east")),
            "gslimit": MAX_GEOSEARCH_RESULTS,
            # Sorted by distance, truncated results would cover only the centre of the box.
            "gssort": "relevance",
        }
        query = BASE_PARAMETERS | query | box_query
        for _ in range(self._config.max_partial_search_attempts):
            response = self._client.fetch_json(query, parse_geosearch_response)
            if not response.is_partial:
                break
        return response


def isolate_failures[Key](
    fetch: Callable[[Sequence[Key]], list[JsonObject]],
    keys: Sequence[Key],
    error_code: str,
    fallback: Callable[[Sequence[Key]], list[JsonObject]],
) -> list[JsonObject]:
    """Return `fetch(keys)`, where one bad key fails its whole request with `error_code`.

    Bisect `keys` until each bad key is alone, and call `fallback` for it.
    """
    try:
        return fetch(keys)
    except MediaWikiError as error:
        if error.code != error_code:
            raise
    if len(keys) == 1:
        return fallback(keys)
    halves = keys[: len(keys) // 2], keys[len(keys) // 2 :]
    return [item for half in halves for item in isolate_failures(fetch, half, error_code, fallback)]


def parse_geosearch_response(response: JsonObject) -> GeosearchResponse:
    """Extract the coordinates of `response`, and whether its warnings indicate a timeout."""
    rows = [
        (
            *(int(hit["pageid"]), str(hit["title"]), float(hit["lat"]), float(hit["lon"])),
            hit.get("primary", False) is not False,  # Format version 1 encodes true as "".
        )
        for hit in _validate_response(response).get("query", {}).get("geosearch", [])
    ]
    warnings = _list_warning_lines(response.get("warnings", ""))
    is_partial = any(not re.search(HARMLESS_WARNING_PATTERN, line) for line in warnings)
    return GeosearchResponse(pl.DataFrame(rows, GEOSEARCH_SCHEMA, orient="row"), is_partial)


def merge_pages(pages_by_id: dict[int, JsonObject], response: JsonObject) -> None:
    """Merge the pages of `response` into `pages_by_id`, concatenating list properties."""
    pages = response.get("query", {}).get("pages", [])
    for page in pages.values() if isinstance(pages, dict) else pages:  # format version 1 or 2
        merged_page = pages_by_id.setdefault(int(page.get("pageid", 0)), {})
        for key, value in page.items():
            merged_page[key] = (
                merged_page.get(key, []) + value if isinstance(value, list) else value
            )


def _list_warning_lines(warnings: JsonObject | str) -> list[str]:
    """Flatten `warnings`, which nests newline-separated messages by module."""
    if isinstance(warnings, dict):
        return [line for value in warnings.values() for line in _list_warning_lines(value)]
    return str(warnings).splitlines()


def _subdivide_box(box: BoundingBox) -> list[BoundingBox]:
    """Return quarters, else halves, else [], whichever first exceeds `MIN_BOX_AREA_M2`."""
    halves = box.split_in_half()
    quarters = [quarter for half in halves for quarter in half.split_in_half()]
    for children in quarters, halves:
        if all(child.area_m2 > MIN_BOX_AREA_M2 for child in children):
            return children
    return []


def _create_boxes_around_mode(box: BoundingBox, pages: pl.DataFrame) -> list[BoundingBox]:
    """Cover `box` with boxes of its size that exclude the most frequent coordinates in `pages`."""
    counts = pages.group_by("lat", "lon").len()
    lat, lon, _ = counts.sort("len", "lon", "lat").row(-1)
    lat_span, lon_span = box.north - box.south, box.east - box.west
    neighbours = [
        box._replace(south=lat + EXCLUSION_MARGIN_DEGREES, north=lat + lat_span),
        box._replace(south=lat - lat_span, north=lat - EXCLUSION_MARGIN_DEGREES),
        box._replace(west=lon + EXCLUSION_MARGIN_DEGREES, east=lon + lon_span),
        box._replace(west=lon - lon_span, east=lon - EXCLUSION_MARGIN_DEGREES),
    ]
    return [other for other in neighbours if other.west >= -180 and other.east <= 180]


def _validate_response(response: JsonObject) -> JsonObject:
    """Return `response`, or raise the error that it reports despite HTTP 200."""
    if error := response.get("error"):
        code = str(error.get("code"))
        if code.startswith(RETRYABLE_ERROR_PREFIXES):
            raise RetryableError(code)
        raise MediaWikiError(code)
    if not response.keys() & {"query", "batchcomplete", "continue", "entities"}:
        raise RetryableError("empty response")
    return response
