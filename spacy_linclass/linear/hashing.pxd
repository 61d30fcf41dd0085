from libc.stdint cimport uint64_t


cdef inline uint64_t extend(uint64_t key, uint64_t value) noexcept nogil:
    # Multiplying by an odd number carries each bit upwards, and the shift brings the top half back.
    key = (key ^ value) * 0x9E3779B97F4A7C15ULL
    return key ^ (key >> 32)


cpdef uint64_t hash_text(str text)
