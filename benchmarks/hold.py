"""Errors and memory under 200 connections for a minute, while the guide is rebuilt repeatedly."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.datasets import REAL_DATA_DIRECTORY, Datasets
from benchmarks.http_load import count_responses
from benchmarks.pages import list_route_urls
from benchmarks.server import Server, start_server
from benchmarks.serving import DOWNLOAD_URL
from benchmarks.timing import Row, format_target, run_wanderlens

CONNECTION_COUNT = 200
WARM_UP_SECONDS = 20
HOLD_SECONDS = 60
MAX_MEMORY_RATIO = 1.05
"""Resident memory varies by a few per cent with the allocator's state."""


def run(datasets: Datasets) -> Iterator[Row]:
    if not REAL_DATA_DIRECTORY.exists():
        return
    directory = datasets.copy_directory(datasets.get_built_directory(REAL_DATA_DIRECTORY / "lyon"))
    with start_server(directory) as server:
        urls = [DOWNLOAD_URL, *list_route_urls(server).values()]
        request_during_builds(server, directory, urls, WARM_UP_SECONDS)
        initial_mb = server.measure_memory_mb()
        response_count, build_count = request_during_builds(server, directory, urls, HOLD_SECONDS)
        final_mb = server.measure_memory_mb()
    yield Row(
        f"{CONNECTION_COUNT} connections for {HOLD_SECONDS} s, during {build_count} rebuilds",
        f"{response_count:,} requests, no error",
        result=f"memory {initial_mb:.0f} → {final_mb:.0f} MB",
        target=format_target("no growth", final_mb <= MAX_MEMORY_RATIO * initial_mb),
    )


def request_during_builds(
    server: Server, data_directory: Path, urls: list[str], duration_seconds: float
) -> tuple[int, int]:
    """Return the numbers of responses and of builds. Any error ends the benchmark."""
    build_count = 0
    with ThreadPoolExecutor(1) as executor:
        load = executor.submit(
            count_responses, server.port, urls, CONNECTION_COUNT, duration_seconds
        )
        while not load.done():
            run_wanderlens(data_directory, "build", "--all", "--workers", 1)
            build_count += 1
    return load.result(), build_count
