"""The production server with several workers, in a real process tree."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
import requests
from bs4 import BeautifulSoup

from pipeline.core.errors import UserError
from tests.factories.destinations import LYON, build_guide_from_rows, make_destination_rows
from tests.helpers.server import wait_until
from wanderlens.store import curators
from wanderlens.store.data_directory import DataDirectory
from wanderlens.views.application import MAX_REQUEST_BODY_BYTES
from wanderlens.views.auth import LOGIN_LIMIT_PER_NAME
from wanderlens.views.production_server import open_listener

APP_PATH = Path(__file__).parents[2] / "app.py"
ACCOUNT = {"name": "ada", "password": "correct horse"}
TIMEOUT_SECONDS = 60


class Server:
    def __init__(self, process):
        self.process = process
        self.url = re.search(r"http://[\d.:]+", process.stdout.readline())[0]
        self.children = process.children()
        self.workers = [child for child in self.children if "spawn_main" in str(child.cmdline())]

    def send_request(self, path, method="GET", **options):
        options = {"timeout": TIMEOUT_SECONDS, "allow_redirects": False} | options
        return requests.request(method, self.url + path, **options)

    @contextmanager
    def select_worker(self, index):
        """Suspend the other workers, so that worker `index` accepts every connection."""
        others = self.workers[:index] + self.workers[index + 1 :]
        for worker in others:
            worker.suspend()
        try:
            wait_until(lambda: all(each.status() == psutil.STATUS_STOPPED for each in others))
            yield
        finally:
            for worker in others:
                worker.resume()

    def post_form(self, page_path, path, form, cookies=None, **options):
        page = self.send_request(page_path, cookies=cookies)
        token = BeautifulSoup(page.text, "html.parser").select_one("[name=csrf_token]")["value"]
        cookies = (cookies or {}) | page.cookies.get_dict()
        form = form | {"csrf_token": token}
        return self.send_request(path, "POST", data=form, cookies=cookies, **options)

    def has_live_children(self):
        for child in self.children:
            with suppress(psutil.NoSuchProcess):
                if child.status() != psutil.STATUS_ZOMBIE:
                    return True
        return False


@contextmanager
def start_server(data_directory, worker_count):
    arguments = ["--data", data_directory, "serve", "--port", "0", "--workers", str(worker_count)]
    with psutil.Popen(
        [sys.executable, APP_PATH, *arguments],
        env=os.environ | {"WANDERLENS_PROXIES": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            yield Server(process)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    directory = tmp_path_factory.mktemp("served")
    build_guide_from_rows(directory, make_destination_rows(LYON))
    curators.add_curator(DataDirectory(directory).real.people, *ACCOUNT.values())
    with start_server(directory, worker_count=2) as server:
        assert len(server.workers) == 2
        yield server


def test_login_and_edit_on_one_worker_apply_to_the_cached_pages_of_both(server):
    def fetch_pages():
        pages = []
        for index in range(2):
            with server.select_worker(index):
                pages.append(server.send_request("/destinations/lyon").text)
        return pages

    assert not any("Jardin" in page for page in fetch_pages())
    [feature, *_] = server.send_request("/api/destinations/lyon/landmarks").json()["features"]
    form = {"action": "rename_landmark", "landmark": feature["properties"]["id"], "name": "Jardin"}
    with server.select_worker(0):
        cookies = server.post_form("/curate/login", "/curate/login", ACCOUNT).cookies.get_dict()
    with server.select_worker(1):
        response = server.post_form("/curate", "/curate/destinations/lyon/edits", form, cookies)
        assert response.status_code == 303
    with server.select_worker(0):
        wait_until(
            lambda: (
                'data-state="live"' in server.send_request("/curate/progress", cookies=cookies).text
            )
        )
    assert all("Jardin" in page for page in fetch_pages())


def test_workers_share_the_rate_limit_of_each_forwarded_address(server):
    def attempt_login(index, address):
        with server.select_worker(index % 2):
            form, headers = {"name": "bob", "password": "wrong"}, {"X-Forwarded-For": address}
            return server.post_form("/curate/login", "/curate/login", form, headers=headers)

    limit = LOGIN_LIMIT_PER_NAME.max_per_minute
    statuses = [attempt_login(index, "192.0.2.1").status_code for index in range(limit + 2)]
    assert statuses == [403] * limit + [429] * 2
    assert attempt_login(0, "192.0.2.2").status_code == 403


def test_forwarded_headers_apply_to_cached_pages(server):
    headers = {
        "X-Forwarded-Proto": "https",
        "X-Forwarded-Host": "guide.example.org",
        "X-Forwarded-Prefix": "/guide",
    }
    with server.select_worker(0):
        assert "/guide/" not in server.send_request("/about").text
        page = server.send_request("/about", headers=headers).text
    assert "https://guide.example.org/guide/static/" in page


@pytest.mark.parametrize("is_chunked", [False, True])
def test_oversized_body_is_refused(server, is_chunked):
    body = b"name=" + b"a" * MAX_REQUEST_BODY_BYTES
    response = server.send_request(
        "/curate/login",
        "POST",
        data=iter([body]) if is_chunked else body,
        headers={"Content-Type": "application/x-www-form-urlencoded"},
    )
    assert response.status_code == 413


def test_port_of_a_running_server_is_refused(server):
    with pytest.raises(UserError, match="Cannot listen on"):
        open_listener("127.0.0.1", int(server.url.rpartition(":")[2]))


@pytest.mark.parametrize(
    ("send_signal", "signal_number", "expected_status"),
    [
        (os.killpg, signal.SIGINT, 0),  # A terminal sends Ctrl+C to the whole process group.
        (os.kill, signal.SIGTERM, 0),
        (os.kill, signal.SIGKILL, -signal.SIGKILL),
    ],
)
def test_signal_stops_every_process(data_directory, send_signal, signal_number, expected_status):
    with start_server(data_directory, worker_count=1) as server, requests.Session() as session:
        assert session.get(f"{server.url}/robots.txt").ok  # The connection stays open.
        send_signal(server.process.pid, signal_number)
        assert server.process.wait(TIMEOUT_SECONDS) == expected_status
        wait_until(lambda: not server.has_live_children())
        assert server.process.stderr.read() == ""
