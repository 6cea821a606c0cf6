"""`import` and `build` as whole processes, beside TagMaps and beside the floor."""

import os
import shutil
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import polars as pl

from benchmarks.datasets import REAL_DATA_DIRECTORY, Datasets
from benchmarks.timing import (
    ResourceUsage,
    Row,
    format_target,
    report_slowdown,
    report_speedup,
    run_python,
    time_best_run,
)


def run(datasets: Datasets) -> Iterator[Row]:
    files = {"simulated": datasets.get_simulated_photos(datasets.photo_count, 1)}
    if REAL_DATA_DIRECTORY.is_dir():
        [dresden] = (REAL_DATA_DIRECTORY / "dresden").glob("*.csv")
        our_seconds = time_best_run(partial(datasets.import_and_build, dresden))
        yield report_speedup(
            "Dresden", our_seconds, "`tagmaps -a`", run_tagmaps(datasets, dresden).seconds, 25
        )
        scattered = REAL_DATA_DIRECTORY / "faults" / "scattered.csv"
        scattered_seconds = time_best_run(partial(datasets.import_and_build, scattered), 3)
        yield report_slowdown("scattered.csv", scattered_seconds, "Dresden", our_seconds, 1.5)
        files["resampled from Lyon"] = datasets.get_resampled_photos(datasets.photo_count)
    for dataset_name, path in files.items():
        floor_seconds = time_best_run(
            partial(read_and_insert, path, datasets.get_path("floor.db")), repeat_count=3
        )
        runs = [datasets.import_and_build(path) for _ in range(2)]
        import_usage, build_usage = min(runs, key=lambda pair: (pair[0] + pair[1]).seconds)
        label = (
            f"{datasets.photo_count:,} photos, {dataset_name} (import {import_usage.seconds:.1f} s)"
        )
        yield report_slowdown(
            label, (import_usage + build_usage).seconds, "the floor", floor_seconds, 4
        )
        yield report_memory(import_usage + build_usage, 1.2)


def report_memory(usage: ResourceUsage, target: float | None = None) -> Row:
    target_text = format_target(f"{target} GB", usage.gigabytes < target) if target else ""
    return Row("its peak memory", f"{usage.gigabytes:.2f} GB", target=target_text)


def read_and_insert(path: Path, database: Path) -> None:
    database.unlink(missing_ok=True)
    photos = pl.read_csv(path)
    with closing(sqlite3.connect(database)) as db, db:
        db.execute(f"CREATE TABLE photos ({', '.join(photos.columns)})")
        db.executemany(f"INSERT INTO photos VALUES ({','.join('?' * photos.width)})", photos.rows())


def run_tagmaps(datasets: Datasets, path: Path) -> ResourceUsage:
    directory = datasets.get_path("tagmaps")
    for name, content in [("00_Config", "sourcemapping_lbsn.cfg"), ("01_Input", path)]:
        (directory / name).mkdir(parents=True, exist_ok=True)
        source = Path(__file__).parent / content
        shutil.copyfile(source, directory / name / source.name)
    for name in ("SortOutAlways.txt", "SortOutAlways_inStr.txt"):  # it fails with no stop lists
        (directory / "00_Config" / name).write_text("instagram\n", encoding="utf-8")
    interpreter = Path(sys.prefix, "tagmaps", Path(sys.executable).relative_to(sys.prefix))
    environment = os.environ | {"MPLBACKEND": "Agg"}
    return run_python(
        "-m", "tagmaps", "-a", interpreter=interpreter, cwd=directory, env=environment
    )
