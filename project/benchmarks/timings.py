"""Timing us and a peer on the same work."""

import gc
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

T = TypeVar("T")

REPEATS = 3
"""Known text can be timed again, and the best time counts. New text is new only once."""


class Timings:
    """CPU seconds and amounts of work, summed over the folds."""

    def __init__(self) -> None:
        self._seconds: dict[tuple[str, str], dict[str, float]] = defaultdict(
            lambda: defaultdict(float)
        )

    def add(self, work: str, peer: str, ours: float, theirs: float, amount: int = 0) -> None:
        totals = self._seconds[work, peer]
        for name, value in {"ours": ours, "theirs": theirs, "amount": amount, "runs": 1}.items():
            totals[name] += value

    def add_new_and_known(
        self, work: str, peer: str, ours: Callable[[], float], theirs: Callable[[], float], n: int
    ) -> None:
        self.add(f"{work}, new text", peer, ours(), theirs(), n)
        again = [(ours(), theirs()) for _ in range(REPEATS)]
        self.add(f"{work}, known text", peer, min(a for a, _ in again), min(b for _, b in again), n)

    def rows(self) -> list[dict[str, Any]]:
        def shown(totals: dict[str, float], side: str) -> str:
            if totals["amount"]:
                return f"{totals['amount'] / totals[side]:,.0f}/s"
            return f"{totals[side] / totals['runs']:.2f} s"

        return [
            {"work": work, "against": peer, "ours": shown(t, "ours"), "theirs": shown(t, "theirs")}
            | {"ratio": round(t["theirs"] / t["ours"], 1)}
            for (work, peer), t in self._seconds.items()
        ]


def timed(job: Callable[[], T]) -> tuple[T, float]:
    gc.collect()
    start = time.process_time()
    result = job()
    return result, time.process_time() - start


def seconds_for(prepare: Callable[[], Iterable[object]]) -> float:
    """The time to run a lazy stream to its end. Preparing its input does not count."""
    gc.collect()  # first, since it would push that input out of the processor's caches
    stream, start = prepare(), time.process_time()
    deque(stream, maxlen=0)
    return time.process_time() - start
