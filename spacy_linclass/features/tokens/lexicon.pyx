# cython: language_level=3
"""A cache of word types and attribute values, so that Python works per type and not per token."""

from libc.stdint cimport int32_t, uint64_t

from spacy_linclass.features.tokens cimport columns
from spacy_linclass.linear.hashing cimport hash_text
from spacy_linclass.linear.index cimport Index
from spacy_linclass.linear.buffers cimport hashes_of, ids_of

from threading import RLock

import numpy as np

from spacy_linclass.features.tokens.words import plain, word_function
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
    cdef object value_index
    cdef Index types
    cdef list words
    cdef dict attributes, constants
    cdef object lock

    def __init__(self):
        self.values, self.value_index = [], Index()
        self.hashes = np.zeros(0, dtype=np.uint64)
        self.types, self.words, self.attributes, self.constants = Index(), [], {}, {}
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
        result = np.empty(len(string_ids), np.int32)
        cdef const uint64_t* keys = hashes_of(string_ids)
        cdef int32_t* types = ids_of(result)
        cdef list firsts = []
        cdef Py_ssize_t i
        with self.lock:
            try:
                for i in range(len(result)):
                    # The empty string has the id 0, which an index takes for "nothing".
                    types[i] = self.types.add_one(~keys[i])
                    if types[i] == len(self.words) + len(firsts):
                        firsts.append(i)
                if firsts:
                    self.words += [plain(text) for text in strings_at(np.array(firsts))]
            except BaseException:  # such as Ctrl-C, which must not leave a type without its word
                self.types = Index(self.types.keys()[: len(self.words)])
                raise
        return result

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
            n_types, new = len(self.words), np.asarray(numbers_of(key, self.words[n_done:]), "i4")
            table = new if table is None else with_room(table, n_types, *new.shape[1:])
            table[n_done:n_types] = new
            self.attributes[key] = table, n_types
            return table

    def ids_of_attribute(self, name, list words):
        values = word_function(name)(words)
        return flag_ids(values) if values and type(values[0]) is bool else self.value_ids(values)

    def ids_of_attributes(self, names, list words):
        new = slice(len(self.words) - len(words), len(self.words))
        return np.stack([self.attribute(name)[new] for name in names], axis=1)
