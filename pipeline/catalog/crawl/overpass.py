"""A client for the Overpass API, which returns the OpenStreetMap elements in a box."""

from collections import deque
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import override

import requests

from pipeline.catalog.crawl.config import OverpassConfig
from pipeline.catalog.osm_tags import PLACE_TAG_KEYS
from pipeline.catalog.readers.osm_features import LINE_KINDS, POLYGON_KINDS, RELATION_TYPES
from pipeline.core.errors import UserError
from pipeline.core.progress import ProgressCallback
from pipeline.sources.crawl.areas import Area, BoundingBox
from pipeline.sources.crawl.client import JsonApiClient, JsonObject
from pipeline.sources.http_session import TIMEOUT_SECONDS, HttpSession

MAX_REQUESTS_PER_MINUTE = 10


class OverpassClient(JsonApiClient):
    """Sends queries to `url` by POST, one at a time."""

    # The server also answers 406 when it sheds load, and asks for a pause after it.
    retryable_client_statuses = (
        *JsonApiClient.retryable_client_statuses,
        HTTPStatus.NOT_ACCEPTABLE,
    )

    def __init__(self, session: HttpSession, url: str, config: OverpassConfig) -> None:
        super().__init__(session, url, MAX_REQUESTS_PER_MINUTE, config.retry)
        self._limits = config

    def fetch_elements(self, area: Area, progress: ProgressCallback) -> list[JsonObject]:
        """Return the places, streets and shapes in the boxes of `area`, each element once."""
        elements: dict[tuple[str, int], JsonObject] = {}
        queue = deque((box, 0) for box in area.boxes)
        while queue:
            progress(f"{area.name}: querying Overpass", len(elements), None)
            box, depth = queue.popleft()
            box_elements = self.fetch_json({"data": self._format_query(box)}, _parse_response)
            if box_elements is not None:
                elements |= box_elements
            elif depth < self._limits.max_split_depth:
                queue.extendleft((half, depth + 1) for half in box.split_in_half())
            else:
                raise UserError(
                    f"Overpass cannot complete the query for {area.name}; retry later, or omit "
                    "--overpass to download an extract."
                )
        return list(elements.values())

    @override
    def _perform_request(self, query: Mapping[str, str | int]) -> requests.Response:
        connect_seconds, read_seconds = TIMEOUT_SECONDS
        timeout = connect_seconds, read_seconds + self._limits.query_timeout_seconds
        return self._session.post(self._url, data=query, timeout=timeout)

    def _format_query(self, box: BoundingBox) -> str:
        place_filter = f'[name][~"^({"|".join(sorted(PLACE_TAG_KEYS))})$"~"."]'
        shape_filters = [f"[{key}={value}]" for key, value in [*POLYGON_KINDS, *LINE_KINDS]]
        relation_filter = f'[type~"^({"|".join(sorted(RELATION_TYPES))})$"]'
        statements = [
            f"node{place_filter};way[highway];way[route=ferry];",
            *(f"way{tags};rel{tags}{relation_filter};" for tags in [place_filter, *shape_filters]),
        ]
        return (
            f"[out:json][timeout:{self._limits.query_timeout_seconds}]"
            f"[maxsize:{self._limits.query_memory_bytes}]"
            f"[bbox:{','.join(box.format_edges(*box._fields))}];"
            f"({''.join(statements)});out geom qt;"
        )


def validate_overpass_areas(areas: Sequence[Area], config: OverpassConfig) -> None:
    """Raise `UserError` if `areas` together exceed `config.max_area_km2`."""
    area_km2 = sum(box.area_m2 for area in areas for box in area.boxes) / 1e6
    if area_km2 > config.max_area_km2:
        raise UserError(
            f"--overpass is limited to {config.max_area_km2:,.0f} km², got {area_km2:,.0f} km²; "
            "omit it to download extracts."
        )


def _parse_response(response: JsonObject) -> dict[tuple[str, int], JsonObject] | None:
    """Index the elements by type and id. Return None if a `remark` marks them as incomplete."""
    if response.get("remark"):
        return None
    return {(element["type"], element["id"]): element for element in response["elements"]}
