import shutil
import threading
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import sync_playwright
from werkzeug.serving import make_server

from app import create_app
from wanderlens.settings import Settings

LOOPBACK_ONLY_ARGUMENTS = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-background-networking",
]


@contextmanager
def run_server(app):
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()
        server.server_close()


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=LOOPBACK_ONLY_ARGUMENTS)


@pytest.fixture(scope="session")
def server_url(built_directory):
    """Yield the URL of a server for the shared simulated guide."""
    with run_server(create_app(Settings(data=built_directory, offline=True))) as url:
        yield url


@pytest.fixture
def start_server():
    """Yield a function that serves a WSGI application until teardown and returns its URL."""
    with ExitStack() as servers:
        yield lambda app: servers.enter_context(run_server(app))


@pytest.fixture
def page(browser, start_server):
    """Yield a page in a new context. A console error left in `page.errors` fails the test.

    The dependency on `start_server` makes the page close before the servers do.
    """
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        context.set_default_timeout(15_000)
        page = context.new_page()
        page.errors = []
        page.on(
            "console", lambda message: message.type == "error" and page.errors.append(message.text)
        )
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        yield page
    assert page.errors == []
