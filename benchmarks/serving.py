"""Lyon's page under load: beside a constant route on waitress, and during downloads."""

import itertools
import statistics
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor

from benchmarks.datasets import REAL_DATA_DIRECTORY, Datasets
from benchmarks.http_load import count_responses
from benchmarks.pages import list_route_urls
from benchmarks.server import Server, fetch_body, start_server, start_waitress
from benchmarks.timing import Row, format_target, report_slowdown

PAGE_URL = "/destinations/lyon"
DOWNLOAD_URL = "/destinations/lyon/downloads/landmarks.geojson"
CONNECTION_COUNT = 16
DOWNLOAD_CONNECTION_COUNT = 8
ROUND_COUNT = 3
"""The two sides of a ratio alternate, which cancels drift in the machine's load."""
ROUND_SECONDS = 2
VISITOR_PAUSE_SECONDS = 0.002


def run(datasets: Datasets) -> Iterator[Row]:
    if not REAL_DATA_DIRECTORY.exists():
        return
    with start_server(datasets.get_built_directory(REAL_DATA_DIRECTORY / "lyon")) as server:
        route_urls = list(list_route_urls(server).values())
        count_responses(server.port, [DOWNLOAD_URL, *route_urls], CONNECTION_COUNT, ROUND_SECONDS)
        yield measure_throughput(server)
        yield measure_tail_latency(server, "Lyon's page", [PAGE_URL])
        yield measure_tail_latency(server, f"{len(route_urls)} routes", route_urls)


def measure_throughput(server: Server) -> Row:
    with start_waitress() as baseline:
        rounds = [
            [
                count_responses(port, [url], CONNECTION_COUNT, ROUND_SECONDS) / ROUND_SECONDS
                for port, url in [(server.port, PAGE_URL), (baseline.port, "/")]
            ]
            for _ in range(ROUND_COUNT)
        ]
    our_rate, baseline_rate = map(statistics.median, zip(*rounds, strict=True))
    return Row(
        f"Lyon's page under {CONNECTION_COUNT} connections",
        f"{our_rate:,.0f} requests/s",
        f"a constant Flask route on waitress: {baseline_rate:,.0f} requests/s",
        f"{our_rate / baseline_rate:.2f}× the rate",
        format_target("1×", our_rate >= baseline_rate),
    )


def measure_tail_latency(server: Server, subject: str, urls: Sequence[str]) -> Row:
    idle_latencies, loaded_latencies = [], []
    # In a thread, the downloads would delay the visitor through this process's GIL.
    with ProcessPoolExecutor(1) as executor:
        executor.submit(count_responses, server.port, urls, 1, 0).result()  # Starts the process.
        for _ in range(ROUND_COUNT):
            idle_latencies += sample_latencies(server, urls)
            downloads = executor.submit(
                count_responses,
                server.port,
                [DOWNLOAD_URL],
                DOWNLOAD_CONNECTION_COUNT,
                ROUND_SECONDS,
            )
            loaded_latencies += sample_latencies(server, urls)
            downloads.result()
    idle_p99, loaded_p99 = (
        statistics.quantiles(latencies, n=100)[-1]
        for latencies in (idle_latencies, loaded_latencies)
    )
    label = f"p99 of {subject} while {DOWNLOAD_CONNECTION_COUNT} clients download landmarks.geojson"
    return report_slowdown(label, loaded_p99, "an idle site", idle_p99, 5)


def sample_latencies(server: Server, urls: Sequence[str]) -> list[float]:
    """Request `urls` in rotation for `ROUND_SECONDS`, and return the seconds of each request."""
    latencies, url_cycle = [], itertools.cycle(urls)
    deadline = time.perf_counter() + ROUND_SECONDS
    with server.open_connection() as connection:
        while (start := time.perf_counter()) < deadline:
            fetch_body(connection, next(url_cycle))
            latencies.append(time.perf_counter() - start)
            time.sleep(VISITOR_PAUSE_SECONDS)
    return latencies
