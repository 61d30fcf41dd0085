"""Holding this process to one core or two, where the system allows that."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from benchmarks.timings import REPEATS, Timings

CORES = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []


@contextmanager
def on_cores(n: int) -> Iterator[None]:
    """The threads and the processes that it starts are held there too."""
    if not CORES:
        yield
        return
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, CORES[:n])
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def time_two_cores(work: str, job: Callable[[], object], timings: Timings) -> None:
    def seconds(n: int) -> float:
        with on_cores(n):
            start = time.perf_counter()
            job()
            return time.perf_counter() - start

    if CORES[1:]:
        two, one = zip(*((seconds(2), seconds(1)) for _ in range(REPEATS)), strict=True)
        timings.add(f"{work} on two cores", "one core, by the wall clock", min(two), min(one))
