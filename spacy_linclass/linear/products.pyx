# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""The two products of a linear model: rows times weights to score, and their transpose to learn."""

cimport cython

from spacy_linclass.linear.prefetch cimport prefetch

import numpy as np

cdef enum:
    WIDEST = 40  # floats in ten of the sixteen vector registers
    AHEAD = 8  # how many features ahead memory is asked for


cdef inline void multiply_columns(
    const int width, Row row, const float* weights, Py_ssize_t n_outputs, cython.floating* out
) noexcept nogil:
    cdef cython.floating sums[WIDEST]
    cdef cython.floating value
    cdef const float* line
    cdef Py_ssize_t i, k
    for k in range(width):
        sums[k] = 0
    for i in range(row.n):
        line = weights + row.features[i] * n_outputs
        value = row.values[i] if row.values else 1
        if width == WIDEST and i + AHEAD < row.n:
            for k in range(0, WIDEST + 16, 16):
                prefetch(weights + row.features[i + AHEAD] * n_outputs + k)
        for k in range(width):
            sums[k] += value * line[k]
    for k in range(width):
        out[k] = sums[k]


cdef inline int block_width(Py_ssize_t n_left, Py_ssize_t n_outputs, int widest) noexcept nogil:
    if n_left > 16 and n_outputs >= widest:
        return widest
    if n_left > 4 and n_outputs >= 16:
        return 16
    return 4 if n_outputs >= 4 else 1


cdef inline void multiply_row(
    Row row, const float* weights, Py_ssize_t n_outputs, cython.floating* out
) noexcept nogil:
    """out = row · weights, in blocks of constant width, so that the sums stay in registers."""
    cdef Py_ssize_t k = 0
    cdef int width
    # The last block may overlap the one before, which saves passes over the row.
    while k < n_outputs:
        width = block_width(n_outputs - k, n_outputs, WIDEST if cython.floating is float else 16)
        k = min(k, n_outputs - width)
        if width == WIDEST:
            multiply_columns(WIDEST, row, weights + k, n_outputs, out + k)
        elif width == 16:
            multiply_columns(16, row, weights + k, n_outputs, out + k)
        elif width == 4:
            multiply_columns(4, row, weights + k, n_outputs, out + k)
        else:
            multiply_columns(1, row, weights + k, n_outputs, out + k)
        k += width


@cython.final
cdef class RowReader:
    """`Rows`, as the kernels see them. The caller answers for the feature ids being in range."""

    def __init__(self, rows):
        self.starts = rows.starts
        self.features = rows.features
        self.has_values = rows.values is not None
        self.values = rows.values
        embeddings = rows.embeddings
        self.has_embeddings = embeddings is not None
        if self.has_embeddings:
            self.table, self.vector_ids = embeddings.table, embeddings.ids
            # An unknown feature is spelled as the bias, with the value 0.
            self.is_known = (embeddings.features >= 0).astype(np.float32)
            room = np.diff(rows.starts).max(initial=0)
            self.spelled_features = np.pad(embeddings.features.clip(min=0), (0, room))
            self.spelled_values = np.empty(len(self.spelled_features), dtype=np.float32)

    cdef inline Row read(self, Py_ssize_t row) noexcept nogil:
        """It holds until the next call."""
        cdef Py_ssize_t start = self.starts[row]
        cdef Row sparse = Row(NULL, NULL, self.starts[row + 1] - start)
        if sparse.n:
            sparse.features = &self.features[start]
        if sparse.n and self.has_values:
            sparse.values = &self.values[start]
        if self.has_embeddings and self.vector_ids[row, 0] >= 0:
            return self.with_embeddings(row, sparse)
        return sparse

    cdef Row with_embeddings(self, Py_ssize_t row, Row sparse) noexcept nogil:
        cdef Py_ssize_t i, j, n = 0, width = self.table.shape[1]
        cdef float* values = &self.spelled_values[0]
        cdef const float* is_known = &self.is_known[0]
        cdef const float* vector
        for j in range(self.vector_ids.shape[1]):
            vector = &self.table[self.vector_ids[row, j], 0]
            for i in range(width):
                values[n + i] = vector[i] * is_known[n + i]
            n += width
        for i in range(sparse.n):
            self.spelled_features[n + i] = sparse.features[i]
            values[n + i] = sparse.values[i] if sparse.values else 1
        return Row(&self.spelled_features[0], values, n + sparse.n)

    cdef void multiply(
        self, Py_ssize_t row, const float[:, ::1] weights, float* out
    ) noexcept nogil:
        multiply_row(self.read(row), &weights[0, 0], weights.shape[1], out)

    cdef void prefetch_row(self, Py_ssize_t row) noexcept nogil:
        cdef Py_ssize_t i
        for i in range(self.starts[row], self.starts[row + 1] + 15, 16):
            prefetch(&self.features[min(i, self.features.shape[0] - 1)])

    cdef void prefetch_weights(self, Py_ssize_t row, const float[:, ::1] weights) noexcept nogil:
        cdef Py_ssize_t i
        if weights.shape[1] >= WIDEST:
            return  # these would not fit in the cache, so they are asked for as the sum goes
        for i in range(self.starts[row], self.starts[row + 1]):
            prefetch(&weights[self.features[i], 0])
            prefetch(&weights[self.features[i], weights.shape[1] - 1])

    cdef void add_outer(
        self,
        Py_ssize_t row,
        const float* vector,
        double scale,
        float[:, ::1] matrix,
        Factors factors,
    ) noexcept nogil:
        """matrix += scale · rowᵀ vector, times `factors` cell by cell."""
        cdef Py_ssize_t i, k, feature, first = 0, last, n_outputs = matrix.shape[1]
        cdef float* cells = &matrix[0, 0]
        cdef float value, factor = 1
        cdef Row x = self.read(row)
        # Most corrections touch two outputs, so only the runs that are not zero are written.
        while first < n_outputs:
            last = first
            while last < n_outputs and vector[last] != 0:
                last += 1
            if last == first:
                first += 1
                continue
            for i in range(x.n):
                feature = x.features[i]
                value = scale * x.values[i] if x.values else scale
                if n_outputs >= WIDEST and i + 4 * AHEAD < x.n:
                    k = x.features[i + 4 * AHEAD]
                    prefetch(&cells[k * n_outputs + first])
                    if factors.cells:
                        prefetch(&factors.cells[k * factors.row_step + first * factors.column_step])
                for k in range(first, last):
                    if factors.cells:
                        factor = factors.cells[feature * factors.row_step + k * factors.column_step]
                    cells[feature * n_outputs + k] += value * vector[k] * factor
            first = last + 1


def score(rows, const float[:, ::1] weights, dtype=np.float32):
    """rows · weights: a score for each row and output. Long rows need float64 for their sums."""
    result = np.empty((len(rows), weights.shape[1]), dtype=dtype)
    fill_scores(RowReader(rows), weights, result)
    return result


def fill_scores(RowReader rows, const float[:, ::1] weights, cython.floating[:, ::1] scores):
    cdef Py_ssize_t row
    with nogil:
        for row in range(scores.shape[0]):
            if row + 1 < scores.shape[0]:
                rows.prefetch_weights(row + 1, weights)
            multiply_row(rows.read(row), &weights[0, 0], weights.shape[1], &scores[row, 0])


def add_transposed(rows, const float[:, ::1] vectors, float[:, ::1] matrix):
    """matrix += rowsᵀ · vectors"""
    cdef RowReader reader = RowReader(rows)
    cdef Py_ssize_t row
    with nogil:
        for row in range(vectors.shape[0]):
            reader.add_outer(row, &vectors[row, 0], 1, matrix, Factors(NULL, 0, 0))


def drop_unknown(const int64_t[::1] starts, const int32_t[::1] features):
    """Return starts and features without the features whose id is -1."""
    kept_starts = np.zeros(starts.shape[0], dtype=np.int64)
    kept_features = np.empty(features.shape[0], dtype=np.int32)
    cdef int64_t[::1] new_starts = kept_starts
    cdef int32_t[::1] new_features = kept_features
    cdef Py_ssize_t row, i, n_kept = 0
    with nogil:
        for row in range(starts.shape[0] - 1):
            for i in range(starts[row], starts[row + 1]):
                new_features[n_kept] = features[i]
                n_kept += features[i] >= 0
            new_starts[row + 1] = n_kept
    return kept_starts, kept_features[:n_kept]
