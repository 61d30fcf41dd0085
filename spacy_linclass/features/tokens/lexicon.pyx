# cython: language_level=3
"""A cache of word types and attribute values, so that Python works per type and not per token."""

from libc.stdint cimport int32_t, uint64_t

from spacy_linclass.features.tokens cimport columns
from spacy_linclass.features.tokens.word_keys cimport WordKeys
from spacy_linclass.linear.hashing cimport hash_text
from spacy_linclass.linear.index cimport Index
from spacy_linclass.linear.buffers cimport hashes_of, ids_of

from threading import RLock

import numpy as np

from spacy_linclass.features.tokens.words import is_oddly_spaced, plain, word_function
from spacy_linclass.linear.arrays import with_room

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
    cdef readonly object oddly_spaced  # for each type, since its plain word no longer shows that
    cdef Index value_index, types
    cdef list words
    cdef dict attributes, constants
    cdef object lock

    def __init__(self):
        self.values, self.value_index = [], Index()
        self.hashes = np.zeros(0, dtype=np.uint64)
        self.types, self.words, self.attributes, self.constants = Index(), [], {}, {}
        self.oddly_spaced = np.zeros(0, dtype=bool)
        self.lock = RLock()
        self.value_ids(["", START, END, "False", "True"])

    def __reduce__(self):
        return Lexicon, ()

    @property
    def is_full(self):
        return len(self.words) + len(self.values) > CAPACITY

    def value_ids(self, values):
        """Number the values, taken as strings. The empty string is ABSENT."""
        result = np.empty(len(values), np.int32)
        cdef int32_t* ids = ids_of(result)
        cdef uint64_t* hashes
        cdef uint64_t key
        cdef Py_ssize_t i
        with self.lock:
            self.hashes = with_room(self.hashes, len(self.values) + len(values))
            hashes = hashes_of(self.hashes)
            for i in range(len(values)):
                text = str(values[i])
                key = hash_text(text) or 1  # an index takes 0 for "nothing"
                ids[i] = self.value_index.add_one(key)
                if ids[i] == len(self.values):
                    hashes[ids[i]] = key
                    self.values.append(text)
        return result

    def type_ids(self, WordKeys given):
        """Number the words."""
        with self.lock:
            try:
                ids, new = given.numbered(self.types)
                if new:
                    first, stop = len(self.words), len(self.words) + len(new)
                    self.oddly_spaced = with_room(self.oddly_spaced, stop)
                    self.oddly_spaced[first:stop] = list(map(is_oddly_spaced, new))
                    self.words += list(map(plain, new))
            except BaseException:  # such as Ctrl-C, which must not leave a type without its word
                self.types = Index(self.types.keys()[: len(self.words)])
                raise
        return ids

    def constant_ids(self, tuple values):
        """`value_ids`, remembered."""
        if values not in self.constants:
            self.constants.setdefault(values, self.value_ids(values))  # a kernel may point into it
        return self.constants[values]

    def attribute(self, name):
        """For each type, the id of its value for one of the attributes in `words`."""
        return self.table(name, self.ids_of_attribute)

    def several(self, tuple names):
        """Types by attributes."""
        return self.table(names, self.ids_of_attributes)

    cpdef table(self, key, numbers_of):
        """A row for each type, kept under `key`. `numbers_of(key, words)` gives the new rows."""
        table, n_done = self.attributes.get(key, (None, -1))
        if n_done == len(self.words):
            return table
        with self.lock:
            table, n_done = self.attributes.get(key, (None, 0))
            n_types = len(self.words)
            new = np.ascontiguousarray(numbers_of(key, self.words[n_done:]), np.int32)
            table = new if table is None else with_room(table, n_types, *new.shape[1:])
            table[n_done:n_types] = new
            self.attributes[key] = table, n_types
            return table

    def ids_of_attribute(self, name, list words):
        values = word_function(name)(words)
        return flag_ids(values) if values and type(values[0]) is bool else self.value_ids(values)

    def ids_of_attributes(self, names, list words):
        return np.array([self.ids_of_attribute(name, words) for name in names]).T
