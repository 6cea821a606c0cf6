"""Walking distances between known places, against Valhalla."""

import json
import os
import subprocess
import time
import venv
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.datasets import REAL_DATA_DIRECTORY, SEED, Datasets
from benchmarks.timing import Row, format_target, report_speedup
from pipeline.catalog.readers.osm_files import read_osm_file
from pipeline.core.geo import LocalProjection
from pipeline.routing.config import NetworkConfig, RoutingConfig
from pipeline.routing.network_builder import build_travel_costs
from pipeline.routing.travel_costs import TravelCosts

CITIES = ("monaco", "helsinki", "london")
POINT_COUNT = 80
VALHALLA_REQUIREMENT = "pyvalhalla==3.9.1"
ERROR_TARGETS = {50: 0.03, 90: 0.15}
"""The highest relative error, by percentile."""


def run(datasets: Datasets) -> Iterator[Row]:
    for city in CITIES:
        yield from compare_city(datasets, city)


def compare_city(datasets: Datasets, city: str) -> Iterator[Row]:
    extract_path = REAL_DATA_DIRECTORY / "osm" / f"{city}.osm.pbf"
    content = read_osm_file(extract_path, "pbf", None)
    places = sample_places(content.places, content.streets)
    projection = LocalProjection(*places.mean().row(0))
    points = projection.to_metres(places["lat"], places["lon"]) @ [1, 1j]
    # Nothing is precomputed, so that the timing includes every search.
    config = RoutingConfig(network=NetworkConfig(precomputed_sight_count=0))
    costs = build_travel_costs(content.streets, projection, points, config)
    start = time.process_time()
    matrix = costs.compute_matrix(points, points)
    cpu_seconds = time.process_time() - start

    peer = run_valhalla(datasets, extract_path, places)
    expected_m = np.array(peer["metres"], float)
    is_compared = expected_m > 0
    errors, estimate_errors = (
        np.abs(metres[is_compared] / expected_m[is_compared] - 1)
        for metres in (matrix.metres, TravelCosts().compute_matrix(points, points).metres)
    )
    for percentile, target in ERROR_TARGETS.items():
        error = np.percentile(errors, percentile)
        yield Row(
            f"{city.title()}: difference from Valhalla, {percentile}th percentile",
            f"{error:.1%}",
            f"straight-line estimate: {np.percentile(estimate_errors, percentile):.1%}",
            f"{len(errors):,} pairs",
            format_target(f"{target:.0%}", error <= target),
        )
    label = f"{city.title()}: {POINT_COUNT} × {POINT_COUNT} matrix, CPU time"
    yield report_speedup(label, cpu_seconds, "Valhalla", peer["cpu_seconds"], target=5)


def sample_places(places: pl.DataFrame, streets: pl.DataFrame) -> pl.DataFrame:
    """Return the coordinates of random `places` in the area that `streets` cover."""
    is_covered = [
        pl.col(axis).is_between(*np.percentile(streets[axis].explode(), [2, 98]))
        for axis in ("lat", "lon")
    ]
    coordinates = places.select("lat", "lon").filter(is_covered).unique().sort(pl.all())
    return coordinates[np.random.default_rng(SEED).permutation(coordinates.height)[:POINT_COUNT]]


def run_valhalla(datasets: Datasets, extract_path: Path, places: pl.DataFrame) -> dict:
    environment = datasets.get_path("valhalla-env")
    interpreter = environment / ("Scripts" if os.name == "nt" else "bin") / "python"
    if not environment.exists():
        venv.create(environment, with_pip=True)
        subprocess.run(
            [interpreter, "-m", "pip", "install", "-q", VALHALLA_REQUIREMENT], check=True
        )
    points_path = datasets.get_path("valhalla-points.json")
    places.write_json(points_path)
    script_path = Path(__file__).with_name("valhalla_peer.py")
    tile_directory = datasets.get_path(f"valhalla-{extract_path.stem}")
    command = [interpreter, "-I", script_path, extract_path, points_path, tile_directory]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return json.loads(output.splitlines()[-1])
