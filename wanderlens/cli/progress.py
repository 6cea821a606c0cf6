"""Progress on standard error: a bar in a terminal, or else one line per stage."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click
lazy from rich import progress as rich_progress
lazy from rich.console import Console

from pipeline.core.progress import ProgressCallback


@contextmanager
def show_progress() -> Iterator[ProgressCallback]:
    """Yield a callback that displays progress until the block exits."""
    with _show_progress_bar() if sys.stderr.isatty() else _log_stages() as progress:
        yield progress


@contextmanager
def _log_stages() -> Iterator[ProgressCallback]:
    logged_labels = set()

    def log_stage(label: str, completed: int, total: int | None) -> None:
        if label not in logged_labels:
            logged_labels.add(label)
            click.echo(f"{label}...", err=True)

    yield log_stage


@contextmanager
def _show_progress_bar() -> Iterator[ProgressCallback]:
    display = rich_progress.Progress(
        rich_progress.TextColumn("{task.description}", markup=False),
        rich_progress.BarColumn(),
        rich_progress.MofNCompleteColumn(),
        rich_progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
    )
    task_ids: dict[str, rich_progress.TaskID] = {}

    def update_bar(label: str, completed: int, total: int | None) -> None:
        if label not in task_ids:
            for finished_task_id in task_ids.values():
                display.remove_task(finished_task_id)
            task_ids.clear()
            task_ids[label] = display.add_task(label, total=total)
        display.update(task_ids[label], completed=completed, total=total)

    with display:
        yield update_bar
