from libc.stdint cimport int32_t, int64_t, uint64_t

from spacy_linclass.linear.index cimport Index


cdef class WordKeys:
    cdef object documents  # Docs or strings
    cdef tuple arrays  # which keeps alive what the pointers below point into
    cdef int64_t* starts
    cdef uint64_t* keys
    cdef int64_t* offsets  # where each word starts in its string; NULL for Docs
    cdef int64_t* ends

    cdef tuple numbered(self, Index types)
    cdef str spelled(self, Py_ssize_t document, Py_ssize_t word)
