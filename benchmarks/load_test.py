"""Transfer size of a first view, and frame times while panning."""

import itertools
import shutil
import statistics
from collections.abc import Iterator

from playwright.sync_api import sync_playwright

from benchmarks.datasets import Datasets
from benchmarks.pages import get_largest_destination
from benchmarks.server import Server, start_server
from benchmarks.timing import Row, format_duration, format_target

LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
TRANSFERRED = (
    """() => performance.getEntries().reduce((sum, e) => sum + (e.transferSize ?? 0), 0)"""
)
RECORD_FRAMES = """() => {
    window.frameTimes = [];
    const tick = (now) => frameTimes.push(now) && requestAnimationFrame(tick);
    requestAnimationFrame(tick);
}"""


def run(datasets: Datasets) -> Iterator[Row]:
    with start_server(
        datasets.get_built_directory(datasets.get_simulated_photos(10 * datasets.photo_count, 1))
    ) as server:
        yield from measure_browser(server)


def measure_browser(server: Server) -> Iterator[Row]:
    slug, features = get_largest_destination(server)
    with sync_playwright() as playwright:
        launch = {"executable_path": shutil.which("chromium"), "args": [LOOPBACK_ONLY]}
        page = playwright.chromium.launch(**launch).new_page()
        page.goto(f"http://127.0.0.1:{server.port}/destinations/{slug}")
        page.wait_for_selector(".map[data-ready]")
        size = page.evaluate(TRANSFERRED) / 1000
        label = f"First view of a city with {len(features):,} landmarks"
        yield Row(label, f"{size:.0f} kB", target=format_target("300 kB", size < 300))

        page.evaluate(RECORD_FRAMES)
        for x, y in [(600, 200), (600, 600), (1200, 600), (1200, 200)] * 2:
            page.mouse.move(900, 400)
            page.mouse.down()
            page.mouse.move(x, y, steps=30)
            page.mouse.up()
        frames = [(b - a) / 1000 for a, b in itertools.pairwise(page.evaluate("frameTimes"))]
        p95_seconds = statistics.quantiles(frames, n=20)[-1]
        summary = f"median {format_duration(statistics.median(frames))}, "
        summary += f"longest {format_duration(max(frames))}"
        yield Row("Panning it: 95% of frames", format_duration(p95_seconds), result=summary)
