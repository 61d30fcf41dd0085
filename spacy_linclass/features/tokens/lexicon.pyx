# cython: language_level=3
"""A cache of word types and attribute values, so that Python works per type and not per token."""

from libc.stdint cimport uint64_t

from spacy_linclass.features.tokens cimport columns
from spacy_linclass.linear.hashing cimport hash_text

from threading import RLock

import numpy as np

from spacy_linclass.features.tokens.words import plain, word_function
from spacy_linclass.linear.arrays import with_room
from spacy_linclass.linear.index import Index

ABSENT, BEFORE_START, AFTER_END = columns.ABSENT, columns.BEFORE_START, columns.AFTER_END
FALSE, TRUE = columns.FALSE, columns.TRUE
START, END = "<start>", "<end>"

# Types plus values. The owner replaces a full lexicon, which bounds memory on endless streams.
CAPACITY = 300_000


cdef flag_ids(list flags):
    return np.frombuffer(bytes(flags), dtype=np.uint8) + FALSE


cdef class Lexicon:
    """Numbers word types and values. It keeps its own strings, since spaCy's may be transient."""

    cdef readonly list values
    cdef readonly object hashes
    cdef object value_index
    cdef object types
    cdef list words
    cdef dict attributes
    cdef object lock

    def __init__(self):
        self.values, self.value_index = [], Index()
        self.hashes = np.zeros(0, dtype=np.uint64)
        self.types, self.words, self.attributes = Index(), [], {}
        self.lock = RLock()
        self.value_ids(["", START, END, "False", "True"])

    def __reduce__(self):
        return Lexicon, ()

    @property
    def is_full(self):
        return len(self.words) + len(self.values) > CAPACITY

    def value_ids(self, values):
        """Number the values, taken as strings. The empty string is ABSENT."""
        cdef list texts = [str(value) for value in values]
        hashes = np.empty(len(texts), dtype=np.uint64)
        cdef uint64_t[::1] keys = hashes
        cdef Py_ssize_t i
        for i in range(len(texts)):
            keys[i] = hash_text(texts[i]) or 1  # an index takes 0 for "nothing"
        with self.lock:
            n_old = len(self.values)
            self.hashes = with_room(self.hashes, n_old + len(texts))
            ids, arrivals = self.value_index.add(hashes)
            self.hashes[n_old : n_old + len(arrivals)] = hashes[arrivals]
            self.values += [texts[i] for i in arrivals.tolist()]
        return ids

    def type_ids(self, string_ids, strings_at):
        """Number spaCy's string ids. `strings_at` spells out those at some positions."""
        # The empty string has the id 0, which an index takes for "nothing".
        keys = ~string_ids
        with self.lock:
            types = self.types.find(keys)
            missing = np.flatnonzero(types < 0)
            if len(missing):
                firsts = missing[Index().add(keys[missing])[1]]
                self.words += [plain(text) for text in strings_at(firsts)]
                types[missing] = self.types.add(keys[missing])[0]
            return types

    def attribute(self, name):
        """For each type, the id of its value for one of the attributes in `words`."""

        def value_ids(words):
            values = word_function(name)(words)
            return flag_ids(values) if type(values[0]) is bool else self.value_ids(values)

        return self.table(name, value_ids)

    def table(self, key, numbers_of):
        """A number for each type, kept under `key`. `numbers_of` gives them for a list of words."""
        with self.lock:
            table, n_done = self.attributes.get(key) or (np.zeros(0, dtype=np.int32), 0)
            n_types = len(self.words)
            if n_done < n_types:
                table = with_room(table, n_types)
                table[n_done:n_types] = numbers_of(self.words[n_done:])
                self.attributes[key] = table, n_types
            return table
