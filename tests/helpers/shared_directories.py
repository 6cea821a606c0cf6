"""Directories that are built once per test run and shared by its xdist workers."""

import os
import shutil
from contextlib import suppress


def copy_shared_directory(tmp_path_factory, name, build_directory):
    """Return this worker's copy of the directory `name`, which `build_directory(path)` fills.

    No lock is needed: the first worker to finish publishes its result with an atomic rename.
    """
    worker_root = tmp_path_factory.getbasetemp()
    run_root = worker_root.parent if "PYTEST_XDIST_WORKER" in os.environ else worker_root
    shared_directory = run_root / f"shared-{name}"
    if not shared_directory.exists():
        staging_directory = tmp_path_factory.mktemp(f"staging-{name}")
        build_directory(staging_directory)
        with suppress(OSError):  # Another worker finished first.
            staging_directory.rename(shared_directory)
    return shutil.copytree(shared_directory, tmp_path_factory.mktemp(name), dirs_exist_ok=True)
