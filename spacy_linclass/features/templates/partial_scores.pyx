# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""The kernel of `scores`: find each position's block of partial scores, then add up their rows."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from spacy_linclass.features.tokens.columns cimport ABSENT, value_at
from spacy_linclass.linear.hashing cimport EMPTY, with_template, with_value
from spacy_linclass.linear.index cimport Cell, Index, home, probe
from spacy_linclass.linear.prefetch cimport prefetch
from spacy_linclass.linear.simd cimport with_avx2, with_avx512
from spacy_linclass.linear.buffers cimport floats_of, hashes_of, ids_of, positions_of

import numpy as np

from spacy_linclass.linear import simd

cdef int PROCESSOR_LANES = simd.LANES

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
    const int32_t* columns
    Py_ssize_t n_tokens, start, stop
    const uint64_t* hashes


cdef inline int32_t value_read(
    const int32_t* column, Py_ssize_t token, Text text, bint sees_edges
) noexcept nogil:
    if text.start <= token < text.stop:
        return column[token]
    return value_at(column, token, text.start, text.stop) if sees_edges else ABSENT


cdef struct Chunk:
    # At a read, token i takes the row `rows[read]` of the block `blocks[places[read] + i]`.
    const int32_t* blocks
    const int64_t* places
    const float** rows
    Py_ssize_t n_reads
    const float* bias
    Py_ssize_t width
    Py_ssize_t n_tokens
    float* out
    Py_ssize_t out_step


cdef inline void add_rows(
    const int n_tokens, const int n_lanes, Chunk chunk, Py_ssize_t token, Py_ssize_t column
) noexcept nogil:
    """Constant sizes let the sums stay in registers."""
    cdef float sums[4][4 * LANES]
    cdef const float* row
    cdef Py_ssize_t read, i, k
    for i in range(n_tokens):
        for k in range(n_lanes):
            sums[i][k] = chunk.bias[column + k]
    for read in range(chunk.n_reads):
        for i in range(n_tokens):
            row = chunk.rows[read] + chunk.blocks[chunk.places[read] + token + i] * chunk.width
            for k in range(n_lanes):
                sums[i][k] += row[column + k]
    for i in range(n_tokens):
        for k in range(n_lanes):
            chunk.out[(token + i) * chunk.out_step + column + k] = sums[i][k]


cdef inline void add_columns(const int n_tokens, Chunk chunk, Py_ssize_t token) noexcept nogil:
    cdef Py_ssize_t column = 0
    while column + 4 * LANES <= chunk.width:
        add_rows(n_tokens, 4 * LANES, chunk, token, column)
        column += 4 * LANES
    while column < chunk.width:
        add_rows(n_tokens, LANES, chunk, token, column)
        column += LANES


cdef inline void add_up(const int together, Chunk chunk) noexcept nogil:
    """Each sum waits for its last addition, so those of several tokens run side by side."""
    cdef Py_ssize_t token = 0
    while token + together <= chunk.n_tokens:
        add_columns(together, chunk, token)
        token += together
    while token < chunk.n_tokens:
        add_columns(1, chunk, token)
        token += 1


cdef with_avx2 add_up_8(Chunk chunk) noexcept nogil:
    add_up(4, chunk)


cdef with_avx512 add_up_16(Chunk chunk) noexcept nogil:
    add_up(4, chunk)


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
    cdef int64_t[::1] places
    cdef size_t[::1] rows  # the addresses of `Chunk`

    def __init__(self, patterns, terms, reads, index, block_starts, weights):
        self.patterns = np.array(patterns, dtype="u8, i4, i4, i4, i4, i4, i4")
        self.terms = np.array(terms, dtype="i4, i4")
        self.reads = np.array(reads, dtype="i4, i4, i4")
        self.index, self.block_starts, self.weights = index, block_starts, weights
        self.reach = max((abs(offset) for _, offset, _ in reads), default=0)
        self.places, self.rows = np.zeros(len(reads) + 1, "i8"), np.zeros(len(reads) + 1, np.uintp)
        cdef Py_ssize_t i, p, offset, row
        for i, (p, offset, row) in enumerate(reads):
            self.places[i] = p * (CHUNK + 2 * self.reach) + offset - self.patterns[p].first_offset
            self.rows[i] = <size_t>&self.weights[row, 0]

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

    def score(self, columns, starts, hashes, block_of_value, scores, Py_ssize_t first_column):
        """Write the scores of the documents that begin at `starts`, from this column on."""
        cdef Py_ssize_t doc, first, n, p, span = CHUNK + 2 * self.reach
        cdef Py_ssize_t n_documents = len(starts) - 1, n_values = block_of_value.shape[1]
        # Two rows for the keys of one pattern, and then a row for each pattern.
        scratch = np.empty((self.patterns.shape[0] + 2, span), np.int32)
        cdef uint64_t* keys = <uint64_t*>ids_of(scratch)
        cdef int32_t* blocks = <int32_t*>keys + 2 * span
        cdef const int32_t* known = ids_of(block_of_value)
        cdef const int64_t* edges = positions_of(starts)
        cdef float* out = floats_of(scores) + first_column
        cdef Text text = Text(ids_of(columns), columns.shape[1], 0, 0, hashes_of(hashes))
        cdef Chunk chunk = Chunk(
            blocks, &self.places[0], <const float**>&self.rows[0], self.reads.shape[0],
            &self.weights[0, 0], self.weights.shape[1], 0, NULL, scores.shape[1],
        )
        with nogil:
            for doc in range(n_documents):
                first = text.start = edges[doc]
                text.stop = edges[doc + 1]
                while first < text.stop:
                    n = min(CHUNK, text.stop - first)
                    for p in range(self.patterns.shape[0]):
                        self.read(p, text, first, n, known + p * n_values, keys, blocks + p * span)
                    chunk.n_tokens, chunk.out = n, out + first * chunk.out_step
                    if PROCESSOR_LANES >= 16:
                        add_up_16(chunk)
                    elif PROCESSOR_LANES >= 8:
                        add_up_8(chunk)
                    else:
                        add_up(2, chunk)
                    first += n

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
            column = text.columns + text.n_tokens * self.terms[pattern.first_term + term].column
            place = first + pattern.first_offset + self.terms[pattern.first_term + term].offset
            if place < text.start or place + n > text.stop:
                for i in range(n):
                    blocks[i] = value_read(column, place + i, text, pattern.sees_edges)
                column, place = blocks, 0
            if pattern.n_terms == 1:
                for i in range(n):
                    blocks[i] = block_of_value[column[place + i]]
                continue
            for i in range(n):
                value = column[place + i]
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
