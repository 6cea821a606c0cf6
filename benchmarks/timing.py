"""Timers, and the rows of the result tables."""

import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from typing import Any, NamedTuple

import psutil

ROOT = Path(__file__).parents[1]
REPEAT_COUNT = 5


class Row(NamedTuple):
    label: str
    our_seconds: str
    baseline: str = ""
    result: str = ""
    target: str = ""


@dataclass(frozen=True)
class ResourceUsage:
    seconds: float
    gigabytes: float
    """Peak resident memory of the process and its children."""

    def __add__(self, other: ResourceUsage) -> ResourceUsage:
        return ResourceUsage(self.seconds + other.seconds, max(self.gigabytes, other.gigabytes))


def format_duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def report_speedup(
    label: str, our_seconds: float, baseline: str, baseline_seconds: float, target: float
) -> Row:
    result = f"{baseline_seconds / our_seconds:.1f}× faster"
    target_text = format_target(f"{target}×", baseline_seconds / our_seconds >= target)
    return Row(
        label,
        format_duration(our_seconds),
        f"{baseline}: {format_duration(baseline_seconds)}",
        result,
        target_text,
    )


def report_slowdown(
    label: str, our_seconds: float, baseline: str, baseline_seconds: float, target: float
) -> Row:
    result = f"{our_seconds / baseline_seconds:.2f}× the time"
    target_text = format_target(f"{target}×", our_seconds / baseline_seconds <= target)
    return Row(
        label,
        format_duration(our_seconds),
        f"{baseline}: {format_duration(baseline_seconds)}",
        result,
        target_text,
    )


def format_target(target: str, is_met: bool) -> str:
    return target if is_met else f"{target}, **missed**"


def time_best_run(function: Callable[[], object], repeat_count: int = REPEAT_COUNT) -> float:
    """Return the shortest wall-clock time of `function`, so that a baseline may use every core."""
    times = []
    for _ in range(repeat_count):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def run_wanderlens(data_directory: Path, *arguments: object, **options: Any) -> ResourceUsage:
    return run_python(ROOT / "app.py", "--data", data_directory, *arguments, **options)


def run_python(
    *arguments: object, interpreter: Path | str = sys.executable, **options: Any
) -> ResourceUsage:
    """Run `interpreter` with `arguments`, and return its wall-clock time and peak memory."""
    command, peak = [*map(str, (interpreter, *arguments))], 0
    start = time.perf_counter()
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, **streams, **options) as process:

        def track_peak_memory() -> None:
            nonlocal peak
            with suppress(psutil.Error):
                parent = psutil.Process(process.pid)
                while process.returncode is None:
                    processes = [parent, *parent.children()]  # Slow, so only twice a second.
                    for _ in range(10):
                        with suppress(psutil.Error):
                            peak = max(peak, sum(item.memory_info().rss for item in processes))
                        time.sleep(0.05)

        Thread(target=track_peak_memory, daemon=True).start()
        _, stderr = process.communicate()
    if process.returncode:
        raise RuntimeError(stderr.decode())
    return ResourceUsage(time.perf_counter() - start, peak / 1e9)
