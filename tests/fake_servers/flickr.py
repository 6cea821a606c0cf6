"""A fake `flickr.photos.search`."""

import math
import random

import polars as pl

from tests.fake_servers import FakeServer, filter_by_bounding_box, format_timestamp

API_KEY = "0123secret4567"
MAX_PAGE_SIZE = 250


def make_flickr_error(code, message="Sorry, the Flickr API service is not currently available."):
    return {"stat": "fail", "code": code, "message": message}


class FakeFlickrServer(FakeServer):
    """Serves `uploads`. Pages beyond `max_results` repeat the last reachable page.

    With `unstable_paging`, pages overlap, skip photos, and include one from another date.
    """

    def __init__(self, uploads, unstable_paging=False, max_results=4_000):
        super().__init__()
        self.table = uploads
        self._unstable_paging = unstable_paging
        self._max_results = max_results

    def handle_query(self, query):
        if query["api_key"] != API_KEY:
            return make_flickr_error(100, f"Invalid API Key ({query['api_key']})")
        west, south, east, north = map(float, query["bbox"].split(","))
        upload_range = int(query["min_upload_date"]), int(query["max_upload_date"])
        in_box = filter_by_bounding_box(self.table, south, west, north, east)
        matches = in_box.filter(pl.col("uploaded").is_between(*upload_range)).sort("uploaded", "id")
        page_size, page_number = min(int(query["per_page"]), MAX_PAGE_SIZE), int(query["page"])
        offset = min((page_number - 1) * page_size, self._max_results - page_size)
        if self._unstable_paging and page_number > 1:
            offset += random.Random(len(self.requests)).choice([-1, 0, 1])
        rows = matches.slice(offset, page_size)
        if self._unstable_paging and page_size > 1:
            rows = pl.concat([rows, in_box.sample(1, seed=len(self.requests))])
        page = {
            "page": page_number,
            "pages": str(math.ceil(matches.height / page_size)),
            "perpage": page_size,
            "total": str(matches.height),
            "photo": [_serialize_photo(row) for row in rows.iter_rows(named=True)],
        }
        return {"photos": page, "stat": "ok"}


def _serialize_photo(row):
    numeric_fields = {
        "latitude": row["lat"],
        "longitude": row["lon"],
        "license": 4,
        "views": 12,
        "accuracy": row.get("accuracy") or 16,
        "dateupload": row["uploaded"],
    }
    if row["id"] % 2:  # Flickr sends these as numbers or as strings.
        numeric_fields = {name: str(value) for name, value in numeric_fields.items()}
    return numeric_fields | {
        "id": str(row["id"]),
        "owner": row["photographer"],
        "ownername": "Ann",
        "secret": "0a1b2c",
        "server": "65535",
        "title": row["title"],
        "tags": row["tags"].replace(" ", "").replace(",", " ") + " geo:lat=45788389",
        "datetaken": format_timestamp(row["taken"]),
        "datetakengranularity": "0",
        "datetakenunknown": "0",
    }
