import os
import re
import time

import pytest

from app import create_app
from tests.helpers.curators import (
    CURATOR_NAME,
    CURATOR_PASSWORD,
    add_curator,
    create_curator_client,
)
from tests.helpers.html import create_test_app
from tests.helpers.survey import build_form_data, parse_response_html
from wanderlens.settings import Settings
from wanderlens.store import curators
from wanderlens.store.data_directory import DataDirectory, load_secret_key

CURATOR_MODULES = ("wanderlens.views.curate", "wanderlens.views.studies", "wanderlens.views.auth")


@pytest.fixture
def app(data_directory):
    return create_test_app(data_directory)


def submit_login(client, name=CURATOR_NAME, password=CURATOR_PASSWORD, url="/curate/login"):
    return client.post(url, data=build_form_data(client.get(url), name=name, password=password))


def list_routes(app):
    """Yield (endpoint, method, path) for every route of `app`, with example path arguments."""

    def get_example_value(placeholder):
        return (re.search(r"any\(\W*(\w+)", placeholder[0]) or [0, "1"])[1]

    for rule in app.url_map.iter_rules():
        for method in rule.methods:
            yield rule.endpoint, method, re.sub("<.*?>", get_example_value, rule.rule)


@pytest.mark.parametrize("has_curator", [False, True])
def test_curator_routes_redirect_anonymous_requests_to_login(app, data_directory, has_curator):
    if has_curator:
        add_curator(data_directory)
    protected_paths = set()
    for endpoint, method, path in list_routes(app):
        is_curator_view = app.view_functions[endpoint].__module__.startswith(CURATOR_MODULES)
        if (is_curator_view or path.startswith("/curate")) and endpoint != "auth.log_in":
            response = app.test_client().open(path, method=method)
            assert response.status_code == 302, path
            assert response.location.startswith("/curate/login"), path
            assert response.cache_control.no_store
            protected_paths.add(path)
    assert protected_paths >= {
        "/curate",
        "/curate/survey/1/answers.csv",
        "/curate/survey/1/open",
        "/curate/logout",
    }


def test_post_routes_require_csrf_token(app):
    client = create_curator_client(app)
    del client.environ_base["HTTP_X_CSRFTOKEN"]
    post_paths = [path for _, method, path in list_routes(app) if method == "POST"]
    assert {"/survey", "/curate/login", "/curate/survey/1/open"} <= set(post_paths)
    for path in post_paths:
        response = client.post(path)
        assert (response.status_code, "form has expired" in response.text) == (400, True), path


def test_login_page_shows_setup_command_when_no_curator_exists(app):
    page = parse_response_html(app.test_client().get("/curate", follow_redirects=True))
    assert page.select_one("main code").text == "wanderlens curator add NAME"
    assert not page.select("[type=password]")


@pytest.mark.parametrize(
    ("name", "password"), [(CURATOR_NAME, "wrong"), ("nobody", CURATOR_PASSWORD), ("", "")]
)
def test_wrong_name_and_wrong_password_get_the_same_response(app, data_directory, name, password):
    add_curator(data_directory)
    client = app.test_client()
    response = submit_login(client, name, password)
    assert (response.status_code, "do not match" in response.text) == (403, True)
    assert client.get("/curate/survey").status_code == 302


def test_login_redirects_to_requested_url_but_never_to_external_url(app, data_directory):
    add_curator(data_directory)
    client = app.test_client()
    expected_url = "/curate/survey?tag=caf%C3%A9"
    assert submit_login(client, url=client.get(expected_url).location).location == expected_url
    for external_url in ("//example.org", "https://example.org/curate", "/curate.example.org"):
        assert (
            client.get("/curate/login", query_string={"next": external_url}).location == "/curate"
        )


def test_logout_invalidates_copies_of_the_cookie(app):
    client = create_curator_client(app)
    cookie = client.get_cookie("wanderlens-curate", path="/curate")
    client.post("/curate/logout")
    client.set_cookie(cookie.key, cookie.value, path="/curate")
    assert client.get("/curate/survey").status_code == 302


def test_removing_curator_revokes_logins_even_if_name_is_reused(app, data_directory, run_command):
    removed_client, remaining_client = (
        create_curator_client(app),
        create_curator_client(app, "grace"),
    )
    run_command("curator", "remove", CURATOR_NAME)
    add_curator(data_directory)
    assert removed_client.get("/curate/survey").status_code == 302
    assert remaining_client.get("/curate/survey").status_code == 200


def test_login_expires(app, monkeypatch):
    client, expiry_time = (
        create_curator_client(app),
        time.time() + curators.LOGIN_LIFETIME_SECONDS + 1,
    )
    monkeypatch.setattr(time, "time", lambda: expiry_time)
    assert client.get("/curate/survey").status_code == 302


def test_failed_logins_are_rate_limited_per_name_and_ip_address(app, data_directory):
    add_curator(data_directory)
    add_curator(data_directory, "grace")
    assert {submit_login(app.test_client()).status_code for _ in range(12)} == {303}
    failing_client = app.test_client()
    assert {submit_login(failing_client, password="wrong").status_code for _ in range(10)} == {403}
    response = submit_login(failing_client)
    assert (response.status_code, response.headers["Retry-After"]) == (429, "60")
    assert submit_login(app.test_client(), "grace").status_code == 303
    failing_client.environ_base["REMOTE_ADDR"] = "192.0.2.7"
    assert submit_login(failing_client).status_code == 303


def test_secret_key_is_generated_once_and_readable_only_by_owner(data_directory):
    key = create_app(Settings(data=data_directory)).secret_key
    assert load_secret_key(DataDirectory(data_directory)) == key
    other_directory = DataDirectory(data_directory / "other")
    other_directory.real.apply_migrations()
    assert load_secret_key(other_directory) != key
    if os.name == "posix":
        assert (data_directory / "secret.key").stat().st_mode & 0o777 == 0o600


def test_public_pages_set_no_cookie(app):
    client = create_curator_client(app)
    for path in ("/", "/about", "/api/destinations", "/nowhere"):
        response = client.get(path)
        assert "Set-Cookie" not in response.headers
        assert "Cookie" not in response.vary


@pytest.mark.parametrize(("proxies", "prefix"), [(0, ""), (1, "/guide")])
def test_forwarded_headers_apply_only_with_configured_proxy(data_directory, proxies, prefix):
    add_curator(data_directory)
    client = create_app(Settings(data=data_directory, proxies=proxies)).test_client()
    headers = {"X-Forwarded-Proto": "https", "X-Forwarded-Prefix": "/guide"}
    redirect = client.get("/curate/survey", headers=headers)
    assert redirect.location == f"{prefix}/curate/login?next=/curate/survey"
    cookie = client.get("/curate/login", headers=headers).headers["Set-Cookie"].split("; ")
    assert {"HttpOnly", "SameSite=Lax", f"Path={prefix}/curate"} <= set(cookie)
    assert ("Secure" in cookie) == bool(proxies)
