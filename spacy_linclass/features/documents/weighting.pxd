from libc.stdint cimport int32_t

ctypedef double (*Weigh)(
    const int32_t* features, float* counts, Py_ssize_t n, const float* idf, Py_ssize_t n_idf
) noexcept nogil

cdef Weigh weighting_named(str name) except NULL
