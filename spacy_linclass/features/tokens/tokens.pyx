# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""Docs as arrays. It is compiled because on one short text, calls take longer than the work."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from spacy_linclass.features.tokens.columns cimport FALSE, TRUE
from spacy_linclass.linear.buffers cimport flags_of, hashes_of, ids_of, positions_of

import numpy as np
from spacy.attrs import IDS

from spacy_linclass.features.tokens.lexicon import Lexicon
from spacy_linclass.features.tokens.scans import take, take_rows
from spacy_linclass.features.tokens.word_keys import WordKeys, cut
from spacy_linclass.linear.arrays import starts_of


cdef class Tokens:
    """The tokens of several documents, laid end to end and read as columns."""

    cdef readonly object docs, lexicon, resources
    cdef public object starts
    cdef dict computed

    def __init__(self, docs, lexicon, resources=None):
        """`resources` gives the word lists and tables, by the attribute that reads each."""
        self.docs, self.lexicon, self.resources, self.computed = docs, lexicon, resources, {}
        self.starts = np.zeros(len(docs) + 1, np.int64)
        cdef int64_t* starts = positions_of(self.starts)
        cdef Py_ssize_t i
        for i in range(len(docs)):
            starts[i + 1] = starts[i] + len(docs[i])

    def __len__(self):
        return positions_of(self.starts)[len(self.docs)]

    def shared(self, column):
        """Compute a column once, however many attributes need it."""
        if column not in self.computed:
            self.computed[column] = column(self)
        return self.computed[column]

    def stored(self, name):
        """One of the columns that `Doc.to_array` knows, such as ORTH."""
        if name not in self.computed:
            self.load(name)
        return self.computed[name]

    def load(self, *names):
        """Several columns in one visit to the Docs cost less than one at a time."""
        cdef list attributes = [IDS[name] for name in names]
        cdef list tables = [doc.to_array(attributes) for doc in self.docs]
        cdef Py_ssize_t k, t, n, width = len(names), n_tokens = sum(map(len, tables))
        cdef const uint64_t* cells
        cdef uint64_t* out
        for k in range(width):
            column = np.empty(n_tokens, np.uint64)
            out = hashes_of(column)
            for table in tables:
                cells, n = hashes_of(table), len(table)
                for t in range(n):
                    out[t] = cells[t * width + k]
                out += n
            self.computed[names[k]] = column

    def types(self, stored="ORTH"):
        """The number that the lexicon gives each token's word."""
        key = stored, None
        if key not in self.computed:
            words = WordKeys(self.docs, self.starts, self.stored(stored))
            self.computed[key] = self.lexicon.type_ids(words)
        return self.computed[key]

    def of_words(self, name, stored="ORTH"):
        """One of the attributes in `words`, of the text or of another stored column of strings."""
        key = stored, name
        if key not in self.computed:
            types = self.types(stored)
            self.computed[key] = take(self.lexicon.attribute(name), types)
        return self.computed[key]

    def of_several(self, names):
        """`of_words` for each of the names, as the rows of a matrix."""
        types = self.types()
        return take_rows(self.lexicon.several(names), types)

    def texts(self):
        """As `Doc.text`, which would make an object of each token."""
        words, blanks = self.stored("ORTH").tolist(), self.stored("SPACY").tolist()
        cdef list texts = [], pieces
        cdef dict known = {}
        cdef Py_ssize_t i, t
        for i, doc in enumerate(self.docs):
            pieces = []
            for t in range(self.starts[i], self.starts[i + 1]):
                if words[t] not in known:
                    known[words[t]] = doc.vocab.strings[words[t]]
                pieces.append(known[words[t]])
                if blanks[t]:
                    pieces.append(" ")
            texts.append("".join(pieces))
        return texts

    def offsets(self):
        """Each token's first character, in its document."""
        return self.stored("IDX").astype(np.int64)

    def of_stored_flag(self, name):
        """The id of True or False, for a stored column such as SPACY."""
        column = self.stored(name)
        result = np.empty(len(column), np.int32)
        cdef const uint64_t* flags = hashes_of(column)
        cdef int32_t* out = ids_of(result)
        cdef Py_ssize_t t, n = len(column)
        for t in range(n):
            out[t] = FALSE + (flags[t] != 0)
        return result

    def where(self, flag):
        """Whether each token's word has one of the flags in `words`."""
        if flag in self.computed:
            return self.computed[flag]
        types = self.types()
        table, result = self.lexicon.attribute(flag), np.empty(len(types), bool)
        cdef const int32_t* of_type = ids_of(table)
        cdef const int32_t* type_of = ids_of(types)
        cdef uint8_t* out = flags_of(result)
        cdef Py_ssize_t t
        for t in range(len(types)):
            out[t] = of_type[type_of[t]] == TRUE
        self.computed[flag] = result
        return result

    @property
    def is_space(self):
        return self.where("is_space")

    def oddly_spaced_docs(self):
        """The numbers of those that have such a token."""
        types = self.types()
        table = self.lexicon.oddly_spaced
        cdef const uint8_t* is_odd = flags_of(table)
        cdef const int32_t* type_of = ids_of(types)
        cdef const int64_t* starts = positions_of(self.starts)
        cdef Py_ssize_t doc, t
        cdef set found = set()
        for doc in range(len(self.docs)):
            for t in range(starts[doc], starts[doc + 1]):
                if is_odd[type_of[t]]:
                    found.add(doc)
        return found

    def without_spaces(self, column):
        """The column without its white space tokens, and where each document now starts."""
        is_kept = ~self.is_space
        return column[is_kept], starts_of(is_kept)[self.starts]

    @property
    def is_first(self):
        """Whether each token opens its document."""
        flags = np.zeros(len(self) + 1, dtype=bool)
        flags[self.starts] = True
        return flags[: len(self)]


cdef class TextTokens(Tokens):
    """Those that our tokenizer would give some strings. Of the stored columns, they have only the
    words, SPACY and IDX."""

    cdef readonly object first_characters, end_characters

    def __init__(self, texts, lexicon, resources=None):
        super().__init__(texts, lexicon, resources)
        words, self.starts, self.first_characters, self.end_characters, blanks = cut(texts, True)
        self.computed = {("ORTH", None): lexicon.type_ids(words), "SPACY": blanks}
        self.computed["IDX"] = self.first_characters

    def texts(self):
        return self.docs


class TokenReader:
    """Reads Docs with one cache of word types, which starts again whenever it is full."""

    def __init__(self):
        self.lexicon = Lexicon()

    def __call__(self, docs, resources=None):
        return Tokens(docs, self._with_room(), resources)

    def of_texts(self, texts, resources=None):
        return TextTokens(texts, self._with_room(), resources)

    def _with_room(self):
        if self.lexicon.is_full:
            self.lexicon = Lexicon()
        return self.lexicon
