"""The Python API: a thin layer over the services that the command line uses."""

import shutil
import sys
import tempfile
import weakref
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Protocol

import polars as pl
lazy import folium

from pipeline.build_settings import BuildSettings
from pipeline.core.errors import UserError
from pipeline.core.progress import ignore_progress
from pipeline.recommend.photographer_recommender import RecommendationMethod
from pipeline.similarity.compare import Similarities
from pipeline.sources.options import ImportOptions
from wanderlens.cli.progress import show_progress
from wanderlens.services import research
from wanderlens.services.prerequisites import require_guide, resolve_slug
from wanderlens.settings import Settings
from wanderlens.store.artifacts import read_destination_table
from wanderlens.store.data_directory import DataDirectory
from wanderlens.store.similarity import SYSTEMS
lazy from pipeline.catalog.readers.destination_lists import read_destination_list
lazy from pipeline.simulation import create_simulation
lazy from pipeline.simulation.output_files import write_simulation_files
lazy from wanderlens.services.build import build_collection
lazy from wanderlens.services.import_photos import import_files
lazy from wanderlens.views.notebook_map import create_landmark_map


class PandasFrame(Protocol):
    """The part of `pandas.DataFrame` that is used, so that pandas need not be installed."""

    @property
    def index(self) -> Any: ...

    def to_csv(self, path: Path, /, *, index: bool) -> object: ...


class Guide:
    """The results of a build, unmasked: the tables identify photographers and their trips.

    Get one from `build_guide` or `open_guide`. Each table is read on first use and then cached.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._collection = require_guide(settings)

    @property
    def is_simulated(self) -> bool:
        """Whether the photos are simulated."""
        return self._collection.simulated

    @cached_property
    def destinations(self) -> pl.DataFrame:
        """One row per destination, by descending `photographers`."""
        with self._collection.guide.open_read_transaction() as db:
            destinations = read_destination_table(db)
        counts = {"photo_count": "photos", "photographer_count": "photographers"}
        return destinations.rename(counts).sort(-pl.col("photographers"), "slug")

    @cached_property
    def landmarks(self) -> pl.DataFrame:
        """One row per landmark, by `destination` and `rank` (Chen §4.1)."""
        return research.read_landmarks(self._collection)

    @cached_property
    def photo_assignments(self) -> pl.DataFrame:
        """One row per photo, with the id of its `landmark`, or null for noise."""
        return self._read_table("assignments")

    @cached_property
    def tag_scores(self) -> pl.DataFrame:
        """One row per tag and landmark, with the factors of its score (Chen §4.2)."""
        return self._read_table("tag_scores")

    @cached_property
    def topics(self) -> pl.DataFrame:
        """One row per topic of a landmark, with its subtopics (Chen, Algorithm 2)."""
        return self._read_table("topics")

    @cached_property
    def trajectories(self) -> pl.DataFrame:
        """One row per stop of each photographer's trips (Chen, Definitions 3 and 4)."""
        return self._read_table("trajectories")

    @cached_property
    def vectors(self) -> pl.DataFrame:
        """One row per tag weight of a destination in each similarity system (Eynard §3)."""
        return research.tabulate_vectors(self._comparison)

    @cached_property
    def similarities(self) -> pl.DataFrame:
        """One row per ordered pair of destinations with a positive score, in each system."""
        return research.tabulate_similarities(self._comparison)

    def find_similar_destinations(
        self, destination: str, system: str = "E", limit: int = 5
    ) -> pl.DataFrame:
        """Return the `limit` destinations most similar to the slug `destination`, best first.

        `system` is one of the paper's A to D, or our E. The columns are `slug`, `score` and those
        of `destinations`. Raise `UserError` if an argument is invalid.
        """
        if system not in list(SYSTEMS):
            raise UserError(f"system must be one of {', '.join(SYSTEMS)}, not {system!r}.")
        slug = self._resolve_slug(destination)
        ranking = research.rank_similar_destinations(self._comparison, slug, system)
        ranking = ranking.head(_validate_limit(limit))
        return ranking.join(self.destinations, on="slug", maintain_order="left")

    def recommend_landmarks(
        self,
        destination: str,
        photographer: str,
        method: RecommendationMethod = "ours",
        limit: int = 10,
        rerank: bool = True,
    ) -> pl.DataFrame:
        """Return the `limit` best sights in `destination` that `photographer` has not visited.

        `method` is `ours` or `paper`. The columns are `id`, `name` and `score`, best first. The
        paper's score is that of Eq. 25, or without `rerank` the visit count that Eq. 17 predicts.
        Raise `UserError` if an argument is invalid.
        """
        return research.recommend_for_photographer(
            self._collection, destination, str(photographer), method, _validate_limit(limit), rerank
        )

    def create_map(self, destination: str) -> folium.Map:
        """Return a map of the sights in the slug `destination`, which a notebook displays."""
        slug = self._resolve_slug(destination)
        centre = self.destinations.filter(slug=slug).select("lat", "lon").row(0)
        landmarks = self.landmarks.filter(
            pl.col("destination").cast(pl.String) == slug, pl.col("role").cast(pl.String) == "sight"
        )
        credit = "Simulated data" if self.is_simulated else ""
        return create_landmark_map(landmarks, centre, credit, self._settings)

    @cached_property
    def _comparison(self) -> Similarities:
        return research.read_similarities(self._collection)

    def _read_table(self, table_name: str) -> pl.DataFrame:
        return pl.concat(research.iterate_research_tables(self._collection, table_name))

    def _resolve_slug(self, slug: str) -> str:
        with self._collection.guide.open_read_transaction() as db:
            return resolve_slug(db, slug)


def build_guide(
    photos: pl.DataFrame | PandasFrame | str | PathLike[str],
    *,
    import_options: ImportOptions = ImportOptions(),
    worker_count: int = 1,
    progress: bool = True,
    **build_settings: Any,
) -> Guide:
    """Clean `photos` as `wanderlens import` does, and build a guide from them.

    `photos` is a pandas or Polars frame, or the path of anything that can be imported. The guide
    is kept in a temporary directory until the returned object is collected. `build_settings` are
    fields of `BuildSettings`, such as `preset`, `sigma` in metres and `tau`; `destinations` may
    also be the path of a CSV file. A `worker_count` above 1 starts processes, so a script then
    needs a `__main__` guard. With `progress`, report the stages and the skipped rows on standard
    error.

    Raise `UserError` if the photos or a setting cannot be used.
    """
    if isinstance(list_path := build_settings.get("destinations"), str | PathLike):
        build_settings["destinations"] = read_destination_list(Path(list_path).expanduser())
    BuildSettings.from_values(build_settings)  # Fail before the import, which can take minutes.
    directory = Path(tempfile.mkdtemp(prefix="wanderlens-"))
    try:
        data_directory = DataDirectory(directory / "data")
        paths = [_convert_to_path(photos, directory)]
        with show_progress() if progress else nullcontext(ignore_progress) as report_progress:
            statistics = import_files(
                data_directory, paths, import_options, report_progress, lambda *_: None
            )
            skipped = ", ".join(f"{n:,} {why}" for why, n in statistics.skipped_counts.items())
            if not statistics.added_count:
                raise UserError(f"photos has no usable row (skipped: {skipped or 'none'}).")
            collection = data_directory.get_active_collection()
            result = build_collection(
                collection, build_settings, report_progress, worker_count=worker_count
            )
        if not result.destination_count:
            raise UserError("photos forms no destination, which needs three photographers.")
        if progress and skipped:
            print(f"Skipped rows: {skipped}.", file=sys.stderr)
        guide = open_guide(data_directory.path)
    except BaseException:
        shutil.rmtree(directory, ignore_errors=True)
        raise
    weakref.finalize(guide, shutil.rmtree, directory, ignore_errors=True)
    return guide


def open_guide(data_directory: str | PathLike[str] | None = None) -> Guide:
    """Open the last build in `data_directory`, by default the command line's.

    Raise `UserError` if it has no guide.
    """
    settings = Settings.from_environment()
    if data_directory is not None:
        settings = replace(settings, data=Path(data_directory).expanduser())
    return Guide(settings)


def simulate_photos(photo_count: int, destination_count: int, seed: int = 0) -> pl.DataFrame:
    """Return `photo_count` simulated photos in `destination_count` destinations."""
    simulation = create_simulation(photo_count, destination_count, seed)
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "photos.parquet")
        write_simulation_files(simulation, path, ignore_progress)
        return pl.read_parquet(path.read_bytes())


def _convert_to_path(photos: object, directory: Path) -> Path:
    """Return `photos` as a path, writing a frame into `directory` so that the readers clean it."""
    if isinstance(photos, str | PathLike):
        if not (path := Path(photos).expanduser()).exists():
            raise UserError(f"{path} does not exist.")
    elif isinstance(photos, pl.DataFrame):
        photos.write_parquet(path := directory / "photos.parquet", compression="lz4")
    elif hasattr(photos, "to_csv") and hasattr(photos, "index"):
        photos.to_csv(path := directory / "photos.csv", index=any(photos.index.names))
    else:
        type_name = type(photos).__name__
        raise UserError(f"photos must be a pandas or Polars frame or a path, not {type_name}.")
    return path


def _validate_limit(limit: int) -> int:
    if limit < 1:
        raise UserError(f"limit must be at least 1, not {limit}.")
    return limit
