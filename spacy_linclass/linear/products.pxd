cimport cython
from libc.stdint cimport int32_t, int64_t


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
        const float* factors,
    ) noexcept nogil
