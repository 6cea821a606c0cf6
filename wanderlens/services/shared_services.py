"""The stateful objects of which a site has one instance, however many processes serve it."""

import threading
from dataclasses import dataclass
from multiprocessing.managers import BaseManager
from typing import Any, Self

from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from wanderlens.services.rebuild_worker import (
    RebuildWorker,
    has_pending_edits,
    publish_pending_edits,
)
from wanderlens.store.data_directory import DataDirectory


@dataclass(frozen=True)
class SharedServices:
    """The objects themselves or, in a worker process, proxies that expose only their methods."""

    rate_limiter: FixedWindowRateLimiter
    rebuild_worker: RebuildWorker

    @classmethod
    def start(cls, data_directory: DataDirectory) -> Self:
        """Create the services in this process, and publish edits that the last server left."""
        worker = RebuildWorker(
            lambda: publish_pending_edits(data_directory.get_active_collection())
        )
        if has_pending_edits(data_directory.get_active_collection()):
            worker.request_rebuild()
        return cls(FixedWindowRateLimiter(MemoryStorage()), worker)


def create_proxy[T](target: T) -> T:
    """Return a proxy by which child processes can call the public methods of `target`.

    The calls run in threads of this process. They pass through a private Unix socket or named
    pipe, authenticated by a key that only its children inherit.
    """

    class Manager(BaseManager):
        pass

    Manager.register("get_target", lambda: target)
    server = Manager().get_server()
    threading.Thread(target=server.serve_forever, name="proxy-server", daemon=True).start()
    client: Any = Manager(server.address)
    client.connect()
    proxy: T = client.get_target()
    return proxy
