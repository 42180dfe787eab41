"""Clocks and a memory gauge."""

import multiprocessing
import os
import platform
import re
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits


def cpu_seconds(work: Callable[[], Any], repeats: int = 3) -> float:
    """The least CPU time that ``work`` took, on one thread."""
    times = []
    with threadpool_limits(1):
        for _ in range(repeats):
            start = time.process_time()
            work()
            times.append(time.process_time() - start)
    return min(times)


def in_new_process(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """Run ``work`` in a fresh interpreter: its result, and the peak memory there in MB."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_with_peak, work, arguments).result()


def hardware() -> str:
    """The processor and the number of cores."""
    name = _proc_field("cpuinfo", "model name") or platform.processor()
    return f"{name} ({platform.machine()}), {os.cpu_count()} cores"


def _with_peak(work: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[Any, float]:
    result = work(*arguments)
    # getrusage would report the parent's peak too, which a child inherits.
    peak = _proc_field("self/status", "VmHWM")
    return result, int(peak.split()[0]) * 1024 / 1e6 if peak else float("nan")


def _proc_field(file: str, field: str) -> str | None:
    """A line of Linux's /proc; None on other systems."""
    path = Path("/proc", file)
    found = re.search(rf"^{field}\s*:\s*(.+)$", path.read_text(), re.M) if path.exists() else None
    return found[1] if found else None
