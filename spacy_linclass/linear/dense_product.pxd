cimport cython
from libc.stdint cimport int32_t

cdef enum:
    LINE = 16  # floats in a cache line
    WIDEST = 40  # outputs from which the weights of a row no longer fit in the cache
    AHEAD = 8  # how many features ahead memory is asked for


cdef struct Row:
    const int32_t* features
    const float* values  # NULL if every value is 1
    Py_ssize_t n


cdef void multiply_row(
    Row row, const float* weights, Py_ssize_t n_outputs, cython.floating* out
) noexcept nogil
