from libc.stdint cimport int64_t, uint64_t


cdef class WordKeys:
    cdef list documents  # Docs or strings
    cdef tuple arrays  # which keeps alive what the pointers below point into
    cdef int64_t* starts
    cdef uint64_t* keys
    cdef int64_t* offsets  # where each word starts in its string; NULL for Docs

    cdef str spelled(self, Py_ssize_t document, Py_ssize_t word)
