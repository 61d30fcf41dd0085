"""Training several models at once. Each has its own seed and weights, so that the number of
threads changes no result. The kernels release the GIL."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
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
    """In the order of the runs. After an error or Ctrl-C, the others stop with their epoch."""
    if threads == 1:
        yield from (run(callback) for run in runs)
        return
    is_over = Event()

    def unless_over() -> None:
        if is_over.is_set():
            raise CancelledError
        callback()

    with ThreadPoolExecutor(threads) as pool:
        try:
            yield from pool.map(lambda run: run(unless_over), runs)
        finally:
            is_over.set()
