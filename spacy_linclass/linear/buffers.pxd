# Pointers into contiguous arrays, for kernels that also run on one short text. A memoryview takes
# half a microsecond to set up, and a prediction would need sixty. The caller keeps the array alive.

from cpython.buffer cimport PyBUF_ND, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t


cdef inline void* start_of(array, Py_ssize_t itemsize) except? NULL:
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_ND)
    cdef void* start = view.buf
    cdef bint fits = view.itemsize == itemsize
    PyBuffer_Release(&view)
    if not fits:
        raise TypeError(f"Expected items of {itemsize} bytes, not {array.dtype}.")
    return start


cdef inline uint8_t* flags_of(array) except? NULL:
    return <uint8_t*>start_of(array, 1)


cdef inline int32_t* ids_of(array) except? NULL:
    return <int32_t*>start_of(array, 4)


cdef inline float* floats_of(array) except? NULL:
    return <float*>start_of(array, 4)


cdef inline double* doubles_of(array) except? NULL:
    return <double*>start_of(array, 8)


cdef inline int64_t* positions_of(array) except? NULL:
    return <int64_t*>start_of(array, 8)


cdef inline uint64_t* hashes_of(array) except? NULL:
    return <uint64_t*>start_of(array, 8)
