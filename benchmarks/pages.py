"""Routes over loopback: beside folium, beside an empty route, and at ten times the data.

The response cache is disabled, so that every request is rendered.
"""

import statistics
from collections.abc import Iterator
from functools import partial
from typing import Any
from urllib.parse import quote

import folium

from benchmarks.datasets import Datasets
from benchmarks.server import EMPTY_ROUTE, Server, start_server
from benchmarks.timing import Row, format_duration, report_slowdown, report_speedup, time_best_run

MARKER_COUNT = 1_500
MAX_SLOWDOWN = 1.5
REPORTED_ROUTE_COUNT = 2
BASE_DESTINATION_COUNT = 100


def run(datasets: Datasets) -> Iterator[Row]:
    city = datasets.get_built_directory(datasets.get_simulated_photos(datasets.photo_count, 1))
    with start_server(city, cache_mb=0) as server:
        slug, features = get_largest_destination(server)
        page = f"/destinations/{slug}", f"/layers/{slug}/landmarks.json"
        markers = time_best_run(
            partial(render_folium_markers, (features * MARKER_COUNT)[:MARKER_COUNT]), repeat_count=3
        )
        label = f"Destination page with its {len(features):,} landmarks"
        server.time_requests(page[0])  # compiles the templates
        first = server.time_requests(*page, repeat_count=1)
        yield report_speedup(
            label, server.time_requests(*page), f"folium, {MARKER_COUNT:,} markers", markers, 50
        )
        yield Row("The same, for the first visitor after a build", format_duration(first))
        routes = list_route_urls(server)
        for name in ("recommendations", "walk", "autocomplete"):
            our_seconds, empty = (
                server.time_requests(item, repeat_count=300) for item in (routes[name], EMPTY_ROUTE)
            )
            yield report_slowdown(f"JSON {name}", our_seconds, "an empty route", empty, 10)

    for scenario, base_count, large_count in [
        ("one city", 1, 1),
        ("many cities", BASE_DESTINATION_COUNT, 10 * BASE_DESTINATION_COUNT),
    ]:
        with (
            start_server(
                datasets.get_built_directory(
                    datasets.get_simulated_photos(datasets.photo_count, base_count)
                ),
                cache_mb=0,
            ) as small,
            start_server(
                datasets.get_built_directory(
                    datasets.get_simulated_photos(10 * datasets.photo_count, large_count)
                ),
                cache_mb=0,
            ) as large,
        ):
            times = compare_routes(large, small)
        names = sorted(times, key=lambda name: times[name][0] / times[name][1], reverse=True)
        for index, name in enumerate(names):
            our_seconds, baseline_seconds = times[name]
            if index < REPORTED_ROUTE_COUNT or our_seconds > MAX_SLOWDOWN * baseline_seconds:
                label = f"Ten times the data in {scenario}, no. {index + 1} of {len(names)}: {name}"
                yield report_slowdown(label, our_seconds, "usual", baseline_seconds, MAX_SLOWDOWN)


def compare_routes(*servers: Server) -> dict[str, list[float]]:
    """Return median seconds per route and server. Interleaving cancels drift in load."""
    routes = [(server, list_route_urls(server)) for server in servers]
    times = {}
    for name in routes[0][1]:
        rounds = [
            [item.time_requests(urls[name], repeat_count=9) for item, urls in routes]
            for _ in range(15)
        ]
        times[name] = [statistics.median(column) for column in zip(*rounds, strict=True)]
    return times


def get_largest_destination(server: Server) -> tuple[str, list[Any]]:
    slug = server.fetch_json("/api/destinations")[0]["slug"]
    return slug, server.fetch_json(f"/api/destinations/{slug}/landmarks")["features"]


def list_route_urls(server: Server) -> dict[str, str]:
    """Return a URL for each public route of bounded size, by label."""
    slug, features = get_largest_destination(server)
    other = server.fetch_json("/api/destinations")[:2][-1]["slug"]
    landmarks = [feature["properties"] for feature in features]
    prefix, liked = f"/destinations/{slug}", ",".join(str(item["id"]) for item in landmarks[1:10:3])
    return {
        "home": "/",
        "explore": "/destinations?theme=churches",
        "destination": prefix,
        "landmark": f"{prefix}/landmarks/{landmarks[0]['id']}",
        "for you": f"{prefix}/for-you?liked={liked}",
        "walk page": f"{prefix}/walk?liked={liked}",
        "five systems": f"{prefix}/similar",
        "compare": f"/compare/{slug}/{other}",
        "tag": f"/tags/{quote(landmarks[0]['tags'][-1])}",
        "search": "/search?q=notre",
        "town": "/places/4219762",
        "list": f"/list?liked={liked}",
        "survey": "/survey",
        "similar": f"/api{prefix}/similar",
        "recommendations": f"/api{prefix}/recommendations?liked={liked}",
        "walk": f"/api{prefix}/walk?start={landmarks[0]['id']}&end={landmarks[3]['id']}&stops=6",
        "autocomplete": "/api/search?q=lou",
    }


def render_folium_markers(features: list[Any]) -> str:
    page = folium.Map()
    for feature in features:
        name = feature["properties"]["name"]
        folium.Marker(feature["geometry"]["coordinates"][::-1], name, name).add_to(page)
    return page.get_root().render()
