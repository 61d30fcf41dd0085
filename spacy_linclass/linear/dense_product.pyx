# cython: language_level=3, cdivision=True
"""One sparse row times a dense matrix, in as few passes over the row as the registers allow."""

cimport cython

from spacy_linclass.linear.prefetch cimport prefetch
from spacy_linclass.linear.simd cimport with_avx2, with_avx512

from spacy_linclass.linear import simd

cdef int LANES = simd.LANES


cdef inline void multiply_columns(
    const int n_groups,
    const int width,
    Row row,
    const float* weights,
    Py_ssize_t n_outputs,
    Py_ssize_t last,
    cython.floating* out,
) noexcept nogil:
    """Groups of `width` columns. The last starts at `last`, and may overlap the one before.

    Constant sizes let the sums stay in registers.
    """
    cdef cython.floating sums[4 * LINE]
    cdef cython.floating last_sums[LINE]
    cdef cython.floating value
    cdef const float* line
    cdef Py_ssize_t i, k
    for k in range((n_groups - 1) * width):
        sums[k] = 0
    for k in range(width):
        last_sums[k] = 0
    for i in range(row.n):
        line = weights + row.features[i] * n_outputs
        value = row.values[i] if row.values else 1
        if n_groups * width >= WIDEST and i + AHEAD < row.n:
            for k in range(n_groups + 1):
                prefetch(weights + row.features[i + AHEAD] * n_outputs + k * LINE)
        for k in range((n_groups - 1) * width):
            sums[k] += value * line[k]
        for k in range(width):
            last_sums[k] += value * line[last + k]
    for k in range((n_groups - 1) * width):
        out[k] = sums[k]
    for k in range(width):
        out[last + k] = last_sums[k]


cdef inline void multiply_groups(
    const int most,
    const int width,
    Row row,
    const float* weights,
    Py_ssize_t n,
    cython.floating* out,
) noexcept nogil:
    cdef Py_ssize_t n_groups, last, k = 0
    while k < n:
        n_groups = min(most, (n - k + width - 1) // width)
        last = min((n_groups - 1) * width, n - k - width)
        if n_groups == 1:
            multiply_columns(1, width, row, weights + k, n, last, out + k)
        elif n_groups == 2:
            multiply_columns(2, width, row, weights + k, n, last, out + k)
        elif n_groups == 3:
            multiply_columns(3, width, row, weights + k, n, last, out + k)
        elif n_groups == 4:
            multiply_columns(4, width, row, weights + k, n, last, out + k)
        else:
            multiply_columns(5, width, row, weights + k, n, last, out + k)
        k += n_groups * width


cdef inline void multiply_within(
    const int n_lines, Row row, const float* weights, Py_ssize_t n, cython.floating* out
) noexcept nogil:
    """`n_lines` is how many cache lines of floats the registers hold."""
    if n >= LINE:
        multiply_groups(n_lines // (sizeof(cython.floating) // 4), LINE, row, weights, n, out)
    elif n >= 4:
        multiply_groups(4, 4, row, weights, n, out)
    else:
        multiply_groups(3, 1, row, weights, n, out)


cdef with_avx2 multiply_8(
    Row row, const float* weights, Py_ssize_t n, cython.floating* out
) noexcept nogil:
    multiply_within(5, row, weights, n, out)


cdef with_avx512 multiply_16(
    Row row, const float* weights, Py_ssize_t n, cython.floating* out
) noexcept nogil:
    multiply_within(5, row, weights, n, out)


cdef void multiply_row(
    Row row, const float* weights, Py_ssize_t n_outputs, cython.floating* out
) noexcept nogil:
    """out = row · weights"""
    if LANES >= 16:
        multiply_16(row, weights, n_outputs, out)
    elif LANES >= 8:
        multiply_8(row, weights, n_outputs, out)
    else:
        multiply_within(3, row, weights, n_outputs, out)
