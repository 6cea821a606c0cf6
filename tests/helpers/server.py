"""Run the production server in a subprocess."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager


def wait_until(condition, timeout_seconds=120):
    deadline = time.monotonic() + timeout_seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def start_server(arguments, cwd, **environment):
    """Run Python with `arguments` in `cwd`, and yield the URL that it serves on a free port."""
    with subprocess.Popen(
        [sys.executable, *arguments],
        cwd=cwd,
        env=os.environ | {"WANDERLENS_PORT": "0"} | environment,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            matches = (re.search(r"(http\S+)/", line) for line in process.stdout)
            yield next(filter(None, matches))[1]
        finally:
            process.terminate()
