# One step along a chain: a row times the matrix of moves. The matrix has a row for each previous
# tag, padded to a multiple of LANES, so that the compiler can use vectors.

cimport cython
from libc.math cimport INFINITY

from spacy_linclass.decoding.structure cimport Shape

cdef enum:
    LANES = 4
    WIDEST = 20

cdef enum Arithmetic:
    SUM_OF_PRODUCTS  # out[k] = sum over i of row[i] · matrix[i, k]
    BEST_SUM  # out[k] = max over i of row[i] + matrix[i, k]


cdef inline void step_columns(
    const int width,
    const Arithmetic arithmetic,
    const cython.floating* row,
    const cython.floating* matrix,
    Shape shape,
    cython.floating* out,
) noexcept nogil:
    cdef cython.floating results[WIDEST]
    cdef cython.floating total
    cdef Py_ssize_t i, k
    for k in range(width):
        results[k] = -INFINITY if arithmetic == BEST_SUM else 0
    for i in range(shape.n_rows):
        for k in range(width):
            if arithmetic == BEST_SUM:
                total = row[i] + matrix[i * shape.n_outputs + k]
                results[k] = results[k] if results[k] > total else total
            else:
                results[k] += row[i] * matrix[i * shape.n_outputs + k]
    for k in range(width):
        out[k] = results[k]


cdef inline void step(
    const Arithmetic arithmetic,
    const cython.floating* row,
    const cython.floating* matrix,
    Shape shape,
    cython.floating* out,
) noexcept nogil:
    cdef Py_ssize_t k = 0
    while k + WIDEST <= shape.n_outputs:
        step_columns(WIDEST, arithmetic, row, matrix + k, shape, out + k)
        k += WIDEST
    while k < shape.n_outputs:
        step_columns(LANES, arithmetic, row, matrix + k, shape, out + k)
        k += LANES
