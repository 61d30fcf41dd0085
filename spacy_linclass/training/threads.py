"""Work on several cores. The kernels release the GIL, and each model has its own seed and weights,
so that the number of threads changes no result."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

MOST_THREADS = 8
"""Unless more are asked for. Beyond that, threads mostly wait for the GIL."""

_ENDS = ContextVar[tuple[Event, ...]]("ends", default=())
"""Of the pool that this thread works in, and of the pools round that."""


def n_threads(asked: int | None) -> int:
    """None stands for the cores that the process may use."""
    has_affinity = hasattr(os, "sched_getaffinity")
    cores = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    return asked or min(cores, MOST_THREADS)


def in_threads(
    function: Callable[[T], R],
    items: Iterable[T],
    threads: int | None,
    would_wait: Callable[[], bool] = lambda: False,
) -> Iterator[R]:
    """Like `map`, and only a few items ahead. All results come before an item that it `would_wait`
    for, and before an error in getting one."""
    threads = 1 if isinstance(items, Sized) and len(items) < 2 else n_threads(threads)
    if threads == 1:
        yield from map(function, items)
        return
    pending, unread = deque[Future[R]](), iter(items)
    with _pool(threads) as pool:
        while True:
            try:
                pending.append(pool.submit(function, next(unread)))
            except Exception as error:
                while pending:
                    yield pending.popleft().result()
                if isinstance(error, StopIteration):
                    return
                raise
            while pending and (len(pending) > 2 * threads or would_wait()):
                yield pending.popleft().result()


@contextmanager
def meanwhile(run: Callable[[], object], threads: int | None) -> Iterator[int]:
    """Do a run beside the block, or with one thread before it. The block gets the other threads."""
    if (threads := n_threads(threads)) == 1:
        run()
        yield 1
    else:
        with _pool(1) as pool:
            future = pool.submit(run)
            yield threads - 1
            future.result()


def stop_if_abandoned() -> None:
    """Long work calls this, so that it ends soon after Ctrl-C, or an error in another thread."""
    if any(end.is_set() for end in _ENDS.get()):
        raise CancelledError


@contextmanager
def _pool(threads: int) -> Iterator[ThreadPoolExecutor]:
    ends = (*_ENDS.get(), Event())
    pool = ThreadPoolExecutor(threads, initializer=_ENDS.set, initargs=(ends,))
    try:
        yield pool
    finally:
        ends[-1].set()
        pool.shutdown(cancel_futures=True)
