# cython: language_level=3, cdivision=True
"""Exactly one output is right for each row: argmax and softmax."""

from libc.math cimport expf, log

from spacy_linclass.decoding.structure cimport Shape, Structure


cdef inline Py_ssize_t argmax(const float* scores, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t k, winner = 0
    for k in range(1, n):
        if scores[k] > scores[winner]:
            winner = k
    return winner


cdef class Exclusive(Structure):
    """A choice of one output for each row."""

    cdef void best(self, Shape shape, const float* scores, float* answer) noexcept nogil:
        cdef Py_ssize_t row, k, n = shape.n_outputs
        for k in range(shape.n_rows * n):
            answer[k] = 0
        for row in range(shape.n_rows):
            answer[row * n + argmax(scores + row * n, n)] = 1

    cdef double marginals(self, Shape shape, const float* scores, float* out) noexcept nogil:
        cdef Py_ssize_t row, k, n = shape.n_outputs
        cdef double total, log_z = 0
        cdef float top
        for row in range(shape.n_rows):
            top = scores[argmax(scores, n)]
            total = 0
            for k in range(n):
                out[k] = expf(scores[k] - top)
                total += out[k]
            for k in range(n):
                out[k] /= total
            log_z += top + log(total)
            scores += n
            out += n
        return log_z

    cdef void add_margin(
        self, Shape shape, float* scores, const float* gold, float margin
    ) noexcept nogil:
        cdef Py_ssize_t k
        for k in range(shape.n_rows * shape.n_outputs):
            scores[k] += margin * (1 - gold[k])
