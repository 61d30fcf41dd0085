# A function with one of these return types is compiled, with all that it calls, for processors
# with wider vector registers. Only `simd.LANES` says whether it may be run.

cdef extern from *:
    """
    #if defined(__GNUC__) && defined(__x86_64__)
    #define linclass_avx2 __attribute__((target("avx2"), flatten)) void
    #define linclass_avx512 __attribute__((target("avx512f,avx512vl"), flatten)) void
    #define linclass_lanes() \
        (__builtin_cpu_supports("avx512vl") ? 16 : __builtin_cpu_supports("avx2") ? 8 : 4)
    #else
    #define linclass_avx2 void
    #define linclass_avx512 void
    #define linclass_lanes() 4
    #endif

    #if defined(__GNUC__)
    #define linclass_vector(n) __attribute__((vector_size(4 * n), aligned(4), may_alias))
    #else
    #define linclass_vector(n)
    #endif
    typedef float linclass_floats4 linclass_vector(4);
    typedef float linclass_floats8 linclass_vector(8);
    typedef float linclass_floats16 linclass_vector(16);
    """
    # So many floats, which add as one. A compiler that has no such types gets a single float.
    # Cython is told of three kinds of number only so that it keeps them apart.
    ctypedef float Floats4 "linclass_floats4"
    ctypedef double Floats8 "linclass_floats8"
    ctypedef long double Floats16 "linclass_floats16"

    ctypedef void with_avx2 "linclass_avx2"
    ctypedef void with_avx512 "linclass_avx512"
    int lanes_of_processor "linclass_lanes"()
