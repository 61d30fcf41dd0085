"""The array types that the kernels exchange, and room for arrays that grow."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ids = NDArray[np.int32]
Positions = NDArray[np.int64]
Hashes = NDArray[np.uint64]
Flags = NDArray[np.bool_]
Scores = TypeVar("Scores", Floats, Doubles)

CACHE_LINE = 64


def with_room(array: NDArray[Any], *shape: int, fill: int = 0) -> NDArray[Any]:
    """Return `array` if it holds `shape`, or else a copy padded with `fill`.

    The first axis at least doubles, so that growing row by row takes linear time.
    """
    if len(array) >= shape[0] and array.shape[1:] == shape[1:]:
        return array
    n_rows = len(array) if len(array) >= shape[0] else max(shape[0], 2 * len(array))
    larger = np.zeros((n_rows, *shape[1:]), dtype=array.dtype)
    if fill:
        larger.fill(fill)
    larger[tuple(map(slice, array.shape))] = array
    return larger


def aligned_zeros(n_rows: int, n_columns: int) -> Floats:
    """A matrix that starts on a cache line, which numpy does not promise."""
    size = int(n_rows) * n_columns
    memory = np.zeros(size + CACHE_LINE // 4, dtype=np.float32)
    return memory[-memory.ctypes.data % CACHE_LINE // 4 :][:size].reshape(n_rows, n_columns)


def starts_of(lengths: Sequence[int] | NDArray[Any]) -> Positions:
    """Where each of several runs starts when they are laid end to end, and where the last ends."""
    starts = np.zeros(len(lengths) + 1, dtype=np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def one_hot(columns: Sequence[int] | NDArray[Any], n_columns: int) -> Floats:
    matrix = np.zeros((len(columns), n_columns), dtype=np.float32)
    matrix[np.arange(len(columns)), columns] = 1
    return matrix
