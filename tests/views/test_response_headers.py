import gzip
from compression import zstd

import pytest

from tests.helpers.html import create_test_client, fetch_html

COMPRESSIBLE_URLS = [
    "/destinations/paris",
    "/api/destinations",
    "/leaflet/leaflet.js",
    "/destinations/paris/downloads/landmarks.gpx",
]


def test_offline_security_policy_forbids_inline_code_and_other_hosts(client):
    policy = client.get("/").headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'self';")
    assert "unsafe" not in policy and "http" not in policy
    assert "openstreetmap.org/{z}" not in client.get("/maps/first.js").text


def test_online_security_policy_allows_the_tile_host(built_directory):
    tile_url = "https://{s}.tiles.test/{z}/{x}/{y}.png"
    client = create_test_client(built_directory, offline=False, tile_url=tile_url)
    assert "https://*.tiles.test" in client.get("/").headers["Content-Security-Policy"]
    assert tile_url in client.get("/maps/first.js").text


@pytest.mark.parametrize("url", COMPRESSIBLE_URLS)
@pytest.mark.parametrize("encoding, codec", [("gzip", gzip), ("zstd", zstd)])
def test_response_is_compressed_and_revalidated_by_etag(client, url, encoding, codec):
    uncompressed = client.get(url, buffered=True)
    headers = {"Accept-Encoding": encoding}
    compressed = client.get(url, headers=headers, buffered=True)
    assert compressed.content_encoding == encoding
    assert "Accept-Encoding" in compressed.vary
    assert codec.decompress(compressed.data) == uncompressed.data
    headers["If-None-Match"] = uncompressed.headers["ETag"]
    revalidated = client.get(url, headers=headers, buffered=True)
    assert (revalidated.status_code, revalidated.data) == (304, b"")


def test_range_request_is_not_compressed(client):
    headers = {"Accept-Encoding": "gzip, zstd", "Range": "bytes=0-999"}
    response = client.get("/leaflet/leaflet.js", headers=headers, buffered=True)
    assert (response.status_code, response.content_encoding) == (206, None)
    assert response.data == client.get("/leaflet/leaflet.js", buffered=True).data[:1000]


def test_trailing_slash_is_accepted(client):
    assert client.get("/destinations/paris/").status_code == 200


def test_robots_txt_disallows_walk_pages(client):
    assert "Disallow: /destinations/*/walk" in client.get("/robots.txt", buffered=True).text


def test_forwarded_prefix_applies_to_links_only_with_configured_proxy(built_directory, client):
    headers = {"X-Forwarded-Prefix": "/guide"}
    proxied_client = create_test_client(built_directory, proxies=1)
    page = fetch_html(proxied_client, "/destinations/paris", headers=headers)
    elements = page.select("[href^='/'], [src^='/']")
    urls = [element.get("href") or element["src"] for element in elements]
    assert all(url.startswith("/guide/") for url in urls)
    assert not fetch_html(client, "/", headers=headers).select("[href^='/guide']")
