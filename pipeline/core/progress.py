"""The callback through which long operations report progress."""

from collections.abc import Callable

type ProgressCallback = Callable[[str, int, int | None], None]
"""Receives the label of the current step, the completed count, and the total count if known."""


def ignore_progress(label: str, completed: int, total: int | None) -> None:
    """Discard a progress update. This is the default `ProgressCallback`."""
