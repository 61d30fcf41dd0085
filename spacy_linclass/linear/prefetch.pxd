cdef extern from *:
    """
    #if defined(__GNUC__)
    #define linclass_prefetch(address) __builtin_prefetch(address)
    #else
    #define linclass_prefetch(address)
    #endif
    """
    # Start loading memory that a loop will need soon. Tables of features outgrow the caches.
    void prefetch "linclass_prefetch"(const void* address) noexcept nogil
