# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
# cython: cdivision=True
"""The two products of a linear model: rows times weights to score, and their transpose to learn."""

cimport cython

from spacy_linclass.linear.buffers cimport start_of
from spacy_linclass.linear.dense_product cimport AHEAD, WIDEST, multiply_row
from spacy_linclass.linear.prefetch cimport prefetch

import numpy as np

cdef enum:
    FEW = 8  # outputs in a correction, up to which their cells are searched for


@cython.final
cdef class RowReader:
    """`Rows`, as the kernels see them. The caller answers for the feature ids being in range."""

    def __init__(self, rows, n_outputs=0, support=None):
        """With a `Support`, a table of weights is one column that holds its cells."""
        self.n_outputs, self.has_support = n_outputs, support is not None
        if self.has_support:
            self.cell_starts, self.cell_outputs = support.starts, support.outputs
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
        if self.has_support:
            self.scatter(self.read(row), &weights[0, 0], out)
        else:
            multiply_row(self.read(row), &weights[0, 0], self.n_outputs, out)

    cdef void scatter(self, Row row, const float* cells, float* out) noexcept nogil:
        cdef const int32_t* outputs = &self.cell_outputs[0]
        cdef Py_ssize_t i, at, feature
        cdef float value
        for at in range(self.n_outputs):
            out[at] = 0
        for i in range(row.n):
            feature, value = row.features[i], row.values[i] if row.values else 1
            for at in range(self.cell_starts[feature], self.cell_starts[feature + 1]):
                out[outputs[at]] += value * cells[at]

    cdef void prefetch_row(self, Py_ssize_t row) noexcept nogil:
        cdef Py_ssize_t i
        for i in range(self.starts[row], self.starts[row + 1] + 15, 16):
            prefetch(&self.features[min(i, self.features.shape[0] - 1)])

    cdef void prefetch_weights(self, Py_ssize_t row, const float[:, ::1] weights) noexcept nogil:
        cdef Py_ssize_t i
        if self.has_support or self.n_outputs >= WIDEST:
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
        if self.has_support:
            self.add_to_cells(x, vector, scale, cells)
            return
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

    cdef void add_to_cells(
        self, Row row, const float* vector, double scale, float* cells
    ) noexcept nogil:
        """What falls outside the support is lost."""
        cdef const int32_t* outputs = &self.cell_outputs[0]
        cdef int32_t touched[FEW + 1]
        cdef Py_ssize_t i, j, at, start, stop, n_touched = 0
        cdef float value
        for at in range(self.n_outputs):
            if vector[at] != 0 and n_touched <= FEW:
                touched[n_touched] = at
                n_touched += 1
        for i in range(row.n):
            value = scale * row.values[i] if row.values else scale
            start, stop = self.cell_starts[row.features[i]], self.cell_starts[row.features[i] + 1]
            if n_touched > FEW:
                for at in range(start, stop):
                    cells[at] += value * vector[outputs[at]]
                continue
            for j in range(n_touched):
                at = start = first_not_below(touched[j], outputs, start, stop)
                if at < stop and outputs[at] == touched[j]:
                    cells[at] += value * vector[outputs[at]]


cdef inline Py_ssize_t first_not_below(
    int32_t wanted, const int32_t* ordered, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    cdef Py_ssize_t middle
    while start < stop:
        middle = (start + stop) // 2
        start, stop = (middle + 1, stop) if ordered[middle] < wanted else (start, middle)
    return start


def score(rows, const float[:, ::1] weights, dtype=np.float32, support=None):
    """rows · weights: a score for each row and output. Long rows need float64 for their sums."""
    cdef Py_ssize_t row, n_outputs = weights.shape[1] if support is None else support.n_outputs
    cdef RowReader reader = RowReader(rows, n_outputs, support)
    cdef bint is_double = dtype is not np.float32 and support is None
    result = np.empty((len(rows), n_outputs), dtype=np.float64 if is_double else np.float32)
    cdef void* out = start_of(result, sizeof(double) if is_double else sizeof(float))
    cdef double* doubles
    cdef Py_ssize_t n_rows = len(result)
    with nogil:
        for row in range(n_rows):
            if row + 1 < n_rows:
                reader.prefetch_weights(row + 1, weights)
            if is_double:
                doubles = <double*>out + row * n_outputs
                multiply_row(reader.read(row), &weights[0, 0], n_outputs, doubles)
            else:
                reader.multiply(row, weights, <float*>out + row * n_outputs)
    return result if is_double or dtype is np.float32 else result.astype(dtype)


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
