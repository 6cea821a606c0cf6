"""The application's rebuild worker."""

from typing import cast

from flask import current_app

from wanderlens.services.rebuild_worker import RebuildWorker


def get_rebuild_worker() -> RebuildWorker:
    """Return the rebuild worker of the current application."""
    return cast(RebuildWorker, current_app.extensions["rebuild_worker"])
