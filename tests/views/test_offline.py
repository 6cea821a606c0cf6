import re

import pytest

from tests.helpers.html import create_test_client, fetch_html, fetch_landmarks


@pytest.fixture(scope="module")
def street_client(street_directory):
    return create_test_client(street_directory)


def test_offline_list_has_every_sight_and_only_public_urls_that_exist(street_client):
    urls = street_client.get("/layers/nantes/offline.json").json["urls"]
    assert [url for url in urls if street_client.get(url, buffered=True).status_code != 200] == []
    assert [url for url in urls if re.search("curate|survey|//", url)] == []
    for landmark in fetch_landmarks(street_client, "nantes"):
        assert f"/destinations/nantes/landmarks/{landmark['id']}" in urls


def test_offline_list_omits_detailed_tiles_far_from_the_sights(street_client):
    index = street_client.get("/layers/nantes/streets.json").json
    urls = street_client.get("/layers/nantes/offline.json").json["urls"]
    tile_urls = [url for key, url in index.items() if key.startswith("14/")]
    layers = {
        (url in urls, layer)
        for url in tile_urls
        for layer in street_client.get(url).json.keys() - {"label"}
    }
    assert layers == {(True, "major"), (False, "minor")}
    assert street_client.get("/layers/nantes/streets/14/0/0.json").status_code == 404


def test_offline_list_has_the_targets_of_theme_and_page_links(client):
    urls = client.get("/layers/paris/offline.json").json["urls"]
    links = fetch_html(client, "/destinations/paris").select(".panel a.chip, .panel a[rel=next]")
    assert len(links) > 1
    assert {link["href"].partition("#")[0] for link in links} <= set(urls)


def test_web_app_manifest_follows_the_path_prefix(client):
    manifest = client.get("/manifest.webmanifest", base_url="http://localhost/guide").json
    assert (manifest["scope"], manifest["start_url"]) == ("/guide/", "/guide/saved")
    for icon in manifest["icons"]:
        assert client.get(icon["src"].removeprefix("/guide"), buffered=True).mimetype == "image/png"
