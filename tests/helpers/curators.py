"""Curator accounts, and test clients and browser pages that are logged in to them."""

from unittest.mock import patch

from bs4 import BeautifulSoup

from wanderlens.store import curators
from wanderlens.store.data_directory import DataDirectory

CURATOR_NAME, CURATOR_PASSWORD = "ada", "correct horse"


def add_curator(data_directory, name=CURATOR_NAME):
    database = DataDirectory(data_directory).real.people
    database.apply_migrations()
    with patch.object(curators, "PASSWORD_HASH_METHOD", "pbkdf2:sha256:1"):  # a fast hash
        curators.add_curator(database, name, CURATOR_PASSWORD)


def attach_csrf_token(client, url):
    """Make `client` send the CSRF token of the form at `url` with all later requests."""
    page = BeautifulSoup(client.get(url).text, "html.parser")
    client.environ_base["HTTP_X_CSRFTOKEN"] = page.select_one("[name=csrf_token]")["value"]


def create_curator_client(app, name=CURATOR_NAME):
    """Create the account `name`, and return a logged-in client that sends its CSRF token."""
    add_curator(app.extensions["wanderlens"].data_directory.path, name)
    client = app.test_client()
    attach_csrf_token(client, "/curate/login")
    response = client.post("/curate/login", data={"name": name, "password": CURATOR_PASSWORD})
    assert response.status_code == 303
    attach_csrf_token(client, "/curate/survey")  # Logging in rotates the token.
    return client


def log_in_with_browser(page, base_url, data_directory, name=CURATOR_NAME):
    """Create the account `name` in `data_directory`, and log the Playwright `page` in to it."""
    add_curator(data_directory, name)
    page.goto(f"{base_url}/curate/login")
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(CURATOR_PASSWORD)
    page.get_by_role("button", name="Log in").click()
    page.wait_for_url(f"{base_url}/curate")
    return page
