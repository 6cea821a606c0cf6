"""The site in processes of its own, with an empty route to compare with."""

import http.client
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import psutil
from flask import Flask

from benchmarks.timing import ROOT
from wanderlens.services.shared_services import SharedServices
from wanderlens.settings import Settings
from wanderlens.views.application import create_application
from wanderlens.views.production_server import open_listener, run_server

EMPTY_ROUTE = "/empty"


@dataclass(frozen=True)
class Server:
    port: int
    process: psutil.Process

    def open_connection(self) -> closing[http.client.HTTPConnection]:
        return closing(http.client.HTTPConnection("127.0.0.1", self.port))

    def measure_memory_mb(self) -> float:
        """Return the resident memory of the supervisor and its workers."""
        processes = self.process, *self.process.children()
        return sum(process.memory_info().rss for process in processes) / 1e6

    def fetch_json(self, url: str) -> Any:
        with self.open_connection() as connection:
            return json.loads(fetch_body(connection, url, encoding="identity"))

    def time_requests(self, *urls: str, repeat_count: int = 60) -> float:
        """Return the median seconds to fetch all `urls` on one connection."""
        times = []
        with self.open_connection() as connection:
            for _ in range(repeat_count):
                start = time.perf_counter()
                for url in urls:
                    fetch_body(connection, url)
                times.append(time.perf_counter() - start)
        return statistics.median(times)


def fetch_body(connection: http.client.HTTPConnection, url: str, encoding: str = "gzip") -> bytes:
    connection.request("GET", url, headers={"Accept-Encoding": encoding})
    response = connection.getresponse()
    body = response.read()
    if response.status != 200:
        raise http.client.HTTPException(f"{response.status} for {url}")
    return body


def start_server(
    data_directory: Path, cache_mb: int = Settings.cache_mb
) -> AbstractContextManager[Server]:
    return _start_module(__name__, str(data_directory), str(cache_mb))


def start_waitress() -> AbstractContextManager[Server]:
    return _start_module("benchmarks.waitress_peer")


@contextmanager
def _start_module(*arguments: str) -> Iterator[Server]:
    """Run a module that prints its port."""
    command = [sys.executable, "-m", *arguments]
    with psutil.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as process:
        try:
            yield Server(int(process.stdout.readline()), process)
        finally:
            process.terminate()


def create_application_with_empty_route(settings: Settings, services: SharedServices) -> Flask:
    app = create_application(settings, services)
    app.add_url_rule(EMPTY_ROUTE, "empty", lambda: "")
    return app


if __name__ == "__main__":
    listener = open_listener("127.0.0.1", 0)
    run_server(
        Settings(data=Path(sys.argv[1]), offline=True, cache_mb=int(sys.argv[2])),
        listener,
        on_ready=partial(print, listener.getsockname()[1], flush=True),
        create_app=create_application_with_empty_route,
    )
