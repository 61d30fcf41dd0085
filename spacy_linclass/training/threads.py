"""Training several models at once. Each has its own seed and weights, so that the number of
threads changes no result. The kernels release the GIL."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event
from typing import TypeVar

T = TypeVar("T")

Callback = Callable[[], object]
"""Called after each epoch."""

Run = Callable[[Callback], T]


def no_callback() -> None:
    pass


def results_of(
    runs: Sequence[Run[T]], threads: int, callback: Callback = no_callback
) -> Iterator[T]:
    """In the order of the runs."""
    if threads == 1:
        yield from (run(callback) for run in runs)
    else:
        with _started(runs, threads, callback) as results:
            yield from results


@contextmanager
def meanwhile(run: Run[object], threads: int, callback: Callback) -> Iterator[int]:
    """Do a run beside the block, or with one thread before it. The block gets the other threads."""
    if threads == 1:
        run(callback)
        yield 1
    else:
        with _started([run], 1, callback) as results:
            yield threads - 1
            next(results)


@contextmanager
def _started(runs: Sequence[Run[T]], threads: int, callback: Callback) -> Iterator[Iterator[T]]:
    """After an error or Ctrl-C, the runs that are under way stop with their epoch."""
    is_over = Event()

    def unless_over() -> None:
        if is_over.is_set():
            raise CancelledError
        callback()

    with ThreadPoolExecutor(threads) as pool:
        try:
            yield pool.map(lambda run: run(unless_over), runs)
        finally:
            is_over.set()
