"""Photo files and built data directories, created on first use."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.timing import ROOT, ResourceUsage, run_wanderlens
from pipeline.core.photo_schema import PHOTO_SCHEMA
from wanderlens.store.data_directory import DataDirectory
from wanderlens.store.dataframe_io import select_frame

REAL_DATA_DIRECTORY = ROOT.parent / "shared" / "data"
PAPER_PHOTO_COUNT = 533_594
SEED = 2027
"""Not the seed of the tests or of the built-in collection."""


@dataclass(frozen=True)
class Datasets:
    directory: Path
    scale: float = 1
    """The factor that `scale_count` applies."""

    @property
    def photo_count(self) -> int:
        """The size of the paper's collection, scaled."""
        return self.scale_count(PAPER_PHOTO_COUNT)

    def scale_count(self, count: int) -> int:
        return max(round(count * self.scale), 1)

    def get_path(self, name: str) -> Path:
        self.directory.mkdir(parents=True, exist_ok=True)
        return self.directory / name

    def get_simulated_photos(
        self, photo_count: int, destination_count: int, seed: int = SEED
    ) -> Path:
        file_path = self.get_path(f"simulated-{photo_count}-{destination_count}-{seed}.csv")
        if not file_path.exists():
            size = "--photos", photo_count, "--destinations", destination_count
            run_wanderlens(self.directory, "simulate", *size, "--seed", seed, "--output", file_path)
        return file_path

    def get_resampled_photos(self, photo_count: int) -> Path:
        """Return a CSV file that repeats Lyon under new photographers, jittered by 15 m."""
        file_path = self.get_path(f"resampled-{photo_count}.csv")
        if not file_path.exists():
            with DataDirectory(
                self.get_built_directory(REAL_DATA_DIRECTORY / "lyon")
            ).real.photos.open_read_transaction() as db:
                lyon = select_frame(
                    db, PHOTO_SCHEMA, f"SELECT {', '.join(PHOTO_SCHEMA)} FROM photos ORDER BY key"
                )
            copy, row = np.divmod(np.arange(photo_count), lyon.height)
            north, east = np.random.default_rng(SEED).normal(0, 0.00014, (2, photo_count))
            lyon[row].select(
                "title",
                "tags",
                id=pl.int_range(pl.len()) + 10**10,
                photographer=pl.col("photographer") + "-" + pl.Series(copy).cast(str),
                lat=(pl.col("lat") + north).round(6),
                lon=(pl.col("lon") + east).round(6),
                taken=pl.from_epoch("taken").dt.to_string("%Y-%m-%d %H:%M:%S"),
            ).write_csv(file_path)
        return file_path

    def get_built_directory(self, photos_path: Path) -> Path:
        """Return a data directory that holds `photos_path` and a current build."""
        data_directory = self.get_path(f"{photos_path.stem}-guide")
        if not data_directory.exists():
            run_wanderlens(data_directory, "import", photos_path)
        run_wanderlens(data_directory, "build")
        return data_directory

    def import_and_build(self, photos_path: Path) -> tuple[ResourceUsage, ResourceUsage]:
        """Time both commands on an empty data directory, which `get_built_directory` reuses."""
        data_directory = self.get_path(f"{photos_path.stem}-guide")
        shutil.rmtree(data_directory, ignore_errors=True)
        return run_wanderlens(data_directory, "import", photos_path), run_wanderlens(
            data_directory, "build"
        )

    def copy_directory(self, data_directory: Path) -> Path:
        copy = self.get_path("copy")
        shutil.rmtree(copy, ignore_errors=True)
        return shutil.copytree(data_directory, copy, copy_function=_copy_to_disk)


def _copy_to_disk(source: str, target: str) -> None:
    """Copy and fsync, or the first timed commit would wait for the whole copy."""
    with Path(shutil.copy2(source, target)).open("r+b") as file_path:
        os.fsync(file_path)
