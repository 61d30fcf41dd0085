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


cpdef uint64_t hash_text(str text)
