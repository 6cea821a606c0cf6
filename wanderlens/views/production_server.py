"""The production server: a supervisor process, and Granian workers that run the application.

The supervisor owns the listening socket, the rate limit counters and the rebuild worker, so a
build never holds the GIL of a process that serves visitors.
"""

import gc
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable
from functools import partial
from typing import override

from granian._granian import SocketHolder
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels
from granian.server import MPServer
lazy from flask import Flask

from pipeline.core.errors import UserError
from pipeline.core.parallel import exit_with_parent
from wanderlens.services.shared_services import SharedServices, create_proxy
from wanderlens.settings import Settings
from wanderlens.store.data_directory import DataDirectory
lazy from wanderlens.views.application import create_application

type ApplicationFactory = Callable[[Settings, SharedServices], Flask]

MAX_DEFAULT_WORKER_COUNT = 4
THREADS_PER_WORKER = 8
LISTEN_BACKLOG = 1024
QUEUE_TIMEOUT_MS = 10_000
"""How long a request waits for room in a worker's full queue before it gets status 503."""
SHUTDOWN_TIMEOUT_SECONDS = 3


class SharedSocketServer(MPServer):
    """A Granian server whose workers all accept connections from `listener`.

    On Linux, Granian's sockets use `SO_REUSEPORT`: a second server would silently share a busy
    port, each worker would resolve port 0 differently, and a crash would drop queued connections.
    """

    def __init__(self, listener: socket.socket, worker_count: int) -> None:
        address, port, *_ = listener.getsockname()
        super().__init__(
            "wanderlens",
            address,
            port,
            interface=Interfaces.WSGI,
            http=HTTPModes.http1,
            websockets=False,
            workers=worker_count,
            blocking_threads=THREADS_PER_WORKER,
            backpressure_timeout=QUEUE_TIMEOUT_MS,
            respawn_failed_workers=True,
            workers_kill_timeout=SHUTDOWN_TIMEOUT_SECONDS,
            log_level=LogLevels.error,
            log_dictconfig={"loggers": {}},  # Without its handlers, it logs to stderr.
        )
        self._listener = listener

    @override
    def _init_shared_socket(self) -> None:
        if sys.platform == "linux":
            self._sso = self._listener
            self._shd = SocketHolder(self._listener.fileno(), False, LISTEN_BACKLOG)  # type: ignore[assignment, call-arg]
        else:  # Granian binds one shared socket there, to the address that `listener` has tested.
            self._listener.close()
            super()._init_shared_socket()  # type: ignore[no-untyped-call]


def open_listener(host: str, port: int) -> socket.socket:
    """Listen on `port` of `host`, where `*` is every address. Raise `UserError` on failure."""
    try:
        if host == "*" and socket.has_dualstack_ipv6():
            return socket.create_server(
                ("", port), family=socket.AF_INET6, backlog=LISTEN_BACKLOG, dualstack_ipv6=True
            )
        hostname = None if host == "*" else host.strip("[]")
        # Of several addresses, as for "localhost", the minimum is the IPv4 one.
        family, *_, address = min(
            socket.getaddrinfo(hostname, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
        )
        return socket.create_server(address, family=family, backlog=LISTEN_BACKLOG)
    except (OSError, ValueError) as error:
        raise UserError(
            f"Cannot listen on {host}:{port} ({error}); choose another with --host or --port."
        ) from error


def run_server(
    settings: Settings,
    listener: socket.socket,
    on_ready: Callable[[], None],
    create_app: ApplicationFactory | None = None,
) -> None:
    """Serve on `listener` until SIGINT or SIGTERM, and call `on_ready` once all workers are up.

    Each worker calls `create_app`, which must be picklable; the default is `create_application`.
    """
    worker_count, ready_semaphore = _choose_worker_count(settings), threading.Semaphore(0)
    services = SharedServices.start(DataDirectory(settings.data))
    proxies = SharedServices(
        create_proxy(services.rate_limiter), create_proxy(services.rebuild_worker)
    )

    def wait_for_workers() -> None:
        for _ in range(worker_count):
            ready_semaphore.acquire()
        on_ready()

    threading.Thread(target=wait_for_workers, daemon=True).start()
    server = SharedSocketServer(listener, worker_count)
    if sys.platform != "win32":
        # Granian restarts its workers on SIGHUP, and so would outlive a closed terminal.
        server.on_startup(partial(signal.signal, signal.SIGHUP, signal.getsignal(signal.SIGHUP)))
    loader = partial(
        _load_application, create_app, settings, proxies, create_proxy(ready_semaphore)
    )
    server.serve(target_loader=loader, wrap_loader=False)


def _choose_worker_count(settings: Settings) -> int:
    if sys.platform == "win32":  # Granian cannot share a socket there.
        return 1
    return settings.server_workers or min(os.process_cpu_count() or 1, MAX_DEFAULT_WORKER_COUNT)


def _load_application(
    create_app: ApplicationFactory | None,
    settings: Settings,
    services: SharedServices,
    ready_semaphore: threading.Semaphore,
) -> Flask:
    """Initialize a worker process, and return its application."""
    exit_with_parent()
    # Until Granian installs its handler, leave Ctrl+C to the supervisor, which sends SIGTERM.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    app = (create_app or create_application)(settings, services)
    gc.freeze()  # Full collections would otherwise traverse every imported module.
    ready_semaphore.release()
    return app
