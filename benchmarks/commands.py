"""The other commands, as whole processes."""

from collections.abc import Iterator
from functools import partial

from benchmarks.datasets import Datasets
from benchmarks.timing import (
    Row,
    format_duration,
    report_slowdown,
    run_python,
    run_wanderlens,
    time_best_run,
)
from wanderlens.services.export_formats import EXPORT_FORMATS
from wanderlens.store.data_directory import DataDirectory


def run(datasets: Datasets) -> Iterator[Row]:
    data_directory = datasets.copy_directory(
        datasets.get_built_directory(datasets.get_simulated_photos(datasets.photo_count, 100))
    )
    flask = time_best_run(partial(run_python, "-c", "import flask"), repeat_count=15)
    for command in ("--help", "status"):
        our_seconds = time_best_run(
            partial(run_wanderlens, data_directory, command), repeat_count=15
        )
        yield report_slowdown(f"`{command}`", our_seconds, "`import flask`", flask, 2)

    with DataDirectory(data_directory).get_active_collection().photos.open_read_transaction() as db:
        [key] = db.execute("SELECT key FROM photos").fetchone()
    commands = {
        "`build`, with nothing to do": ["build"],
        **{f"`export {what}`": ["export", what] for what in EXPORT_FORMATS},
        "`backup`": ["backup", data_directory / "backup"],
        "`forget` a photo, with its build": ["forget", "--photo", key],
        "`simulate`": ["simulate"],
    }
    for label, arguments in commands.items():
        yield Row(label, format_duration(run_wanderlens(data_directory, *arguments).seconds))
