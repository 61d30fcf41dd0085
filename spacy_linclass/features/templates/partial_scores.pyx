# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""The kernel of `scores`: find each position's block of partial scores, then add up their rows."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from spacy_linclass.features.tokens.columns cimport ABSENT, value_at
from spacy_linclass.linear.hashing cimport EMPTY, with_template, with_value
from spacy_linclass.linear.index cimport Cell, Index, home, probe
from spacy_linclass.linear.prefetch cimport prefetch

import numpy as np

cdef enum:
    CHUNK = 128  # tokens that are scored together, so that their cache misses overlap
    LANES = 4  # floats in the vector registers that every processor has

PADDING = LANES


cdef struct Pattern:
    uint64_t name_hash
    int32_t first_term, n_terms
    int32_t first_offset, last_offset  # at which tokens read it
    int32_t height  # of its blocks
    int32_t sees_edges


cdef struct Term:
    int32_t column, offset


cdef struct Read:
    int32_t pattern, offset, row  # the row of the block that a token takes at this offset


cdef struct Text:
    const int32_t** columns
    Py_ssize_t start, stop
    const uint64_t* hashes


cdef inline int32_t value_read(
    const int32_t* column, Py_ssize_t token, Text text, bint sees_edges
) noexcept nogil:
    if text.start <= token < text.stop:
        return column[token]
    return value_at(column, token, text.start, text.stop) if sees_edges else ABSENT


cdef inline void add_rows(
    const int n_lanes,
    const int32_t* blocks,
    const int64_t* places,
    const float** rows,
    Py_ssize_t n_reads,
    Py_ssize_t width,
    Py_ssize_t column,
    const float* bias,
    float* out,
) noexcept nogil:
    """A constant number of lanes lets the sums stay in registers."""
    cdef float sums[4 * LANES]
    cdef const float* row
    cdef Py_ssize_t read, k
    for k in range(n_lanes):
        sums[k] = bias[column + k]
    for read in range(n_reads):
        row = rows[read] + blocks[places[read]] * width + column
        for k in range(n_lanes):
            sums[k] += row[k]
    for k in range(n_lanes):
        out[column + k] = sums[k]


@cython.final
cdef class PartialScores:
    """The key with the id i has the block that starts at row `block_starts[i + 1]` of `weights`.

    Row 0 is the bias. Any other key has the block at `block_starts[0]`, which is all zeros.
    """

    cdef const Pattern[::1] patterns
    cdef const Term[::1] terms
    cdef const Read[::1] reads
    cdef Index index
    cdef const int32_t[::1] block_starts
    cdef const float[:, ::1] weights
    cdef Py_ssize_t reach

    def __init__(self, patterns, terms, reads, index, block_starts, weights):
        self.patterns = np.array(patterns, dtype="u8, i4, i4, i4, i4, i4, i4")
        self.terms = np.array(terms, dtype="i4, i4")
        self.reads = np.array(reads, dtype="i4, i4, i4")
        self.index, self.block_starts, self.weights = index, block_starts, weights
        self.reach = max((abs(offset) for _, offset, _ in reads), default=0)

    def look_up(self, const uint64_t[::1] hashes, int32_t[:, ::1] block_of_value, start, stop):
        """For the patterns of one term, write the blocks of the values from `start` to `stop`."""
        cdef uint64_t[::1] keys = np.empty(stop - start, dtype=np.uint64)
        cdef Py_ssize_t p, i, n, first = start
        for p in range(self.patterns.shape[0]):
            if self.patterns[p].n_terms == 1:
                for i in range(keys.shape[0]):
                    keys[i] = with_value(EMPTY, hashes[first + i] * (first + i != ABSENT))
                for i in range(0, keys.shape[0], CHUNK):
                    n = min(CHUNK, keys.shape[0] - i)
                    self.find(p, &keys[i], n, &block_of_value[p, first + i])

    def score(
        self,
        list columns,
        const int64_t[::1] starts,
        const uint64_t[::1] hashes,
        const int32_t[:, ::1] block_of_value,
        float[:, :] scores,
    ):
        """Write the scores of the documents that begin at `starts`. Their rows are unbroken."""
        cdef Py_ssize_t n_reads = self.reads.shape[0], span = CHUNK + 2 * self.reach
        cdef int32_t[:, ::1] blocks = np.empty((self.patterns.shape[0] + 1, span), dtype=np.int32)
        cdef uint64_t[::1] keys = np.empty(span, dtype=np.uint64)
        cdef int64_t[::1] places = np.empty(n_reads + 1, dtype=np.int64)
        cdef size_t[::1] addresses = np.empty(n_reads + 1, dtype=np.uintp)
        cdef const float** rows = <const float**>&addresses[0]
        cdef Py_ssize_t i, doc, first, n, p
        for i in range(n_reads):
            p = self.reads[i].pattern
            places[i] = p * span + self.reads[i].offset - self.patterns[p].first_offset
            rows[i] = &self.weights[self.reads[i].row, 0]

        cdef size_t[::1] firsts = np.empty(len(columns) + 1, dtype=np.uintp)
        cdef Text text = Text(<const int32_t**>&firsts[0], 0, 0, &hashes[0])
        cdef const int32_t[::1] column
        for i, column in enumerate(columns):
            text.columns[i] = &column[0] if column.shape[0] else NULL
        with nogil:
            for doc in range(starts.shape[0] - 1):
                first = text.start = starts[doc]
                text.stop = starts[doc + 1]
                while first < text.stop:
                    n = min(CHUNK, text.stop - first)
                    for p in range(self.patterns.shape[0]):
                        self.read(p, text, first, n, &block_of_value[p, 0], &keys[0], &blocks[p, 0])
                    for i in range(n):
                        self.add_up(&blocks[0, i], &places[0], rows, &scores[first + i, 0])
                    first += n

    cdef inline void add_up(
        self, const int32_t* blocks, const int64_t* places, const float** rows, float* out
    ) noexcept nogil:
        cdef Py_ssize_t k = 0, width = self.weights.shape[1], n = self.reads.shape[0]
        cdef const float* bias = &self.weights[0, 0]
        while k + 4 * LANES <= width:
            add_rows(4 * LANES, blocks, places, rows, n, width, k, bias, out)
            k += 4 * LANES
        while k < width:
            add_rows(LANES, blocks, places, rows, n, width, k, bias, out)
            k += LANES

    cdef inline void read(
        self,
        Py_ssize_t p,
        Text text,
        Py_ssize_t first,
        Py_ssize_t n,
        const int32_t* block_of_value,
        uint64_t* keys,
        int32_t* blocks,
    ) noexcept nogil:
        """The pattern's block at each place that the `n` tokens from `first` on will read."""
        cdef Pattern pattern = self.patterns[p]
        cdef const int32_t* column
        cdef Py_ssize_t i, term, place, row
        cdef int32_t value
        n += pattern.last_offset - pattern.first_offset
        for term in range(pattern.n_terms):
            column = text.columns[self.terms[pattern.first_term + term].column]
            place = first + pattern.first_offset + self.terms[pattern.first_term + term].offset
            if pattern.n_terms == 1:
                for i in range(n):
                    value = value_read(column, place + i, text, pattern.sees_edges)
                    blocks[i] = block_of_value[value]
                continue
            for i in range(n):
                value = value_read(column, place + i, text, pattern.sees_edges)
                keys[i] = keys[i] if term else EMPTY
                keys[i] = with_value(keys[i], text.hashes[value] * (value != ABSENT))
        if pattern.n_terms > 1:
            self.find(p, keys, n, blocks)
        # Measured: for blocks of one row, asking ahead costs as much as it saves.
        for row in range(pattern.height * (pattern.height > 1)):
            for i in range(n):
                prefetch(&self.weights[blocks[i] + row, 0])

    cdef inline void find(
        self, Py_ssize_t p, uint64_t* keys, Py_ssize_t n, int32_t* blocks
    ) noexcept nogil:
        """`keys` holds the hashes of values, or 0 where one is absent."""
        cdef const Cell* cells = &self.index.cells[0]
        cdef int shift = self.index.shift
        cdef Py_ssize_t i
        for i in range(n):
            keys[i] = with_template(keys[i], self.patterns[p].name_hash)
            prefetch(&cells[home(keys[i], shift)])
        for i in range(n):
            blocks[i] = cells[probe(cells, shift, keys[i])].id
        for i in range(n):
            blocks[i] = self.block_starts[blocks[i] + 1]
