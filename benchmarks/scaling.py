"""Ten times the paper's photos, and small changes among very many destinations."""

from collections.abc import Generator, Iterator
from functools import partial
from pathlib import Path

from benchmarks.builds import report_memory
from benchmarks.datasets import Datasets
from benchmarks.timing import (
    ResourceUsage,
    Row,
    format_duration,
    format_target,
    report_slowdown,
    report_speedup,
    run_wanderlens,
    time_best_run,
)
from pipeline.curation.edits import Edit, EditAction
from wanderlens.services.build import build_collection
from wanderlens.services.similarity import find_similar_landmarks
from wanderlens.store.data_directory import DataDirectory
from wanderlens.store.edits import record_edit
from wanderlens.store.similarity import list_similar_destinations

ADDED_PHOTO_COUNT = 1_000
MAX_FIXED_COST_SECONDS = 0.0046
RENAMED_DESTINATION_PHOTO_COUNT = 500
"""The size of the destination in which a landmark is renamed, in a guide of any size."""


def run(datasets: Datasets) -> Iterator[Row]:
    photo_count = 10 * datasets.photo_count
    baseline_path = datasets.get_simulated_photos(datasets.photo_count, 1)
    baseline_seconds = time_best_run(partial(datasets.import_and_build, baseline_path), 3)

    def report_build(
        destination_count: int, max_slowdown: float | None, max_gigabytes: float | None = None
    ) -> Generator[Row, None, ResourceUsage]:
        path = datasets.get_simulated_photos(photo_count, destination_count)
        import_usage, build_usage = datasets.import_and_build(path)
        usage = import_usage + build_usage
        scope = "one city" if destination_count == 1 else f"{destination_count:,} destinations"
        label = f"{photo_count:,} photos in {scope} (import {import_usage.seconds:.0f} s)"
        if max_slowdown:
            baseline = "a tenth, in one city"
            yield report_slowdown(label, usage.seconds, baseline, baseline_seconds, max_slowdown)
        else:
            yield Row(label, format_duration(usage.seconds))
        yield report_memory(usage, max_gigabytes)
        return build_usage

    small_count, medium_count, large_count = map(datasets.scale_count, (100, 1_000, 10_000))
    yield from report_build(1, max_slowdown=11)
    medium_build = yield from report_build(medium_count, max_slowdown=11, max_gigabytes=4)
    large_build = yield from report_build(large_count, max_slowdown=None)
    fixed_seconds = (large_build.seconds - medium_build.seconds) / (large_count - medium_count)
    is_met = fixed_seconds <= MAX_FIXED_COST_SECONDS
    yield Row(
        "The fixed cost of a destination",
        format_duration(fixed_seconds),
        target=format_target(format_duration(MAX_FIXED_COST_SECONDS), is_met),
    )

    small_guide, large_guide = (
        datasets.get_built_directory(datasets.get_simulated_photos(*size))
        for size in [(photo_count // 100, small_count), (photo_count, large_count)]
    )
    small_guide_seconds = _time_renames(datasets.copy_directory(small_guide))
    large_guide = datasets.copy_directory(large_guide)
    for change, (seconds, list_seconds) in _time_renames(large_guide).items():
        yield report_slowdown(
            f"A rename that {change}, among {large_count:,} destinations",
            seconds,
            f"among {small_count:,}",
            small_guide_seconds[change][0],
            2,
        )
        yield Row(
            "the first similar destinations and sights after it", format_duration(list_seconds)
        )

    added_photos = datasets.get_simulated_photos(ADDED_PHOTO_COUNT, 1, seed=1)
    addition = run_wanderlens(large_guide, "import", added_photos)
    addition += run_wanderlens(large_guide, "build")
    label = f"Importing {ADDED_PHOTO_COUNT:,} more into the largest of them, and building"
    yield report_speedup(label, addition.seconds, "the full build", large_build.seconds, 100)


def _time_renames(data_directory: Path) -> dict[str, tuple[float, float]]:
    """Time two kinds of rename until they are live, in this process, as a server runs them.

    Each comes with the time of the first lists that depend on all destinations.
    """
    collection = DataDirectory(data_directory).get_active_collection()
    with collection.guide.open_read_transaction() as db:
        slug, landmark_id, name = db.execute(
            """SELECT slug, id, landmarks.name FROM destinations
            JOIN landmarks ON destination = slug AND name_source = 'photographers'
            ORDER BY abs(destinations.photos - ?), slug, rank LIMIT 1""",
            [RENAMED_DESTINATION_PHOTO_COUNT],
        ).fetchone()

    def rename_landmark(new_name: str) -> None:
        edit = Edit(EditAction.RENAME_LANDMARK, slug, landmark_id, value=new_name)
        with (
            collection.people.open_write_transaction() as people_db,
            collection.guide.open_read_transaction() as guide_db,
        ):
            record_edit(people_db, guide_db, edit, "Renamed a landmark", "ada")
        assert build_collection(collection).rebuilt_count == 1

    def list_similar() -> None:
        with collection.guide.open_read_transaction() as db:
            list_similar_destinations(db, slug, "E")
            find_similar_landmarks(db, landmark_id)

    rename_landmark(f"Alba {name}")  # Loads the word lists, as a server has done.
    list_similar()
    # The head noun of a name weights the landmark's concepts, which are compared across the guide.
    names_by_change = {"keeps the head noun": f"Brava {name}", "removes the head noun": "Brava"}
    return {
        change: (
            time_best_run(partial(rename_landmark, new_name), repeat_count=1),
            time_best_run(list_similar, repeat_count=1),
        )
        for change, new_name in names_by_change.items()
    }
