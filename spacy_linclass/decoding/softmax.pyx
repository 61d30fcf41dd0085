# cython: language_level=3, cdivision=True
"""share[k] = exp(b · score[k]) / Σ exp(b · score[j]), where b is the inverse temperature

On one text, numpy's seven calls for this would take longer than the scoring.
"""

from libc.math cimport INFINITY, exp

from spacy_linclass.linear.buffers cimport doubles_of

import numpy as np


def softmax(scores, double inverse_temperature=1):
    """For each row of a matrix."""
    result = np.array(scores, np.float64, order="C")
    cdef double* row = doubles_of(result)
    cdef Py_ssize_t k, n_rows, n
    cdef double top, total
    n_rows, n = result.shape
    with nogil:
        for _ in range(n_rows):
            top, total = -INFINITY, 0
            for k in range(n):
                top = max(top, row[k])
            for k in range(n):
                row[k] = exp(inverse_temperature * (row[k] - top))  # which cannot overflow
                total += row[k]
            for k in range(n):
                row[k] /= total
            row += n
    return result
