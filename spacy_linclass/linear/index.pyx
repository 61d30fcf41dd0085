# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""A hash table that numbers 64-bit keys in the order of their arrival."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from spacy_linclass.linear.prefetch cimport prefetch

import numpy as np

cdef enum:
    LOOKAHEAD = 64


CELL = np.dtype([("key", np.uint64), ("id", np.int32)], align=True)


@cython.final
cdef class Index:
    """Open addressing with linear probing. Threads may share `find`, but `add` must run alone."""

    def __init__(self, keys=(), capacity=0):
        self.allocate(max(4, (2 * max(len(keys), capacity)).bit_length()))
        self.add(np.asarray(keys, dtype=np.uint64))

    def __len__(self):
        return self.size

    def __reduce__(self):
        return Index, (self.keys(),)

    def keys(self):
        """All keys, in the order of their ids."""
        cells = np.asarray(self.cells)
        used = cells[cells["id"] >= 0]
        keys = np.empty(self.size, dtype=np.uint64)
        keys[used["id"]] = used["key"]
        return keys

    def find(self, const uint64_t[::1] keys):
        """The id of each key, or -1."""
        result = np.empty(keys.shape[0], dtype=np.int32)
        cdef int32_t[::1] ids = result
        cdef Cell[::1] held = self.cells
        cdef const Cell* cells = &held[0]
        cdef int shift = self.shift
        cdef Py_ssize_t i
        with nogil:
            for i in range(keys.shape[0]):
                if i + LOOKAHEAD < keys.shape[0]:
                    prefetch(&cells[home(keys[i + LOOKAHEAD], shift)])
                ids[i] = cells[probe(cells, shift, keys[i])].id
        return result

    def add(self, const uint64_t[::1] keys):
        """Return the id of each key, and the position in `keys` at which each new id was given.

        The key 0 stands for "nothing": it is never added, and its id is -1.
        """
        result = np.empty(keys.shape[0], dtype=np.int32)
        arrivals = np.empty(keys.shape[0], dtype=np.int64)
        cdef int32_t[::1] ids = result
        cdef int64_t[::1] first_seen = arrivals
        cdef Py_ssize_t i, size, old_size = self.size
        for i in range(keys.shape[0]):
            if i + LOOKAHEAD < keys.shape[0]:
                prefetch(&self.cells[home(keys[i + LOOKAHEAD], self.shift)])
            size = self.size
            ids[i] = self.add_one(keys[i])
            if self.size > size:
                first_seen[size - old_size] = i
        return result, arrivals[: self.size - old_size]

    cdef int32_t add_one(self, uint64_t key) except -2:
        cdef Py_ssize_t at = probe(&self.cells[0], self.shift, key)
        if self.cells[at].id < 0 and key != 0:
            if 2 * self.size >= self.cells.shape[0]:
                self.enlarge()
                at = probe(&self.cells[0], self.shift, key)
            self.cells[at] = Cell(key, self.size)
            self.size += 1
        return self.cells[at].id

    cdef void allocate(self, int bits):
        cells = np.zeros(<Py_ssize_t>1 << bits, dtype=CELL)
        cells["id"] = -1
        self.cells = cells
        self.shift = 64 - bits

    cdef void enlarge(self):
        cdef Cell[::1] old = self.cells
        cdef Py_ssize_t i
        self.allocate(65 - self.shift)
        for i in range(old.shape[0]):
            if old[i].id >= 0:
                self.cells[probe(&self.cells[0], self.shift, old[i].key)] = old[i]
