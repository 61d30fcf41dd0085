from libc.stdint cimport uint64_t

cdef extern from *:
    """
    #define LINCLASS_EMPTY 0x243F6A8885A308D3ULL
    """
    # Where the hash of a text starts: the fraction of pi.
    const uint64_t EMPTY "LINCLASS_EMPTY"


cdef inline uint64_t extend(uint64_t key, uint64_t value) noexcept nogil:
    # Multiplying by an odd number carries each bit upwards, and the shift brings the top half back.
    key = (key ^ value) * 0x9E3779B97F4A7C15ULL
    return key ^ (key >> 32)


cdef inline uint64_t end_text(uint64_t characters, Py_ssize_t length) noexcept nogil:
    """The hash of a text, from EMPTY extended by each of its characters."""
    return extend(characters, length)


# A feature's key is EMPTY with each of its values, and then with its template. The key 0 means that
# no feature fires: a value whose hash is 0 gives it, and it stays 0.


cdef inline uint64_t with_value(uint64_t key, uint64_t value) noexcept nogil:
    return extend(key, value) * ((key != 0) & (value != 0))


cdef inline uint64_t with_template(uint64_t key, uint64_t template) noexcept nogil:
    return (key ^ template) * (key != 0)


cpdef uint64_t hash_text(str text)
