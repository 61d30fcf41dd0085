from libc.stdint cimport int32_t

# The first value ids of every lexicon. A feature with an absent value does not fire.
cdef enum:
    ABSENT = 0
    BEFORE_START = 1
    AFTER_END = 2
    FALSE = 3
    TRUE = 4


cdef inline int32_t value_at(
    const int32_t* column, Py_ssize_t token, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    """Read a column at a position that may lie outside the document from `start` to `stop`."""
    return BEFORE_START if token < start else AFTER_END if token >= stop else column[token]
