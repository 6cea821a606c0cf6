"""Parallel execution in threads, in a process pool or on a Dask cluster."""

import atexit
import gc
import multiprocessing
import os
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    wait,
)
from contextlib import contextmanager
from typing import Any

lazy import distributed

from pipeline.core.errors import UserError

MAX_PENDING_JOBS_PER_WORKER = 2
"""Enough to keep a worker busy, and few enough to bound memory."""
SCHEDULER_TIMEOUT_SECONDS = 10


def run_jobs[Job, Result](
    function: Callable[[Job], Result], jobs: Iterable[Job], worker_count: int, scheduler: str | None
) -> Iterator[Result]:
    """Yield `function(job)` for each of `jobs` in order, consuming `jobs` lazily.

    The jobs run on the Dask cluster at the address `scheduler` if it is given, and otherwise in
    `worker_count` processes, of which the caller is one. `jobs` should start with the largest, and
    none may be None.
    """
    if scheduler:
        return _run_on_cluster(function, jobs, scheduler)
    if worker_count > 1:
        return _run_with_pool(function, iter(jobs), pool_size=worker_count - 1)
    return map(function, jobs)


def run_task_pair[A, B](
    first_task: Callable[[], A], second_task: Callable[[], B], *, is_concurrent: bool = True
) -> tuple[A, B]:
    """Run `first_task` in this thread and `second_task` in another, and return both results.

    This is faster only if a task releases the GIL. They run sequentially unless `is_concurrent`,
    and in a worker process, because the process pool already uses every core.
    """
    if not is_concurrent or multiprocessing.parent_process():
        return first_task(), second_task()
    with ThreadPoolExecutor(max_workers=1) as executor:
        second_future = executor.submit(second_task)
        return first_task(), second_future.result()


def prefetch_items[T](items: Iterator[T]) -> Iterator[T]:
    """Yield `items`, none of which may be None, while a thread computes the next one.

    The work overlaps where it releases the GIL, as Polars and SQLite do.
    """
    with ThreadPoolExecutor(max_workers=1) as executor:
        next_future = executor.submit(next, items, None)
        while (item := next_future.result()) is not None:
            next_future = executor.submit(next, items, None)
            yield item


def exit_with_parent() -> None:
    """Make this child process exit as soon as its parent does, even by SIGKILL."""

    def wait_and_exit() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait_and_exit, daemon=True).start()


def _run_on_cluster[Job, Result](
    function: Callable[[Job], Result], jobs: Iterable[Job], address: str
) -> Iterator[Result]:
    with _connect_to_cluster(address) as (executor, thread_count):
        pending = deque[Future[Result]]()
        for job in jobs:
            pending.append(executor.submit(function, job))
            if len(pending) >= MAX_PENDING_JOBS_PER_WORKER * thread_count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def _run_with_pool[Job, Result](
    function: Callable[[Job], Result], jobs: Iterator[Job], pool_size: int
) -> Iterator[Result]:
    """Run `jobs` in this thread, from the first on, while another passes later ones to a pool.

    The largest job then needs no pickling, and no time is lost while the pool starts.
    """
    pending = deque[Future[Result]]()
    with _open_process_pool(pool_size) as pool, ThreadPoolExecutor(max_workers=1) as submitter:

        def submit_until(stop_signal: Future[None]) -> None:
            while not stop_signal.done():
                queued: list[Future[Any]] = [future for future in pending if not future.done()]
                if len(queued) >= MAX_PENDING_JOBS_PER_WORKER * pool_size:
                    wait([stop_signal, *queued], return_when=FIRST_COMPLETED)
                elif (job := next(jobs, None)) is None:
                    pool.shutdown(wait=False)  # Idle workers would hold their memory.
                    return
                else:
                    pending.append(pool.submit(function, job))

        for job in jobs:
            index, local_future, stop_signal = len(pending), Future[Result](), Future[None]()
            submission = submitter.submit(submit_until, stop_signal)
            try:
                local_future.set_result(function(job))
            finally:
                stop_signal.set_result(None)
            submission.result()
            pending.insert(index, local_future)
            while pending and pending[0].done():
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


@contextmanager
def _open_process_pool(worker_count: int) -> Iterator[Executor]:
    context = multiprocessing.get_context("spawn")  # Polars' thread pool is not fork-safe.
    with ProcessPoolExecutor(
        worker_count, context, initializer=_initialize_worker, initargs=gc.get_threshold()
    ) as executor:
        try:
            yield executor
        except BrokenExecutor as error:
            raise UserError(
                "A worker process terminated, possibly out of memory; try `build --workers 1`."
            ) from error


def _initialize_worker(*gc_thresholds: int) -> None:
    # The pool already uses every core.
    os.environ.update(POLARS_MAX_THREADS="1", OPENBLAS_NUM_THREADS="1")
    gc.set_threshold(*gc_thresholds)
    atexit.register(gc.freeze)  # Skip the collection at exit.
    exit_with_parent()


@contextmanager
def _connect_to_cluster(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        client = distributed.Client(address, timeout=SCHEDULER_TIMEOUT_SECONDS)
    except ImportError:
        raise UserError(
            "--scheduler needs Dask; install Wanderlens with its `dask` extra."
        ) from None
    except OSError, ValueError:
        raise UserError(f"No Dask scheduler answers at {address}; check --scheduler.") from None
    with client, warnings.catch_warnings():
        # Workers have no access to the data directory, so each job carries its photos.
        warnings.filterwarnings("ignore", "Sending large graph")
        thread_count = sum(client.nthreads().values())
        if not thread_count:
            raise UserError(f"The Dask scheduler at {address} has no workers; start at least one.")
        yield client.get_executor(pure=False), thread_count
