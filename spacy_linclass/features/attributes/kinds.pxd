from libc.stdint cimport int32_t, int64_t

# The bits of a token's kind. Its sign stands above them.
cdef enum:
    IS_WORD = 1
    IS_ALPHA = 2
    IS_LOWER = 4
    COULD_BE_NAME = 8
    IS_TIME_WORD = 16
    IS_LINE_BREAK = 32
    IS_CONTENT = 64  # neither markup nor a blank; a line break counts as content
    SIGN_SHIFT = 8


cdef class Kinds:
    cdef tuple arrays  # which keeps alive what the pointers below point into
    cdef const int64_t* starts
    cdef const int32_t* lower
    cdef const int32_t* kinds
    cdef Py_ssize_t n_documents, n_tokens


cdef inline int32_t pick(bint condition, int32_t this, int32_t other) noexcept nogil:
    # Without a branch, since no processor can guess what kind of token comes next.
    return other ^ ((this ^ other) & -<int32_t>(condition != 0))
