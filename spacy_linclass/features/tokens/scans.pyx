# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""Single passes over columns of tokens, for which numpy would need several."""

from libc.stdint cimport int32_t, int64_t, uint8_t

from spacy_linclass.features.tokens.columns cimport ABSENT, AFTER_END, BEFORE_START

import numpy as np


def take(const int32_t[::1] table, const int32_t[::1] ids):
    """table[ids]. The caller answers for the ids being in range."""
    result = np.empty(ids.shape[0], dtype=np.int32)
    cdef int32_t[::1] out = result
    cdef Py_ssize_t i
    for i in range(ids.shape[0]):
        out[i] = table[ids[i]]
    return result


def take_where(const uint8_t[::1] fires, const int32_t[::1] table, const int32_t[::1] ids):
    """table[ids] where it fires, and ABSENT elsewhere."""
    result = np.empty(ids.shape[0], dtype=np.int32)
    cdef int32_t[::1] out = result
    cdef Py_ssize_t i
    for i in range(ids.shape[0]):
        out[i] = ABSENT + (table[ids[i]] - ABSENT) * fires[i]
    return result


def nearest(
    const int64_t[::1] starts, const uint8_t[::1] is_marked, const int32_t[::1] values, int side
):
    """For each token, the value of the nearest marked token in its document: to its left if `side`
    is -1, to its right if it is 1, and to its left or itself if it is 0."""
    result = np.empty(values.shape[0], dtype=np.int32)
    cdef int32_t[::1] out = result
    cdef Py_ssize_t doc, i, token
    cdef int32_t before, value
    for doc in range(starts.shape[0] - 1):
        value = AFTER_END if side > 0 else BEFORE_START
        for i in range(starts[doc + 1] - starts[doc]):
            token = starts[doc + 1] - 1 - i if side > 0 else starts[doc] + i
            before = value
            value += (values[token] - value) * is_marked[token]
            out[token] = before if side else value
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


def first_occurrences(const int64_t[::1] starts, const int32_t[::1] values):
    """For each token, the position of the first token of its document with the same value."""
    result = np.empty(values.shape[0], dtype=np.int32)
    cdef int32_t[::1] firsts = result
    # A small hash table of positions. One before the document's start is free.
    longest = int(np.diff(starts).max(initial=1))
    cdef int32_t[::1] seen = np.full(4 << longest.bit_length(), -1, dtype=np.int32)
    cdef Py_ssize_t doc, token, at, mask = seen.shape[0] - 1
    for doc in range(starts.shape[0] - 1):
        for token in range(starts[doc], starts[doc + 1]):
            at = (values[token] * 0x9E3779B97F4A7C15ULL >> 32) & mask
            while seen[at] >= starts[doc] and values[seen[at]] != values[token]:
                at = (at + 1) & mask
            seen[at] = firsts[token] = seen[at] if seen[at] >= starts[doc] else token
    return result
