cimport cython
from libc.stdint cimport int32_t, int64_t


cdef struct Factors:
    # A matrix, or with a column step of 0 one number for each row. NULL cells stand for all ones.
    const float* cells
    Py_ssize_t row_step
    Py_ssize_t column_step


@cython.final
cdef class RowReader:
    cdef const int64_t[::1] starts
    cdef const int32_t[::1] features
    cdef const float[::1] values
    cdef bint has_values

    cdef void multiply(self, Py_ssize_t row, const float[:, ::1] weights, float* out) noexcept nogil
    cdef void prefetch_row(self, Py_ssize_t row) noexcept nogil
    cdef void prefetch_weights(self, Py_ssize_t row, const float[:, ::1] weights) noexcept nogil
    cdef void add_outer(
        self,
        Py_ssize_t row,
        const float* vector,
        double scale,
        float[:, ::1] matrix,
        Factors factors,
    ) noexcept nogil
