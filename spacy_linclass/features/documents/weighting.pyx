# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
# cython: cdivision=True
"""From counts to the values that a learner sees."""

from libc.math cimport logf, sqrt
from libc.stdint cimport int32_t, int64_t

import numpy as np

from spacy_linclass.linear.rows import Rows


def tfidf(counts, const float[::1] idf):
    """(1 + log count) · idf, with each row then scaled to length 1.

    A feature that arrived after `idf` was taken gets its last entry.
    """
    cdef const int64_t[::1] starts = counts.starts
    cdef const int32_t[::1] features = counts.features
    result = Rows(counts.starts, counts.features, counts.values.copy())
    cdef float[::1] values = result.values
    cdef Py_ssize_t row, i, last = idf.shape[0] - 1
    cdef double squared_length
    cdef float scale
    with nogil:
        for row in range(starts.shape[0] - 1):
            squared_length = 0
            for i in range(starts[row], starts[row + 1]):
                if values[i] > 1:
                    values[i] = 1 + logf(values[i])
                values[i] *= idf[min(features[i], last)]
                squared_length += values[i] * values[i]
            scale = 1 / sqrt(squared_length)
            for i in range(starts[row], starts[row + 1]):
                values[i] *= scale
    return result


WEIGHTINGS = {
    "counts": lambda counts, idf: counts,
    "binary": lambda counts, idf: Rows(counts.starts, counts.features, np.ones_like(counts.values)),
    "tfidf": tfidf,
}
