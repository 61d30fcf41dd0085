from spacy_linclass.linear.products cimport Factors, RowReader


cdef class AveragedWeights:
    cdef float[:, ::1] direction
    cdef float[:, ::1] excess
    cdef readonly Py_ssize_t n_features
    cdef readonly long long n_steps
    cdef double scale
    cdef double scale_sum

    cdef void score(self, RowReader rows, Py_ssize_t row, float* scores) noexcept nogil
    cdef void add(
        self, RowReader rows, Py_ssize_t row, const float* vector, double rate, Factors scales
    ) noexcept nogil
    cdef void shrink(self, double factor) noexcept nogil
    cdef void end_step(self) noexcept nogil
