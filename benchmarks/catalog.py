"""`build` as a whole process, with and without a catalog of places and streets."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.datasets import REAL_DATA_DIRECTORY, Datasets
from benchmarks.timing import Row, report_slowdown, run_wanderlens, time_best_run
from wanderlens.store.data_directory import Collection
from wanderlens.store.photos import read_cells, refresh_cells

CITIES = ("dresden", "lyon")
MAX_SLOWDOWN = 1.2


def run(datasets: Datasets) -> Iterator[Row]:
    for city in CITIES if REAL_DATA_DIRECTORY.is_dir() else ():
        built_directory = datasets.get_built_directory(REAL_DATA_DIRECTORY / city)
        paths = [
            path
            for name in ("osm", "places")
            for path in (REAL_DATA_DIRECTORY / name).glob(f"{city}*")
        ]
        for label, build in (
            (f"{city.title()} with its catalog, street tiles included", build_whole_guide),
            ("its rebuild after a change to photos, which keeps the tiles", rebuild_densest_cell),
        ):
            directory = datasets.copy_directory(built_directory)
            plain_seconds = time_best_run(partial(build, directory))
            run_wanderlens(directory, "places", "import", *paths)
            run_wanderlens(directory, "build")
            catalog_seconds = time_best_run(partial(build, directory))
            yield report_slowdown(label, catalog_seconds, "none", plain_seconds, MAX_SLOWDOWN)


def build_whole_guide(directory: Path) -> None:
    run_wanderlens(directory, "build", "--all")


def rebuild_densest_cell(directory: Path) -> None:
    with Collection(directory).photos.open_write_transaction() as db:
        refresh_cells(db, read_cells(db).top_k(1, by="photo_count")["cell"])
    run_wanderlens(directory, "build")
