"""`nlp.memory_zone()` for threads.

A spaCy vocab has one zone. If several threads open it, the first to leave frees the words of all,
and the others read freed memory. So they share it here: the first opens it, and the last closes it.
A component's own `memory_zone` cannot do that, since spaCy has opened the vocab's by then.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from threading import Condition
from typing import Any

from spacy.language import Language
from spacy.vocab import Vocab

MOST_NEW_WORDS = 50_000
"""Busy threads are never all outside at once. So after these, none enters until it closes."""
LONGEST_WAIT = 1.0
"""Seconds. The thread that keeps a zone open may itself be waiting for the one that would enter."""


@dataclass
class Zone:
    """An open memory zone."""

    memory: Any
    closing: ExitStack
    full_at: int
    """A length of the vocab."""
    n_users: int = 0


_zones: dict[Vocab, Zone] = {}
_closed = Condition()


def share_memory_zones(nlp: Language) -> None:
    nlp.memory_zone = partial(_shared_zone, nlp)  # type: ignore[method-assign]


@contextmanager
def _shared_zone(nlp: Language, mem: Any = None) -> Iterator[Any]:
    with _closed:
        _wait_if_full(nlp.vocab)
        zone = _zones[nlp.vocab] = _zones.get(nlp.vocab) or _opened(nlp, mem)
        zone.n_users += 1
    try:
        yield zone.memory
    finally:
        with _closed:
            zone.n_users -= 1
            if not zone.n_users:
                _closed.notify_all()
                _zones.pop(nlp.vocab).closing.close()


def _wait_if_full(vocab: Vocab) -> None:
    zone = _zones.get(vocab)
    if zone and len(vocab) > zone.full_at:
        _closed.wait_for(lambda: _zones.get(vocab) is not zone, LONGEST_WAIT)
        zone.full_at = len(vocab) + MOST_NEW_WORDS


def _opened(nlp: Language, mem: Any) -> Zone:
    for _, pipe in nlp.components:
        if hasattr(pipe, "_before_memory_zone"):
            pipe._before_memory_zone(nlp.vocab)
    closing = ExitStack()
    memory = closing.enter_context(type(nlp).memory_zone(nlp, mem))
    return Zone(memory, closing, len(nlp.vocab) + MOST_NEW_WORDS)
