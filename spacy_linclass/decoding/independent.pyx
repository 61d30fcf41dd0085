# cython: language_level=3, cdivision=True
"""Each output is a yes-or-no question of its own: the sign and the sigmoid."""

from libc.math cimport expf, fabsf, log1pf

from spacy_linclass.decoding.structure cimport Shape, Structure


cdef class Independent(Structure):
    """A binary decision for each row and output."""

    cdef void best(self, Shape shape, const float* scores, float* answer) noexcept nogil:
        cdef Py_ssize_t k
        for k in range(shape.n_rows * shape.n_outputs):
            answer[k] = scores[k] > 0

    cdef double marginals(self, Shape shape, const float* scores, float* out) noexcept nogil:
        cdef Py_ssize_t k
        cdef double log_z = 0
        cdef float odds  # of the less likely side, so that exp cannot overflow
        for k in range(shape.n_rows * shape.n_outputs):
            odds = expf(-fabsf(scores[k]))
            out[k] = (1 if scores[k] > 0 else odds) / (1 + odds)
            log_z += max(scores[k], 0) + log1pf(odds)
        return log_z

    cdef void add_margin(
        self, Shape shape, float* scores, const float* gold, float margin
    ) noexcept nogil:
        cdef Py_ssize_t k
        for k in range(shape.n_rows * shape.n_outputs):
            scores[k] += margin * (1 - 2 * gold[k])
