# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""Single passes over columns of tokens, for which numpy would need several."""

from libc.stdint cimport int32_t, int64_t, uint8_t

from spacy_linclass.features.tokens.columns cimport ABSENT, AFTER_END, BEFORE_START
from spacy_linclass.linear.buffers cimport ids_of

import numpy as np


def take(table, ids):
    """table[ids]. The caller answers for the ids being in range."""
    return taken(table, ids, 1, np.empty(len(ids), np.int32))


def take_rows(table, ids):
    """table[ids].T"""
    width = table.shape[1]
    return taken(table, ids, width, np.empty((width, len(ids)), np.int32))


cdef taken(table, ids, Py_ssize_t width, result):
    cdef const int32_t* cells = ids_of(table)
    cdef const int32_t* rows = ids_of(ids)
    cdef int32_t* out = ids_of(result)
    cdef Py_ssize_t i, k, n = len(ids)
    with nogil:
        for k in range(width):
            for i in range(n):
                out[k * n + i] = cells[rows[i] * width + k]
    return result


def windows(const int64_t[::1] starts, const int32_t[::1] values, int reach):
    """For each token, the values from `reach` before it to `reach` after it; 0 past an edge."""
    result = np.empty((values.shape[0], 2 * reach + 1), dtype=np.int32)
    cdef int32_t[:, ::1] out = result
    cdef Py_ssize_t doc, token, at
    for doc in range(starts.shape[0] - 1):
        for token in range(starts[doc], starts[doc + 1]):
            for at in range(token - reach, token + reach + 1):
                out[token, at - token + reach] = (
                    values[at] if starts[doc] <= at < starts[doc + 1] else 0
                )
    return result


def framed(const int64_t[::1] starts, const uint8_t[::1] is_skipped, const int32_t[::1] values):
    """The values that are not skipped, with a place before and after each document.

    Return the new starts, and two columns: with ABSENT at those places, and with the edges' marks.
    """
    cdef Py_ssize_t doc, token, n = 0, n_docs = starts.shape[0] - 1
    size = values.shape[0] - np.count_nonzero(is_skipped) + 2 * n_docs
    result = np.zeros(n_docs + 1, dtype=np.int64), np.empty((2, size), dtype=np.int32)
    cdef int64_t[::1] new_starts = result[0]
    cdef int32_t[:, ::1] columns = result[1]
    for doc in range(n_docs):
        columns[0, n], columns[1, n] = ABSENT, BEFORE_START
        n += 1
        for token in range(starts[doc], starts[doc + 1]):
            columns[0, n] = columns[1, n] = values[token]
            n += not is_skipped[token]
        columns[0, n], columns[1, n] = ABSENT, AFTER_END
        new_starts[doc + 1] = n = n + 1
    return result
