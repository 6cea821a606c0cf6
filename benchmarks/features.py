"""Maps, trips, search and the Python API on Dresden, and on a city of ten shifted Dresdens."""

import shutil
import statistics
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import osmium
import polars as pl

import wanderlens
from benchmarks.datasets import REAL_DATA_DIRECTORY, Datasets
from benchmarks.pages import get_largest_destination
from benchmarks.server import start_server
from benchmarks.timing import Row, report_slowdown, run_wanderlens, time_best_run

COPY_COUNT = 10
COPIES_PER_ROW = 4
COPY_SPACING_DEGREES = 0.04
"""Near enough that the copies form one destination."""
ID_STRIDE = 10**11
"""Above every OpenStreetMap id."""
MAX_SLOWDOWN = 11
API_TABLES = "landmarks", "photo_assignments", "tag_scores", "trajectories", "similarities"


def run(datasets: Datasets) -> Iterator[Row]:
    if not REAL_DATA_DIRECTORY.is_dir():
        return
    usual, large = (dict(time_features(datasets, count)) for count in (1, COPY_COUNT))
    for label, seconds in large.items():
        yield report_slowdown(label, seconds, "Dresden", usual[label], MAX_SLOWDOWN)


def time_features(datasets: Datasets, copy_count: int) -> Iterator[tuple[str, float]]:
    """Yield a label and the seconds of each feature, in a city of `copy_count` Dresdens."""
    directory = datasets.get_path(f"features-{copy_count}")
    shutil.rmtree(directory, ignore_errors=True)
    photos_path, map_path = directory.with_suffix(".csv"), directory.with_suffix(".osm.pbf")
    if not map_path.exists():
        write_photo_copies(photos_path, copy_count)
        write_map_copies(map_path, copy_count)
    run_wanderlens(directory, "import", photos_path)
    yield "`places import`", run_wanderlens(directory, "places", "import", map_path).seconds
    yield "`build` with the map", run_wanderlens(directory, "build").seconds

    with start_server(directory, cache_mb=0) as server:
        slug, _ = get_largest_destination(server)
        tile_urls = list(server.fetch_json(f"/layers/{slug}/streets.json").values())
        tile_seconds = [server.time_requests(url, repeat_count=3) for url in tile_urls]
        yield "The median street tile", statistics.median(tile_seconds)
        for label, url in {
            "The list of street tiles": f"/layers/{slug}/streets.json",
            "The page of a three-day trip": f"/destinations/{slug}/trip?days=3",
            "JSON trip": f"/api/destinations/{slug}/trip?days=3",
            "JSON walk": f"/api/destinations/{slug}/walk",
            "JSON suggestions": "/api/search?q=frauenk",
            "The search page": "/search?q=Dresden+museum",
        }.items():
            yield label, server.time_requests(url, repeat_count=9)

    def time_guide_call(function: Callable[[wanderlens.Guide], object]) -> float:
        return time_best_run(lambda: function(wanderlens.open_guide(directory)), repeat_count=3)

    yield "`Guide.create_map`", time_guide_call(lambda guide: guide.create_map(slug))
    photographer = wanderlens.open_guide(directory).photo_assignments["photographer"].mode().min()
    yield (
        "`Guide.recommend_landmarks`",
        time_guide_call(lambda guide: guide.recommend_landmarks(slug, photographer)),
    )
    yield (
        f"{len(API_TABLES)} tables of a `Guide`",
        time_guide_call(lambda guide: [getattr(guide, name) for name in API_TABLES]),
    )
    build_guide = partial(wanderlens.build_guide, pl.read_csv(photos_path), progress=False)
    yield "`build_guide` from a data frame", time_best_run(build_guide, repeat_count=2)


def compute_offset(copy_index: int) -> tuple[float, float]:
    """Return the shift of a copy in degrees of latitude and longitude."""
    row, column = divmod(copy_index, COPIES_PER_ROW)
    return row * COPY_SPACING_DEGREES, column * COPY_SPACING_DEGREES


def write_photo_copies(path: Path, copy_count: int) -> None:
    [source] = (REAL_DATA_DIRECTORY / "dresden").glob("*.csv")
    photos = pl.read_csv(source)
    pl.concat(
        photos.with_columns(
            pl.col("guid", "user_guid") + f"c{index}",
            pl.col("lat") + north,
            pl.col("lng") + east,
        )
        for index in range(copy_count)
        for north, east in [compute_offset(index)]
    ).write_csv(path)


def write_map_copies(path: Path, copy_count: int) -> None:
    source = REAL_DATA_DIRECTORY / "osm" / "dresden.osm.pbf"
    with osmium.SimpleWriter(path) as writer:
        for entities in osmium.osm.NODE, osmium.osm.WAY, osmium.osm.RELATION:
            for index in range(copy_count):
                for element in osmium.FileProcessor(source, entities):
                    writer.add(shift_element(element, index))


def shift_element(element: osmium.osm.OSMObject, copy_index: int) -> object:
    """Return `element` with the ids and the position that it has in the copy `copy_index`."""
    id_offset, (north, east) = copy_index * ID_STRIDE, compute_offset(copy_index)
    if element.is_node():
        fields = {"location": (element.lon + east, element.lat + north)}
    elif element.is_way():
        fields = {"nodes": [node.ref + id_offset for node in element.nodes]}
    else:
        fields = {"members": [(m.type, m.ref + id_offset, m.role) for m in element.members]}
    return element.replace(id=element.id + id_offset, **fields)
