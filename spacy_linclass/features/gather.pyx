# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""The kernel of `known_features`."""

from libc.stdint cimport int32_t, int64_t

from spacy_linclass.features.columns cimport value_at

import numpy as np

from spacy_linclass.linear.rows import Rows


def gather_rows(
    const int32_t[:, ::1] columns,
    const int64_t[::1] starts,
    const int32_t[:, ::1] reads,
    const int32_t[:, ::1] feature_of,
    const int32_t[:, ::1] others,
):
    """For each token, its `others`, and `feature_of[value, template]` for the value at each of the
    `reads`: a column, an offset and a template. Features with the id -1 are left out."""
    cdef Py_ssize_t n_tokens = columns.shape[1], n_reads = reads.shape[0]
    result = Rows(
        np.zeros(n_tokens + 1, dtype=np.int64),
        np.empty(n_tokens * (n_reads + others.shape[1]), dtype=np.int32),
    )
    cdef int64_t[::1] row_starts = result.starts
    cdef int32_t[::1] features = result.features
    cdef int32_t[::1] found = np.empty(n_reads + others.shape[1], dtype=np.int32)
    cdef Py_ssize_t doc, start, stop, token, i, n = 0
    cdef int32_t value
    with nogil:
        for doc in range(starts.shape[0] - 1):
            start, stop = starts[doc], starts[doc + 1]
            for token in range(start, stop):
                # All the look-ups first, so that none waits for the one before it.
                for i in range(n_reads):
                    value = value_at(&columns[reads[i, 0], 0], token + reads[i, 1], start, stop)
                    found[i] = feature_of[value, reads[i, 2]]
                for i in range(others.shape[1]):
                    found[n_reads + i] = others[token, i]
                for i in range(found.shape[0]):
                    features[n] = found[i]
                    n += found[i] >= 0
                row_starts[token + 1] = n
    return Rows(result.starts, result.features[:n])
