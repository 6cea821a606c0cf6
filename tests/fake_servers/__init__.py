"""Loopback HTTP servers that imitate the external services, including their faults.

Their responses are synthesized from the services' documentation; they are not recordings.
"""

import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import polars as pl


@dataclass
class RawResponse:
    """An arbitrary HTTP response. If `status` is `None`, the connection is closed without one."""

    status: int | None = 200
    body: bytes = b""
    headers: dict = field(default_factory=dict)
    delay_seconds: float = 0


class FakeServer:
    """A server that runs inside a `with` block. Subclasses implement `handle_query`.

    `requests` records each query. `faults` maps a one-based request number to the response that
    replaces the normal one.
    """

    def __init__(self):
        self.requests = []
        self.user_agents = set()
        self.faults = {}

    def __enter__(self):
        self._http_server = ThreadingHTTPServer(("127.0.0.1", 0), _RequestHandler)
        self._http_server.fake = self
        self.url = f"http://127.0.0.1:{self._http_server.server_port}/api"
        threading.Thread(target=self._http_server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exception_info):
        self._http_server.shutdown()
        self._http_server.server_close()

    def handle_request(self, request, query):
        """Return the response to `request`. Override it to use the method, path or headers."""
        return self.handle_query(query)

    def handle_query(self, query):
        """Return a `RawResponse` or a JSON value for the parameters in `query`."""
        raise NotImplementedError


class _RequestHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._respond(dict(parse_qsl(urlsplit(self.path).query)))

    def do_POST(self):
        self._respond(
            dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        )

    def _respond(self, query):
        fake = self.server.fake
        fake.requests.append(query)
        fake.user_agents.add(self.headers["User-Agent"])
        response = fake.faults.get(len(fake.requests)) or fake.handle_request(self, query)
        if not isinstance(response, RawResponse):
            response = RawResponse(body=json.dumps(response).encode())
        time.sleep(response.delay_seconds)
        if response.status:
            self.send_response(response.status)
            for name, value in ({"Content-Length": len(response.body)} | response.headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(response.body)

    def log_message(self, *arguments):
        pass


def convert_to_uploads(photos):
    """Add an `uploaded` time one day after `taken`, and an `id` that grows with it."""
    upload_time = (pl.col("taken") + 86_400).clip(1_100_000_000, 1_700_000_000)
    return (
        photos.with_columns(uploaded=upload_time.fill_null(1_400_000_000))
        .sort("uploaded", "key")
        .with_columns(id=pl.int_range(pl.len()) * 7 + 5_000_000_001)
    )


def make_uploads(
    photo_count, lat=45.76, lon=4.83, std_degrees=0.004, first_id=6_000_000_001, **constants
):
    """Generate uploads distributed normally around `lat`, `lon`, with `constants` as columns."""
    rng = np.random.default_rng(first_id)
    upload_times = np.sort(rng.integers(1_200_000_000, 1_600_000_000, photo_count))
    return pl.DataFrame(
        {
            "id": first_id + np.arange(photo_count),
            "photographer": [f"{number}@N00" for number in rng.integers(10, 60, photo_count)],
            "lat": rng.normal(lat, std_degrees, photo_count).round(6),
            "lon": ((rng.normal(lon, std_degrees, photo_count) + 180) % 360 - 180).round(6),
            "uploaded": upload_times,
            "taken": upload_times - 5_000,
            "title": "A view",
            "tags": "river,bridge",
        }
    ).with_columns(**{name: pl.lit(value) for name, value in constants.items()})


def filter_by_bounding_box(table, south, west, north, east):
    return table.filter(
        pl.col("lat").is_between(south, north), pl.col("lon").is_between(west, east)
    )


def format_timestamp(epoch_seconds):
    return str(np.datetime64(epoch_seconds or 0, "s")).replace("T", " ")
