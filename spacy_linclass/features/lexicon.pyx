# cython: language_level=3
"""A cache of word types and attribute values, so that Python works per type and not per token."""

from libc.stdint cimport int32_t, uint64_t

from spacy_linclass.features cimport columns
from spacy_linclass.linear.hashing cimport hash_text

from threading import RLock

import numpy as np

from spacy_linclass.features.words import plain, word_function
from spacy_linclass.linear.arrays import with_room
from spacy_linclass.linear.index import Index

ABSENT, BEFORE_START, AFTER_END = columns.ABSENT, columns.BEFORE_START, columns.AFTER_END
FALSE, TRUE = columns.FALSE, columns.TRUE
START, END = "<start>", "<end>"

# Types plus values. The owner replaces a full lexicon, which bounds memory on endless streams.
CAPACITY = 300_000


cdef class Lexicon:
    """Numbers word types and values. It keeps its own strings, since spaCy's may be transient."""

    cdef readonly list values
    cdef readonly object hashes
    cdef dict ids_of_values
    cdef object types
    cdef list words
    cdef dict attributes
    cdef object lock

    def __init__(self):
        self.values, self.ids_of_values = [], {}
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
        result = np.empty(len(values), dtype=np.int32)
        cdef int32_t[::1] ids = result
        cdef uint64_t[::1] hashes
        cdef Py_ssize_t i
        with self.lock:
            hashes = self.hashes = with_room(self.hashes, len(self.values) + len(values))
            for i, value in enumerate(values):
                if value is True or value is False:
                    ids[i] = columns.TRUE if value else columns.FALSE
                    continue
                text = str(value)
                ids[i] = self.ids_of_values.setdefault(text, len(self.values))
                if ids[i] == len(self.values):
                    hashes[ids[i]] = hash_text(text)
                    self.values.append(text)
        return result

    def type_ids(self, string_ids, strings_at):
        """Number spaCy's string ids. `strings_at` spells out those at some positions."""
        # The empty string has the id 0, which an index takes for "nothing".
        keys = ~string_ids
        with self.lock:
            types = self.types.find(keys)
            missing = np.flatnonzero(types < 0)
            if len(missing):
                new_keys, firsts = np.unique(keys[missing], return_index=True)
                self.words += [plain(text) for text in strings_at(missing[firsts])]
                self.types.add(new_keys)
                types[missing] = self.types.find(keys[missing])
            return types.astype(np.intp)  # as numpy wants its indices

    def attribute(self, name):
        """For each type, the id of its value for one of the attributes in `words`."""
        with self.lock:
            table, n_done = self.attributes.get(name) or (np.zeros(0, dtype=np.int32), 0)
            n_types = len(self.words)
            if n_done < n_types:
                function = word_function(name)
                table = with_room(table, n_types)
                table[n_done:n_types] = self.value_ids([function(w) for w in self.words[n_done:]])
                self.attributes[name] = table, n_types
            return table
