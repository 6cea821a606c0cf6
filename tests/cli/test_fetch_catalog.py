"""Tests of `fetch osm`, `fetch wikidata` and `fetch all`."""

from contextlib import ExitStack
from functools import partial
from types import SimpleNamespace

import polars as pl
import pytest

from pipeline.catalog.crawl.config import CatalogCrawlConfig, OverpassConfig
from pipeline.sources.config import CrawlConfig, RetryConfig
from tests.fake_servers import RawResponse, make_uploads
from tests.fake_servers.mediawiki import FakeMediaWikiServer, FakeWikidataServer
from tests.fake_servers.openstreetmap import FakeExtractServer, FakeOverpassServer
from wanderlens.services import fetch as fetch_service
from wanderlens.store.catalog import read_place_details
from wanderlens.store.data_directory import DataDirectory

GHENT, ARDENNES = "51.05,3.72,2", "50.1,5.5,2"
RETRY_CONFIG = RetryConfig(
    max_attempts=3,
    initial_delay_seconds=0,
    rate_limited_delay_seconds=0,
    slow_response_delay_seconds=0,
)
NODES = [
    {
        "type": "node",
        "id": index,
        "lat": 51.0573 - 0.006 * (index - 1),
        "lon": 3.7207,
        "tags": {"name": name, "historic": "castle", "wikidata": f"Q{index}"},
    }
    for index, name in enumerate(["Gravensteen", "Merged", "Deleted", "Malformed"], 1)
]
NODE_XML = '<node id="{id}" lat="{lat}" lon="{lon}">{0}</node>'
# The importer detects the format from the content. The comment spans several download chunks.
EXTRACT = '<osm version="0.6">{}<!--{}--></osm>'.format(
    "".join(
        NODE_XML.format("".join(f'<tag k="{k}" v="{v}"/>' for k, v in node["tags"].items()), **node)
        for node in NODES
    ),
    " " * 200_000,
).encode()
ENTITIES = {
    "Q1": {
        "id": "Q1",
        "labels": {"mul": {"value": "Gravensteen"}},
        "descriptions": {"en": {"value": "castle in Ghent"}},
        "sitelinks": {"enwiki": {"title": "Gravensteen (Ghent)"}, "nlwiki": {"title": "Steen"}},
        "claims": {"P18": [{"rank": "normal", "mainsnak": {"datavalue": {"value": "A view.jpg"}}}]},
    },
    "Q2": {
        "id": "Q20",
        "redirects": {"from": "Q2", "to": "Q20"},
        "labels": [],
        "descriptions": {"en": {"value": "keep"}},
    },
}
ARTICLE = {"id": 1, "title": "Gravensteen (Ghent)", "lat": 0.0, "lon": 0.0, "extract": "A castle."}


@pytest.fixture
def servers():
    servers = {
        "extracts": FakeExtractServer(EXTRACT),
        "overpass": FakeOverpassServer(NODES, max_node_count=3),
        "commons": FakeMediaWikiServer(make_uploads(30, 51.0573, 3.7207, 0.0001)),
        "wikidata": FakeWikidataServer(ENTITIES, malformed_ids=["Q4"]),
        "wikipedia": FakeMediaWikiServer(pl.DataFrame([ARTICLE])),
    }
    with ExitStack() as stack:
        yield SimpleNamespace({name: stack.enter_context(item) for name, item in servers.items()})


@pytest.fixture
def run_fetch(run_command, servers, monkeypatch):
    """Run `fetch` against `servers`, with no retry delays."""
    open_fetcher = partial(
        fetch_service.open_fetcher,
        config=CrawlConfig(RETRY_CONFIG),
        catalog_config=CatalogCrawlConfig(OverpassConfig(RETRY_CONFIG)),
    )
    monkeypatch.setattr("wanderlens.cli.fetch.open_fetcher", open_fetcher)
    env = servers.extracts.environment | {
        f"WANDERLENS_{name.upper()}_URL": server.url for name, server in vars(servers).items()
    }
    return partial(run_command, "fetch", env=env)


@pytest.mark.parametrize(
    ("place", "expected_extract"),
    [
        (GHENT, "BBBike's extract Gent"),
        ("51.2,3.2,2", "BBBike's extract Swapped"),
        ("51.05,3.89,2", "Geofabrik's extract europe/belgium"),  # crosses the city's edge
        ("51.2,4.4,2", "Geofabrik's extract europe/belgium"),  # the city's file is missing
        ("48,2,2", "Geofabrik's extract europe"),
    ],
)
def test_smallest_covering_extract_is_announced_and_imported(run_fetch, place, expected_extract):
    result = run_fetch("osm", place)
    announcement_index = result.stderr.index(f"{expected_extract}, 0.2 MB")
    assert announcement_index < result.stderr.index(".osm.pbf (kB)")
    assert "4 places" in result.stdout


def test_kept_extract_is_reused_until_refreshed(run_fetch, servers):
    run_fetch("osm", ARDENNES)
    servers.extracts.paths = []
    assert "Unchanged geofabrik-europe-belgium.osm.pbf" in run_fetch("osm", GHENT).stdout
    assert servers.extracts.paths == []
    servers.extracts.content = EXTRACT.replace(b"Merged", b"Joined")
    assert "checksum" in run_fetch("osm", ARDENNES, "--refresh", fails=True).stderr
    assert "Unchanged" in run_fetch("osm", ARDENNES).stdout


def test_interrupted_download_resumes_from_the_dated_url(run_fetch, servers):
    servers.extracts.interrupt_after_bytes = 2 * 65_536
    assert "same command" in run_fetch("osm", ARDENNES, fails=True).stderr
    assert "4 places" in run_fetch("osm", ARDENNES).stdout
    assert "europe/belgium-270101.osm.pbf bytes=131072-" in servers.extracts.paths


@pytest.mark.parametrize("fault", [RawResponse(503), RawResponse(None)])
@pytest.mark.parametrize(
    ("request_number", "expected"), [(1, "geofabrik"), (2, "bbbike"), (3, "geofabrik")]
)
def test_one_provider_suffices(run_fetch, servers, fault, request_number, expected):
    servers.extracts.faults = {request_number: fault}
    assert f"Added {expected}" in run_fetch("osm", GHENT).stdout


def test_invalid_indexes_are_reported_and_not_kept(run_fetch, servers):
    servers.extracts.faults = dict.fromkeys([1, 2], RawResponse(body=b"<html>Sign in</html>"))
    assert "No index of extracts" in run_fetch("osm", GHENT, fails=True).stderr
    assert "Added bbbike" in run_fetch("osm", GHENT).stdout


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["-30,20"], "No available extract covers"),
        ([GHENT, "--max-size", 0.1], "exceeds --max-size 0.1"),
        (["51,3,50", "--overpass"], "limited to 1,000 km²"),
    ],
)
def test_unobtainable_area_is_refused(
    run_fetch, data_directory, servers, arguments, expected_message
):
    assert expected_message in run_fetch("osm", *arguments, fails=True).stderr
    assert not list(data_directory.rglob("*.osm.pbf*")) + servers.overpass.requests


def test_overpass_is_retried_and_split_and_queried_once_per_area(run_fetch, servers):
    html = b"<html>runtime error</html>"
    servers.overpass.faults = {
        number: RawResponse(status, html)
        for number, status in {1: 429, 2: 406, 4: 504, 5: 200}.items()
    }
    assert "4 places" in run_fetch("osm", GHENT, "--overpass").stdout
    servers.overpass.requests = []
    assert "Unchanged" in run_fetch("osm", GHENT, "--overpass").stdout
    assert servers.overpass.requests == servers.extracts.paths == []


def test_incomplete_or_rejected_overpass_query_stores_nothing(run_fetch, servers, data_directory):
    servers.overpass.faults, servers.overpass.max_node_count = {1: RawResponse(400)}, 0
    assert "HTTP 400" in run_fetch("osm", GHENT, "--overpass", fails=True).stderr
    assert "cannot complete" in run_fetch("osm", GHENT, "--overpass", fails=True).stderr
    assert not list(data_directory.rglob("*.json"))


def test_fetch_all_builds_despite_a_failed_service_and_then_resumes(
    run_fetch, servers, data_directory
):
    collection = DataDirectory(data_directory).real
    servers.wikidata.faults = dict.fromkeys(range(1, 4), RawResponse(503))
    assert "incomplete: Wikidata." in run_fetch("all", GHENT, fails=True).stderr
    with collection.guide.open_read_transaction() as db:
        assert db.execute("SELECT count(*) FROM landmarks").fetchone()[0]

    servers.extracts.paths = []
    assert "The guide is current" in run_fetch("all", GHENT).stdout
    assert len(servers.commons.fetched_page_ids) == 30
    assert servers.extracts.paths == servers.overpass.requests == []
    with collection.photos.open_read_transaction() as db:
        details = read_place_details(db).sort("wikidata_id")
    assert details["short_description"].to_list() == ["castle in Ghent", "keep", None, None]
    castle = details.row(0, named=True)
    assert (castle["labels"], castle["sitelink_count"]) == ('{"mul": "Gravensteen"}', 2)
    assert (castle["summary"], castle["image_licence"]) == ("A castle.", "CC BY-SA 4.0")
    assert castle["image_author"].endswith("@N00")
    assert castle["article_url"].endswith("/wiki/Gravensteen_(Ghent)")

    servers.wikidata.requests = []
    assert "0 new Wikidata items" in run_fetch("wikidata", GHENT).stdout
    assert servers.wikidata.requests == []


def test_fetch_all_downloads_nothing_else_without_photos(run_fetch, servers):
    assert "No photos were found" in run_fetch("all", ARDENNES, fails=True).stderr
    assert servers.extracts.paths == []
