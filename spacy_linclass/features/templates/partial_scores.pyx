# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""The kernel of `scores`: find each position's block of partial scores, then add up their rows."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from spacy_linclass.features.tokens.columns cimport ABSENT, AFTER_END, BEFORE_START
from spacy_linclass.linear.buffers cimport floats_of, hashes_of, ids_of, positions_of
from spacy_linclass.linear.hashing cimport EMPTY, extend, hash_text
from spacy_linclass.linear.index cimport Cell, Index, home, probe
from spacy_linclass.linear.prefetch cimport prefetch
from spacy_linclass.linear.simd cimport Floats4, Floats8, Floats16, with_avx2, with_avx512

import numpy as np

from spacy_linclass.linear import simd

cdef int PROCESSOR_LANES = simd.LANES

cdef enum:
    CHUNK = 128  # tokens that are scored together, so that their cache misses overlap
    LANES = 4  # floats in the vector registers that every processor has

PADDING = LANES


cdef struct Pattern:
    # As in `scores.Blocks`.
    Py_ssize_t first_term, n_terms
    Py_ssize_t first_offset, last_offset  # at which tokens read it
    Py_ssize_t first_row, height
    bint sees_edges
    const Cell* cells
    int shift


cdef struct Term:
    Py_ssize_t column, offset


cdef struct Text:
    const int32_t** columns
    Py_ssize_t start, stop  # of the present document
    const uint64_t* hashes


cdef inline const int32_t* values_read(
    Term term, Pattern pattern, Text text, Py_ssize_t first, Py_ssize_t n, int32_t* room
) noexcept nogil:
    """A term's next `n` values: in its column or, if some lie past an edge, in `room`."""
    cdef const int32_t* column = text.columns[term.column]
    cdef Py_ssize_t i, place = first + pattern.first_offset + term.offset
    cdef Py_ssize_t start = min(max(text.start - place, 0), n)
    cdef Py_ssize_t stop = min(max(text.stop - place, 0), n)
    if stop - start == n:
        return column + place
    for i in range(start):
        room[i] = BEFORE_START if pattern.sees_edges else ABSENT
    for i in range(start, stop):
        room[i] = column[place + i]
    for i in range(stop, n):
        room[i] = AFTER_END if pattern.sees_edges else ABSENT
    return room


cdef struct Read:
    # Token i takes the row `blocks[place + i]`, counted from `rows`.
    Py_ssize_t place
    const float* rows


cdef struct Chunk:
    const int32_t* blocks
    const Read* reads
    Py_ssize_t n_reads
    Py_ssize_t width
    Py_ssize_t n_tokens
    float* out
    Py_ssize_t out_step


ctypedef fused Vector:
    Floats4
    Floats8
    Floats16


cdef inline void add_rows(
    const int n_vectors, const Vector* bias, const Chunk* chunk, Py_ssize_t token, Py_ssize_t column
) noexcept nogil:
    """Each sum waits for its last addition, so those of four tokens run side by side.

    They have names and a constant size, which lets the compiler keep them in registers.
    """
    cdef Vector[2] a, b, c, d
    cdef const int32_t* blocks
    cdef const float* rows
    cdef Py_ssize_t read, k, width = chunk.width
    for k in range(n_vectors):
        a[k] = b[k] = c[k] = d[k] = bias[k]
    for read in range(chunk.n_reads):
        rows = chunk.reads[read].rows + column
        blocks = chunk.blocks + chunk.reads[read].place + token
        for k in range(n_vectors):
            a[k] += (<const Vector*>(rows + blocks[0] * width))[k]
            b[k] += (<const Vector*>(rows + blocks[1] * width))[k]
            c[k] += (<const Vector*>(rows + blocks[2] * width))[k]
            d[k] += (<const Vector*>(rows + blocks[3] * width))[k]
    # The last four may run past the tokens. Their sums go to the last token, before its own.
    cdef float* out = chunk.out + token * chunk.out_step + column
    cdef Py_ssize_t last = chunk.n_tokens - 1 - token
    for k in range(n_vectors):
        (<Vector*>(out + min(3, last) * chunk.out_step))[k] = d[k]
        (<Vector*>(out + min(2, last) * chunk.out_step))[k] = c[k]
        (<Vector*>(out + min(1, last) * chunk.out_step))[k] = b[k]
        (<Vector*>out)[k] = a[k]


cdef inline void add_up(const int n_vectors, const Vector* bias, const Chunk* chunk) noexcept nogil:
    """So many vectors at a time, and the columns that are left over in the narrowest."""
    cdef Py_ssize_t token, column, step = n_vectors * sizeof(Vector) // sizeof(float)
    cdef const float* biases = <const float*>bias
    for token in range(0, chunk.n_tokens, 4):
        column = 0
        while column + step <= chunk.width:
            add_rows[Vector](n_vectors, <const Vector*>(biases + column), chunk, token, column)
            column += step
        while column < chunk.width:
            add_rows[Floats4](1, <const Floats4*>(biases + column), chunk, token, column)
            column += sizeof(Floats4) // sizeof(float)


cdef with_avx2 add_up_8(const float* bias, const Chunk* chunk) noexcept nogil:
    add_up[Floats8](2, <const Floats8*>bias, chunk)


cdef with_avx512 add_up_16(const float* bias, const Chunk* chunk) noexcept nogil:
    add_up[Floats16](1, <const Floats16*>bias, chunk)


@cython.final
cdef class PartialScores:
    """A block is named by its first row in `weights`. Block 0 is all zeros."""

    cdef object sources  # which keeps alive what the patterns point into
    cdef Pattern* patterns
    cdef Term* terms
    cdef Read* reads
    cdef Py_ssize_t n_patterns, n_reads, n_columns
    cdef Py_ssize_t span  # the most places that the tokens of one chunk read of a pattern
    cdef const float[:, ::1] weights
    cdef const float* bias
    cdef uint64_t template_hash

    def __init__(self, patterns, weights, Py_ssize_t bias_row, str template):
        """The patterns' keys are those of features of this `template`."""
        terms = [term for each in patterns for term in each.terms]
        reads = [(p, *read) for p, each in enumerate(patterns) for read in each.row_at.items()]
        self.n_patterns, self.n_reads = len(patterns), len(reads)
        self.n_columns = 1 + max([column for column, _ in terms], default=-1)
        self.span = CHUNK + 2 * max([abs(offset) for _, offset, _ in reads], default=0)
        self.weights, self.template_hash = weights, hash_text(template)
        self.bias, self.sources = &self.weights[bias_row, 0], [patterns]
        self.patterns = <Pattern*>self.allocate(len(patterns) * sizeof(Pattern))
        self.terms = <Term*>self.allocate(len(terms) * sizeof(Term))
        self.reads = <Read*>self.allocate(len(reads) * sizeof(Read))
        cdef Py_ssize_t i, p, offset, row, first_term = 0
        cdef Index keys
        for i, (column, offset) in enumerate(terms):
            self.terms[i] = Term(column, offset)
        for p, each in enumerate(patterns):
            keys = each.combinations
            self.patterns[p] = Pattern(
                first_term, len(each.terms), min(each.row_at), max(each.row_at),
                each.first_row, each.height, each.sees_edges, &keys.cells[0], keys.shift,
            )
            first_term += len(each.terms)
        for i, (p, offset, row) in enumerate(reads):
            offset -= self.patterns[p].first_offset
            self.reads[i] = Read(p * self.span + offset, &self.weights[row, 0])

    cdef void* allocate(self, Py_ssize_t n_bytes) except NULL:
        self.sources.append(np.zeros(1 + n_bytes // 8, np.uint64))
        return hashes_of(self.sources[len(self.sources) - 1])

    def score(self, tokens, list columns, block_of_value, scores, Py_ssize_t first_column):
        """Write the scores from this column on. `columns` is that of `CompiledTemplates`."""
        # Room for where each column is, for the keys of one pattern, and for each one's blocks.
        scratch = np.zeros(self.n_columns + self.span * (2 + self.n_patterns // 2), np.uint64)
        cdef const int32_t** starts_of_columns = <const int32_t**>hashes_of(scratch)
        cdef uint64_t* keys = <uint64_t*>starts_of_columns + self.n_columns
        cdef int32_t* blocks = <int32_t*>(keys + self.span)
        point_to_rows(columns, len(scores), starts_of_columns, self.n_columns)

        starts, hashes = tokens.starts, tokens.lexicon.hashes
        cdef const int64_t* edges = positions_of(starts)
        cdef Py_ssize_t doc, first, n_documents = len(starts) - 1
        cdef const int32_t* known = ids_of(block_of_value)
        cdef Py_ssize_t n_singles = block_of_value.shape[1]  # the patterns of one term
        cdef float* out = floats_of(scores) + first_column
        cdef Text text = Text(starts_of_columns, 0, 0, hashes_of(hashes))
        cdef Chunk chunk = Chunk(
            blocks, self.reads, self.n_reads, self.weights.shape[1], 0, NULL, scores.shape[1]
        )
        with nogil:
            for doc in range(n_documents):
                first = text.start = edges[doc]
                text.stop = edges[doc + 1]
                while first < text.stop:
                    chunk.n_tokens = min(CHUNK, text.stop - first)
                    chunk.out = out + first * chunk.out_step
                    self.find_blocks(text, first, chunk.n_tokens, known, n_singles, keys, blocks)
                    if PROCESSOR_LANES >= 16:
                        add_up_16(self.bias, &chunk)
                    elif PROCESSOR_LANES >= 8:
                        add_up_8(self.bias, &chunk)
                    else:
                        add_up[Floats4](2, <const Floats4*>self.bias, &chunk)
                    first += chunk.n_tokens

    cdef inline void find_blocks(
        self,
        Text text,
        Py_ssize_t first,
        Py_ssize_t n_tokens,
        const int32_t* block_of_value,
        Py_ssize_t n_singles,
        uint64_t* keys,
        int32_t* blocks,
    ) noexcept nogil:
        """Each pattern's block at each place that the tokens from `first` on will read."""
        cdef const float* weights = &self.weights[0, 0]
        cdef Py_ssize_t p, i, n, row, width = self.weights.shape[1]
        cdef const int32_t* values
        cdef Pattern pattern
        cdef Term term
        for p in range(self.n_patterns):
            pattern = self.patterns[p]
            n = n_tokens + pattern.last_offset - pattern.first_offset
            if pattern.n_terms == 1:
                term = self.terms[pattern.first_term]
                values = values_read(term, pattern, text, first, n, blocks)
                for i in range(n):
                    blocks[i] = block_of_value[values[i] * n_singles]
                block_of_value += 1
            else:
                self.look_up(pattern, text, first, n, keys, blocks)
            # Measured: for blocks of one row, asking ahead costs as much as it saves.
            for row in range(pattern.height if pattern.height > 1 else 0):
                for i in range(n):
                    prefetch(weights + (blocks[i] + row) * width)
            blocks += self.span

    cdef inline void look_up(
        self,
        Pattern pattern,
        Text text,
        Py_ssize_t first,
        Py_ssize_t n,
        uint64_t* keys,
        int32_t* blocks,
    ) noexcept nogil:
        """The keys are `with_value`'s, but for ABSENT: as the empty text, it matches no feature."""
        cdef const int32_t* values
        cdef Py_ssize_t i, term
        cdef int32_t found
        for i in range(n):
            keys[i] = EMPTY
        for term in range(pattern.first_term, pattern.first_term + pattern.n_terms):
            values = values_read(self.terms[term], pattern, text, first, n, blocks)
            for i in range(n):
                keys[i] = extend(keys[i], text.hashes[values[i]])
        for i in range(n):
            keys[i] ^= self.template_hash
            prefetch(&pattern.cells[home(keys[i], pattern.shift)])
        for i in range(n):
            found = pattern.cells[probe(pattern.cells, pattern.shift, keys[i])].id
            blocks[i] = (pattern.first_row + found * pattern.height) * (found >= 0)


cdef point_to_rows(list parts, Py_ssize_t n_tokens, const int32_t** rows, Py_ssize_t n_rows):
    """Write where the first `n_rows` rows of some matrices and vectors start."""
    cdef const int32_t* start
    cdef Py_ssize_t row, n = 0
    for part in parts:
        start = ids_of(part)
        for row in range(min(<Py_ssize_t>part.size // max(n_tokens, 1), n_rows - n)):
            rows[n], n = start + row * n_tokens, n + 1
    if n_tokens and n < n_rows:
        raise ValueError("An attribute has fewer values than there are tokens.")
