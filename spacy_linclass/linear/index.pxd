cimport cython
from libc.stdint cimport int32_t, uint64_t


cdef struct Cell:
    uint64_t key
    int32_t id  # -1 in a free cell


@cython.final
cdef class Index:
    cdef Cell[::1] cells
    cdef int shift  # 64 - log2(number of cells)
    cdef Py_ssize_t size

    cdef int32_t add_one(self, uint64_t key) except -2
    cdef void allocate(self, int bits)
    cdef void enlarge(self)


cdef inline Py_ssize_t home(uint64_t key, int shift) noexcept nogil:
    # Fibonacci hashing, since some keys are small numbers rather than hashes.
    return (key * 0x9E3779B97F4A7C15ULL) >> shift


cdef inline Py_ssize_t probe(const Cell* cells, int shift, uint64_t key) noexcept nogil:
    """The cell that holds `key`, or the free one where it belongs."""
    cdef Py_ssize_t at = home(key, shift)
    # One product and not two tests: whether a key is there is a branch that cannot be predicted.
    while (cells[at].key ^ key) * (cells[at].id >= 0):
        at = (at + 1) & (<uint64_t>-1 >> shift)
    return at
