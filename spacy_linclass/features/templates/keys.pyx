# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
# cython: cdivision=True
"""The kernel behind the rows: columns of attribute values in, feature keys out."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from spacy_linclass.features.tokens.columns cimport ABSENT, value_at
from spacy_linclass.linear.hashing cimport EMPTY, with_template, with_value

import numpy as np

from spacy_linclass.linear.arrays import starts_of
from spacy_linclass.linear.hashing import hash_text

cdef enum:
    BLOCK = 64  # tokens whose keys are made together, one slot at a time


@cython.final
cdef class SlotKeys:
    """Makes the key, and on demand the name, of the feature that each `Slot` gives each token."""

    cdef list slots
    cdef const uint64_t[::1] name_keys
    cdef const uint8_t[::1] sees_edges
    cdef const int64_t[::1] term_starts
    cdef const int32_t[:, ::1] terms
    cdef Py_ssize_t reach  # the largest offset, to either side

    def __init__(self, slots):
        self.slots = list(slots)
        names, terms, sees_edges = ([slot[i] for slot in self.slots] for i in range(3))
        self.name_keys = np.array([hash_text(name) for name in names], dtype=np.uint64)
        self.sees_edges = np.array(sees_edges, dtype=np.uint8)
        self.term_starts = starts_of([len(group) for group in terms])
        self.terms = np.array(sum(terms, ()), dtype=np.int32).reshape(-1, 2)
        self.reach = np.abs(np.asarray(self.terms)[:, 1]).max(initial=0)

    def __len__(self):
        return len(self.slots)

    def __reduce__(self):
        return SlotKeys, (self.slots,)

    def keys(
        self, const int32_t[:, ::1] columns, const int64_t[::1] starts, const uint64_t[::1] hashes
    ):
        """The key for each token and slot, or 0 where the slot does not fire."""
        cdef Py_ssize_t n_slots = len(self), width = BLOCK + 2 * self.reach
        result = np.empty(columns.shape[1] * n_slots, dtype=np.uint64)
        cdef uint64_t[::1] keys = result
        # The hashes of the values in and around one block of tokens.
        cdef uint64_t[:, ::1] window = np.empty((columns.shape[0], width), dtype=np.uint64)
        cdef uint64_t block[BLOCK]
        cdef Py_ssize_t doc, start, stop, first, n, column, slot, token, i
        cdef int32_t value
        with nogil:
            for doc in range(starts.shape[0] - 1):
                first = start = starts[doc]
                stop = starts[doc + 1]
                while first < stop:
                    n = min(BLOCK, stop - first)
                    for column in range(columns.shape[0]):
                        for i in range(n + 2 * self.reach):
                            token = first + i - self.reach
                            value = value_at(&columns[column, 0], token, start, stop)
                            window[column, i] = hashes[value] * (value != ABSENT)
                    for slot in range(n_slots):
                        self.fill(block, n, slot, &window[0, self.reach], width)
                        if not self.sees_edges[slot]:
                            self.clear_outside(block, n, slot, start - first, stop - first)
                        for i in range(n):
                            keys[(first + i) * n_slots + slot] = block[i]
                    first += n
        return result

    cdef inline void fill(
        self, uint64_t* block, Py_ssize_t n, Py_ssize_t slot, const uint64_t* window, int width
    ) noexcept nogil:
        cdef Py_ssize_t i, term
        cdef const uint64_t* values
        cdef uint64_t name_key = self.name_keys[slot]
        for i in range(n):
            block[i] = EMPTY
        for term in range(self.term_starts[slot], self.term_starts[slot + 1]):
            values = window + self.terms[term, 0] * width + self.terms[term, 1]
            for i in range(n):
                block[i] = with_value(block[i], values[i])
        for i in range(n):
            block[i] = with_template(block[i], name_key)

    cdef inline void clear_outside(
        self, uint64_t* block, Py_ssize_t n, Py_ssize_t slot, Py_ssize_t start, Py_ssize_t stop
    ) noexcept nogil:
        cdef Py_ssize_t i, term
        for term in range(self.term_starts[slot], self.term_starts[slot + 1]):
            for i in range(min(n, start - self.terms[term, 1])):
                block[i] = 0
            for i in range(max(0, stop - self.terms[term, 1]), n):
                block[i] = 0

    def names(self, const int32_t[:, ::1] columns, starts, list values, positions):
        """Spell out the features at some positions of the array that `keys` returned."""
        cdef const int64_t[::1] tokens = positions // len(self)
        cdef const int64_t[::1] slots = positions % len(self)
        cdef const int64_t[::1] docs = np.searchsorted(starts, tokens, side="right") - 1
        cdef const int64_t[::1] edges = starts
        cdef Py_ssize_t i, term, token
        cdef const int32_t* column
        cdef list parts, names = []
        for i in range(tokens.shape[0]):
            parts = [self.slots[slots[i]][0]]
            for term in range(self.term_starts[slots[i]], self.term_starts[slots[i] + 1]):
                column, token = &columns[self.terms[term, 0], 0], tokens[i] + self.terms[term, 1]
                parts.append("=" if len(parts) == 1 else " ")
                parts.append(values[value_at(column, token, edges[docs[i]], edges[docs[i] + 1])])
            names.append("".join(parts))
        return names
