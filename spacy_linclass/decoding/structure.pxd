cdef struct Shape:
    Py_ssize_t n_rows
    Py_ssize_t n_outputs


cdef class Structure:
    cdef Py_ssize_t n_inputs(self, Shape shape) noexcept nogil
    cdef void best(self, Shape shape, const float* scores, float* answer) noexcept nogil
    cdef double marginals(self, Shape shape, const float* scores, float* out) noexcept nogil
    cdef void add_margin(
        self, Shape shape, float* scores, const float* gold, float margin
    ) noexcept nogil
