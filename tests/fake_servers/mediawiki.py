"""A fake MediaWiki API, for Commons and Wikipedia."""

import math
import re

import polars as pl

from tests.fake_servers import FakeServer, filter_by_bounding_box, format_timestamp

MAX_GEOSEARCH_RESULTS = 500
MAX_PARTIAL_RESULTS = 120
MAX_PAGE_IDS = 50
# Further pages get their properties in a continued response.
MAX_EXTRACTS_PER_RESPONSE = 20
MAX_IMAGE_INFOS_PER_RESPONSE = 30


def make_mediawiki_error(code):
    return {"error": {"code": code, "info": "Something is wrong."}}


class FakeMediaWikiServer(FakeServer):
    """Acts as Wikipedia if `pages` has an `extract` column, and otherwise as Commons.

    Pages in `deleted_ids` count towards the result limit, but are not returned. A search of
    over `max_search_area_m2` times out, and a file in `unscalable_ids` has no thumbnail. A page may
    have a secondary coordinate in `subject_lat` and `subject_lon`.
    """

    def __init__(self, pages, deleted_ids=(), max_search_area_m2=math.inf, unscalable_ids=()):
        super().__init__()
        self.table = pages
        self._deleted_ids = list(deleted_ids)
        self.max_search_area_m2 = max_search_area_m2
        self._unscalable_ids = set(unscalable_ids)

    @property
    def fetched_page_ids(self):
        """The ids whose properties were requested, not counting continuations."""
        return [
            int(page_id)
            for query in self.requests
            if "pageids" in query and "continue" not in query
            for page_id in query["pageids"].split("|")
        ]

    def handle_query(self, query):
        if query.get("list") == "geosearch":
            return self._handle_geosearch(query)
        return self._handle_properties(query)

    def _handle_geosearch(self, query):
        north, west, south, east = map(float, query["gsbbox"].split("|"))
        if north <= south:
            return make_mediawiki_error("invalid-bbox")
        lat, lon = (north + south) / 2, (east + west) / 2
        area_m2 = (north - south) * (east - west) * math.cos(math.radians(lat)) * 111_195**2
        if not 100 <= area_m2 <= 400e6:
            return make_mediawiki_error("toobig")
        squared_distance = (pl.col("lat") - lat) ** 2 + (pl.col("lon") - lon) ** 2
        sort_key = pl.col("id").hash() if query.get("gssort") == "relevance" else squared_distance
        coordinates = self._list_coordinates(query["gsprimary"] == "all")
        matching_ids = filter_by_bounding_box(coordinates, south, west, north, east)["id"]
        is_timed_out = area_m2 > self.max_search_area_m2
        limit = MAX_PARTIAL_RESULTS if is_timed_out else MAX_GEOSEARCH_RESULTS
        results = (
            # Every coordinate of a matching page is returned, even outside the box.
            coordinates.filter(pl.col("id").is_in(matching_ids.implode()))
            .sort(sort_key, "primary")
            .head(min(int(query["gslimit"]), limit))
            .filter(~pl.col("id").is_in(self._deleted_ids))
            .select("title", "lat", "lon", "primary", pageid="id")
            .to_dicts()
        )
        response = {"batchcomplete": True} | ({"query": {"geosearch": results}} if results else {})
        warnings = {"geosearch": {"warnings": "The search timed out; results may be incomplete."}}
        return response | ({"warnings": warnings} if is_timed_out else {})

    def _list_coordinates(self, include_secondary):
        tables = [self.table.select("id", "title", "lat", "lon", primary=True)]
        if include_secondary and "subject_lat" in self.table.columns:
            subject = {"lat": "subject_lat", "lon": "subject_lon", "primary": False}
            tables.append(self.table.select("id", "title", **subject))
        return pl.concat(tables).drop_nulls("lat")

    def _handle_properties(self, query):
        table = self.table.with_columns(page_title=pl.format("File:{}.jpg", "title"))
        if "extract" in table.columns:
            table = table.with_columns(page_title="title")
        if "titles" in query:
            page_ids = table.filter(pl.col("page_title").is_in(query["titles"].split("|")))["id"]
            page_ids = page_ids.to_list()
        else:
            page_ids = [int(page_id) for page_id in query["pageids"].split("|")]
        if len(page_ids) > MAX_PAGE_IDS:
            return make_mediawiki_error("toomanyvalues")
        if "iiurlwidth" in query and self._unscalable_ids.intersection(page_ids):
            return make_mediawiki_error("urlparamnormal")
        rows = table.filter(pl.col("id").is_in(page_ids)).to_dicts()
        is_extract_query = query["prop"] == "extracts"
        start = int(query.get("from", 0))
        stop = start + (
            MAX_EXTRACTS_PER_RESPONSE if is_extract_query else MAX_IMAGE_INFOS_PER_RESPONSE
        )
        pages = [
            {"pageid": row["id"], "title": row["page_title"]}
            | (_serialize_properties(row, query) if start <= index < stop else {})
            for index, row in enumerate(rows)
        ]
        if stop < len(rows):
            return {"query": {"pages": pages}, "continue": {"from": stop, "continue": "||"}}
        return {"query": {"pages": pages}, "batchcomplete": True}


class FakeWikidataServer(FakeServer):
    """Serves `entities` by id. An id in `malformed_ids` fails its whole request."""

    def __init__(self, entities, malformed_ids=()):
        super().__init__()
        self._entities = entities
        self._malformed_ids = set(malformed_ids)

    def handle_query(self, query):
        ids = query["ids"].split("|")
        if "maxlag" in query:  # The query service is permanently lagged.
            return make_mediawiki_error("maxlag")
        if len(ids) > MAX_PAGE_IDS:
            return make_mediawiki_error("toomanyvalues")
        if self._malformed_ids.intersection(ids):
            return make_mediawiki_error("no-such-entity")
        entities = {key: self._entities.get(key, {"id": key, "missing": ""}) for key in ids}
        return {"entities": entities, "success": 1}


def _serialize_properties(row, query):
    if "extract" in row:
        # Like the service, this ends a sentence at every full stop.
        sentences = re.split(r"(?<=\.) ", row["extract"])
        return {"extract": " ".join(sentences[: int(query.get("exsentences", len(sentences)))])}
    photographer, tags = row["photographer"], row["tags"].split(",")
    metadata = {
        "Artist": f'<a href="//commons.wikimedia.org/wiki/User:{photographer}">{photographer}</a>',
        "DateTimeOriginal": f"Taken on <time>{format_timestamp(row['taken'])}</time>",
        "Categories": "|".join([*tags, "Media with locations", "CC-BY-SA-4.0"]),
        "LicenseShortName": "CC BY-SA 4.0",
        "LicenseUrl": "https://creativecommons.org/licenses/by-sa/4.0",
    } | {name: row[name] for name in ("Artist", "Attribution") if name in row}
    requested_names = query["iiextmetadatafilter"].split("|")
    info = {
        "user": "File Upload Bot",
        "descriptionurl": f"https://commons.wikimedia.org/wiki/File:{row['id']}.jpg",
        "extmetadata": {
            name: {"value": value} for name, value in metadata.items() if name in requested_names
        },
    }
    if "iiurlwidth" in query:
        info["thumburl"] = f"https://thumb.wikimedia.org/{row['id']}/500px.jpg"
    return {"imageinfo": [info], "categories": [{"title": f"Category:{tag}"} for tag in tags]}
