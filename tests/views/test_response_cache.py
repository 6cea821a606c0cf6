import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from flask import Flask, request, request_started

from tests.helpers.html import create_test_app, create_test_client, fetch_html
from wanderlens.store.change_monitor import ChangeMonitor
from wanderlens.store.data_directory import DataDirectory
from wanderlens.views.response_cache import ResponseCache
from wanderlens.views.sessions import get_people_connection

BODY_BYTES = 100_000


class CountingSite:
    """An application behind a cache with room for two responses, which counts its renders."""

    def __init__(self, status=200, headers=None, on_render=lambda: None):
        self.version, self.rendered_paths = 0, []
        self.app = Flask(__name__)

        @self.app.route("/<path:path>", methods=["GET", "POST"])
        def render_page(path):
            self.rendered_paths.append(request.path)
            body = str(self.version) * BODY_BYTES
            on_render()
            return body, status, headers or {}

        self.app.wsgi_app = ResponseCache(self.app.wsgi_app, lambda: self.version, 250_000)

    def fetch_text(self, url, **options):
        return self.app.test_client().open(url, **options).text


def test_least_recently_used_response_is_evicted_at_the_memory_bound():
    site = CountingSite()
    for path in "/a", "/b", "/a", "/c", "/a", "/b":
        site.fetch_text(path)
    assert site.rendered_paths == ["/a", "/b", "/c", "/b"]


@pytest.mark.parametrize(
    "options",
    [
        {"query_string": "page=2"},
        {"base_url": "https://localhost"},
        {"base_url": "http://other.test"},
        {"base_url": "http://localhost/guide"},
        {"headers": {"Accept-Language": "de"}},
        {"headers": {"Accept-Encoding": "gzip"}},
        {"headers": {"Origin": "https://other.test"}},
    ],
)
def test_each_url_and_varying_header_has_its_own_entry(options):
    site = CountingSite()
    for _ in range(2):
        site.fetch_text("/a")
        site.fetch_text("/a", **options)
    assert len(site.rendered_paths) == 2


@pytest.mark.parametrize(
    ("url", "method", "response_options"),
    [
        ("/curate/edits", "GET", {}),
        ("/survey", "GET", {}),
        ("/a?page=2&liked=1", "GET", {}),
        ("/a", "POST", {}),
        ("/a", "GET", {"status": 503}),
        ("/a", "GET", {"headers": {"Set-Cookie": "name=value"}}),
        ("/a", "GET", {"headers": {"Cache-Control": "no-store"}}),
        ("/a", "GET", {"headers": [("Vary", "Origin"), ("Vary", "Cookie")]}),
    ],
)
def test_private_or_failed_response_is_not_cached(url, method, response_options):
    site = CountingSite(**response_options)
    for _ in range(2):
        site.fetch_text(url, method=method)
    assert len(site.rendered_paths) == 2


def test_browsers_that_negotiate_the_same_language_share_an_entry():
    site = CountingSite()
    for header in "de", "de-AT,en;q=0.5", "x-unknown,de-CH;q=0.9":
        site.fetch_text("/a", headers={"Accept-Language": header})
    assert site.rendered_paths == ["/a"]


def test_concurrent_requests_never_share_a_private_response():
    site = CountingSite(headers={"Set-Cookie": "name=value"}, on_render=lambda: time.sleep(0.01))
    with ThreadPoolExecutor(4) as executor:
        list(executor.map(site.fetch_text, ["/a"] * 4))
    assert len(site.rendered_paths) == 4


def test_concurrent_misses_render_once():
    site = CountingSite(on_render=lambda: time.sleep(0.05))
    with ThreadPoolExecutor(8) as executor:
        assert set(executor.map(site.fetch_text, ["/a"] * 8)) == {"0" * BODY_BYTES}
    assert site.rendered_paths == ["/a"]


def test_response_rendered_during_a_commit_is_not_served_after_it():
    def commit_once():
        if not site.version:
            site.version = 1
            site.fetch_text("/b")

    site = CountingSite(on_render=commit_once)
    assert [site.fetch_text("/a")[0] for _ in range(2)] == ["0", "1"]


def test_conditional_miss_caches_the_whole_response(built_directory, client):
    expected = client.get("/destinations/paris")
    new_client = create_test_client(built_directory)
    headers = {"If-None-Match": expected.headers["ETag"]}
    assert new_client.get("/destinations/paris", headers=headers).status_code == 304
    assert new_client.get("/destinations/paris").data == expected.data


def test_only_commits_to_the_guide_or_the_photos_invalidate_a_page(writable_directory):
    app, renders = create_test_app(writable_directory), []
    collection = DataDirectory(writable_directory).simulated
    render_counts = []
    with request_started.connected_to(lambda _: renders.append(request.path), app):
        app.test_client().get("/destinations/paris")
        for database in collection.people, collection.guide, collection.photos:
            with database.open_write_transaction() as db:
                db.execute("CREATE TABLE probe (value)")
            app.test_client().get("/destinations/paris")
            render_counts.append(len(renders))
    assert render_counts == [1, 2, 3]


def test_closing_the_public_study_removes_its_link_from_cached_pages(writable_directory):
    client = create_test_client(writable_directory)
    assert fetch_html(client, "/about").select("a[href='/survey']")
    with DataDirectory(writable_directory).simulated.people.open_write_transaction() as db:
        db.execute("UPDATE studies SET is_open = 0")
    assert not fetch_html(client, "/about").select("a[href='/survey']")


def test_public_page_that_reads_the_people_database_is_never_stale(data_directory):
    app = create_test_app(data_directory)
    sql = "SELECT count(*) FROM sqlite_master WHERE name = 'probe'"
    app.add_url_rule(
        "/probe", "probe", lambda: list(get_people_connection().execute(sql).fetchone())
    )
    assert app.test_client().get("/probe").json == [0]
    with DataDirectory(data_directory).real.people.open_write_transaction() as db:
        db.execute("CREATE TABLE probe (value)")
    assert app.test_client().get("/probe").json == [1]


def test_version_changes_when_a_database_is_created_deleted_or_replaced(data_directory):
    database = DataDirectory(data_directory).real.guide
    monitor = ChangeMonitor([database])
    missing_version = monitor.read_version()
    database.apply_migrations()
    first_version = monitor.read_version()
    assert monitor.read_version() == first_version != missing_version
    for path in data_directory.iterdir():
        path.unlink()
    assert monitor.read_version() == missing_version
    database.apply_migrations()
    assert monitor.read_version() not in (first_version, missing_version)
