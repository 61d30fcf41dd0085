"""Cutting a stream of documents into batches."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

T = TypeVar("T")

DOCS_PER_BATCH = 1000
TOKENS_PER_BATCH = 10_000
"""Features are made for about this many tokens at once, so that they stay in the CPU's cache."""


def batches(
    items: Iterable[T],
    max_docs: int = DOCS_PER_BATCH,
    max_tokens: int = TOKENS_PER_BATCH,
    length: Callable[[Any], int] = len,
) -> Iterator[list[T]]:
    batch: list[T] = []
    n_tokens = 0
    for item in items:
        batch.append(item)
        n_tokens += length(item)
        if n_tokens >= max_tokens or len(batch) >= max_docs:
            yield batch
            batch, n_tokens = [], 0
    if batch:
        yield batch
