# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""Making a document's row: counting occurrences, and joining blocks of features."""

from libc.stdint cimport int32_t, int64_t

from spacy_linclass.linear.products cimport RowReader

import numpy as np

from spacy_linclass.linear.arrays import starts_of
from spacy_linclass.linear.rows import Rows


def count_features(rows):
    """Merge the repeats of a feature within each row. Its value becomes its count."""
    cdef const int64_t[::1] starts = rows.starts
    cdef const int32_t[::1] features = rows.features
    result = Rows(
        np.zeros_like(rows.starts),
        np.empty_like(rows.features),
        np.empty(features.shape[0], dtype=np.float32),
    )
    cdef int64_t[::1] new_starts = result.starts
    cdef int32_t[::1] distinct = result.features
    cdef float[::1] counts = result.values

    # A small hash table from a feature to its place in the result. An entry that points before the
    # start of the present row is free, so the table is never cleared.
    longest = int(np.diff(rows.starts).max(initial=1))
    cdef int64_t[::1] places = np.full(4 << longest.bit_length(), -1, dtype=np.int64)
    cdef Py_ssize_t row, i, at, n = 0, mask = places.shape[0] - 1
    with nogil:
        for row in range(starts.shape[0] - 1):
            for i in range(starts[row], starts[row + 1]):
                at = (features[i] * 0x9E3779B97F4A7C15ULL >> 32) & mask
                while places[at] >= new_starts[row] and distinct[places[at]] != features[i]:
                    at = (at + 1) & mask
                if places[at] >= new_starts[row]:
                    counts[places[at]] += 1
                else:
                    places[at], distinct[n], counts[n] = n, features[i], 1
                    n += 1
            new_starts[row + 1] = n
    return Rows(result.starts, result.features[:n], result.values[:n])


def chain_rows(rows, const int32_t[::1] picks, const int64_t[::1] starts):
    """Row i of the result holds the rows `picks[starts[i]:starts[i + 1]]`, end to end."""
    ends = starts_of(np.diff(rows.starts).take(picks))
    result = Rows(ends.take(starts), np.empty(ends[len(ends) - 1], dtype=np.int32))
    cdef RowReader source = RowReader(rows)
    cdef int32_t[::1] features = result.features
    cdef Py_ssize_t pick, i, n = 0
    with nogil:
        for pick in range(picks.shape[0]):
            for i in range(source.starts[picks[pick]], source.starts[picks[pick] + 1]):
                features[n] = source.features[i]
                n += 1
    return result


def side_by_side(blocks):
    """Join the blocks row by row, behind the bias: feature 0, with the value 1."""
    lengths = 1 + sum(np.diff(block.starts) for block in blocks)
    total = lengths.sum()
    result = Rows(starts_of(lengths), np.zeros(total, np.int32), np.ones(total, np.float32))
    cdef int32_t[::1] features = result.features
    cdef float[::1] values = result.values
    cdef int64_t[::1] ends = result.starts[: len(lengths)] + 1
    cdef RowReader block
    cdef Py_ssize_t row, i, shift
    for block in map(RowReader, blocks):
        with nogil:
            for row in range(ends.shape[0]):
                shift = ends[row] - block.starts[row]
                for i in range(block.starts[row], block.starts[row + 1]):
                    features[i + shift] = block.features[i]
                    values[i + shift] = block.values[i] if block.has_values else 1
                ends[row] = block.starts[row + 1] + shift
    return result
