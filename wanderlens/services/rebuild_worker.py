"""Background builds that publish curators' edits."""

import logging
import threading
from collections.abc import Callable

from pipeline.core.errors import UserError
from wanderlens.store import edits
from wanderlens.store.data_directory import Collection
lazy from wanderlens.services.build import build_collection

logger = logging.getLogger(__name__)


class RebuildWorker:
    """Runs one build at a time in a thread, and coalesces the requests that arrive meanwhile."""

    def __init__(self, run_build: Callable[[], None]) -> None:
        self._failure: str | None = None
        self._run_build = run_build
        self._lock = threading.Lock()
        self._is_requested = False
        self._idle_event = threading.Event()
        self._idle_event.set()

    def request_rebuild(self) -> None:
        """Schedule a build that starts after this call, and return immediately."""
        with self._lock:
            self._is_requested, self._failure = True, None
            if self._idle_event.is_set():
                self._idle_event.clear()
                # A daemon thread is safe, because an interrupted build is rolled back.
                threading.Thread(target=self._process_requests, name="rebuild", daemon=True).start()

    def get_failure(self) -> str | None:
        """Return the error message of the last build, unless another was requested since."""
        return self._failure

    def wait_until_idle(self, timeout_seconds: float) -> bool:
        """Block for up to `timeout_seconds`, and return whether all requested builds have ended."""
        return self._idle_event.wait(timeout_seconds)

    def _process_requests(self) -> None:
        failure = None
        while True:
            with self._lock:
                if not self._is_requested:
                    self._failure = failure
                    self._idle_event.set()
                    return
                self._is_requested = False
            failure = self._attempt_build()

    def _attempt_build(self) -> str | None:
        """Run one build, and return an error message if it fails."""
        try:
            self._run_build()
        except UserError as error:
            return str(error)
        except BaseException:  # A Polars panic does not derive from Exception.
            logger.exception("The rebuild failed")
            return "See the server log for details."
        return None


def has_pending_edits(collection: Collection) -> bool:
    """Return whether any edit of `collection` awaits a build."""
    with collection.people.open_read_transaction() as db:
        return bool(edits.list_pending_revisions(db))


def publish_pending_edits(collection: Collection) -> None:
    """Build `collection` if edits are pending, then mark the edits before it as applied."""
    with collection.people.open_read_transaction() as db:
        pending_revisions = edits.list_pending_revisions(db)
    if pending_revisions:
        build_collection(collection)
        with collection.people.open_write_transaction() as db:
            edits.mark_edits_applied(db, max(pending_revisions))
