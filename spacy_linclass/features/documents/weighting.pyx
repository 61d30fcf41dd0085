# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
# cython: cdivision=True
"""From counts to the values that a learner sees. Each function overwrites the counts of one row,
and returns the squared length by whose root it has divided them, or else 0."""

from libc.math cimport logf, sqrt
from libc.stdint cimport int32_t, int64_t

from spacy_linclass.linear.rows import Rows

WEIGHTINGS = ("counts", "binary", "tfidf")

cdef float SUBLINEAR[64]
for count in range(1, 64):
    SUBLINEAR[count] = 1 + logf(count)


cdef double tfidf(
    const int32_t* features, float* values, Py_ssize_t n, const float* idf, Py_ssize_t n_idf
) noexcept nogil:
    """(1 + log count) · idf, with the row then scaled to length 1.

    A feature that arrived after `idf` was taken gets its last entry.
    """
    cdef double squared_length = 0
    cdef Py_ssize_t i
    for i in range(n):
        values[i] = SUBLINEAR[<int>values[i]] if values[i] < 64 else 1 + logf(values[i])
        values[i] *= idf[min(features[i], n_idf - 1)]
        squared_length += values[i] * values[i]
    cdef float scale = 1 / sqrt(squared_length)
    for i in range(n):
        values[i] *= scale
    return squared_length


cdef double binary(
    const int32_t* features, float* values, Py_ssize_t n, const float* idf, Py_ssize_t n_idf
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        values[i] = 1
    return 0


cdef double counts(
    const int32_t* features, float* values, Py_ssize_t n, const float* idf, Py_ssize_t n_idf
) noexcept nogil:
    return 0


cdef Weigh weighting_named(str name) except NULL:
    cdef Weigh[3] functions = [counts, binary, tfidf]
    return functions[<Py_ssize_t>WEIGHTINGS.index(name)]


def weighted(counted, str weighting, const float[::1] idf):
    cdef Weigh weigh = weighting_named(weighting)
    cdef const int64_t[::1] starts = counted.starts
    cdef const int32_t[::1] features = counted.features
    result = Rows(counted.starts, counted.features, counted.values.copy())
    cdef float[::1] values = result.values
    cdef Py_ssize_t row, start, n
    with nogil:
        for row in range(starts.shape[0] - 1):
            start, n = starts[row], starts[row + 1] - starts[row]
            if n:
                weigh(&features[start], &values[start], n, &idf[0], idf.shape[0])
    return result
