import re
from urllib.parse import urljoin

from tests.helpers.html import fetch_html
from wanderlens.views.static_files import compute_directory_fingerprint


def test_assets_of_a_page_and_their_module_imports_are_immutable(client):
    elements = fetch_html(client, "/destinations/paris").select("script[src], [rel=stylesheet]")
    urls = [element.get("src") or element["href"] for element in elements]
    for url in urls:
        response = client.get(url)
        assert response.cache_control.immutable and not response.cache_control.no_cache, url
        specifiers = re.findall(r'^import [^;]*?"(.+?)";', response.text, re.MULTILINE)
        urls.extend({urljoin(url, specifier) for specifier in specifiers}.difference(urls))
    assert len(urls) > len(elements)


def test_missing_or_outdated_fingerprint_serves_the_current_file_with_revalidation(client):
    current_url = fetch_html(client, "/").select_one("[rel=icon]")["href"]
    for url in "/static/icon.svg", "/static/0123456789ab/icon.svg":
        response = client.get(url)
        assert response.data == client.get(current_url).data
        assert response.headers["Cache-Control"] == "no-cache"
    not_found = client.get(f"{current_url}.missing")
    assert (not_found.status_code, not_found.cache_control.immutable) == (404, False)


def test_fingerprint_depends_on_names_and_contents_only(tmp_path):
    fingerprints = []
    for index, (name, text) in enumerate([("a", "1"), ("a", "1"), ("a", "2"), ("b", "1")]):
        path = tmp_path / str(index) / "js" / name
        path.parent.mkdir(parents=True)
        path.write_text(text, encoding="utf-8")
        fingerprints.append(compute_directory_fingerprint(path.parents[1]))
    assert fingerprints[0] == fingerprints[1] and len(set(fingerprints)) == 3
