cimport cython
from libc.stdint cimport int32_t, int64_t

from spacy_linclass.linear.dense_product cimport Row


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
    cdef bint has_values, has_embeddings
    cdef const float[:, ::1] table
    cdef const int32_t[:, ::1] vector_ids
    cdef const float[::1] is_known
    cdef int32_t[::1] spelled_features
    cdef float[::1] spelled_values
    cdef bint has_support
    cdef const int64_t[::1] cell_starts
    cdef const int32_t[::1] cell_outputs
    cdef readonly Py_ssize_t n_outputs

    cdef inline Row read(self, Py_ssize_t row) noexcept nogil
    cdef Row with_embeddings(self, Py_ssize_t row, Row sparse) noexcept nogil
    cdef void multiply(self, Py_ssize_t row, const float[:, ::1] weights, float* out) noexcept nogil
    cdef void scatter(self, Row row, const float* cells, float* out) noexcept nogil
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
    cdef void add_to_cells(
        self, Row row, const float* vector, double scale, float* cells
    ) noexcept nogil
