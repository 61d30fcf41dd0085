# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""The words of some documents as keys, from Docs or straight from strings.

Making a Doc takes longer than categorizing it, so `of_texts` cuts strings as our tokenizer would.
"""

from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from spacy_linclass.linear.hashing cimport EMPTY, end_text, extend
from spacy_linclass.linear.index cimport Cell, probe
from spacy_linclass.linear.buffers cimport hashes_of, ids_of, positions_of

from unicodedata import category

import numpy as np
from spacy.attrs import ORTH

cdef extern from "Python.h":
    Py_UCS4 PyUnicode_READ(int kind, const void* data, Py_ssize_t index) nogil

JOINERS = "\u00ad\u200c\u200d"
"""The soft hyphen, and the zero-width marks that stand inside Persian and Indic words."""


cdef class WordKeys:
    """Document i has the words `keys[starts[i]:starts[i + 1]]`. Equal words have equal keys."""

    def __init__(self, documents, starts, keys, offsets=None, ends=None):
        self.documents, self.arrays = documents, (starts, keys, offsets, ends)
        self.starts, self.keys = positions_of(starts), hashes_of(keys)
        if offsets is not None:
            self.offsets, self.ends = positions_of(offsets), positions_of(ends)

    def __len__(self):
        return len(self.documents)

    cdef tuple numbered(self, Index types):
        """Each word's id among the `types`, and the spelling of those that have just joined."""
        cdef Py_ssize_t document, i, n_old = types.size, n_documents = len(self.documents)
        result = np.empty(self.starts[n_documents], np.int32)
        cdef int32_t* ids = ids_of(result)
        cdef const Cell* cells = &types.cells[0]
        cdef list new = []
        with nogil:
            for i in range(self.starts[n_documents]):
                # spaCy's id of the empty string is 0, which an index takes for "nothing".
                ids[i] = cells[probe(cells, types.shift, ~self.keys[i])].id
        for document in range(n_documents):
            for i in range(self.starts[document], self.starts[document + 1]):
                if ids[i] < 0:
                    ids[i] = types.add_one(~self.keys[i])
                    if ids[i] == n_old + len(new):
                        new.append(self.spelled(document, i))
        return result, new

    cdef str spelled(self, Py_ssize_t document, Py_ssize_t word):
        if not self.offsets:
            return self.documents[document].vocab.strings[self.keys[word]]
        cdef str text = self.documents[document]
        return text[self.offsets[word] : self.ends[word]]


def of_docs(list docs):
    cdef list arrays = [doc.to_array(ORTH) for doc in docs]
    keys = arrays[0] if len(docs) == 1 else np.concatenate(arrays)
    cdef WordKeys words = WordKeys(docs, np.zeros(len(docs) + 1, np.int64), keys)
    cdef Py_ssize_t i
    for i in range(len(docs)):
        words.starts[i + 1] = words.starts[i] + len(arrays[i])
    return words


def of_texts(list texts):
    """Without white space."""
    return cut(texts, False)[0]


cdef struct Text:
    const void* data
    Py_ssize_t width, length


def cut(list texts, bint keeps_space):
    """The words; where each string's words start; and for each word its first character, its end,
    and whether a blank follows it.

    With `keeps_space`, white space is a token as in a Doc: all but one blank after a word.
    """
    texts = [each if type(each) is str else str.__str__(each) for each in texts]
    cdef Py_ssize_t document, start, end, i, n = 0, n_documents = len(texts)
    room, starts = np.empty(n_documents * sizeof(Text) // 8, "u8"), np.zeros(n_documents + 1, "i8")
    cdef Text* given = <Text*>hashes_of(room)
    for document, each in enumerate(texts):
        given[document] = Text(PyUnicode_DATA(each), PyUnicode_KIND(each), len(each))
    keys, offsets, ends, blanks = np.empty((4, sum(map(len, texts))), np.int64)
    cdef WordKeys words = WordKeys(texts, starts, keys, offsets, ends)
    cdef int64_t* has_blank = positions_of(blanks)
    cdef uint64_t key
    cdef bint is_kept
    cdef Text text
    with nogil:
        for document in range(n_documents):
            text, start = given[document], 0
            while start < text.length:
                key, end = EMPTY, token_end(text, start)
                for i in range(start, end):
                    key = extend(key, at(text, i))
                words.keys[n] = end_text(key, end - start)
                words.offsets[n], words.ends[n] = start, end
                has_blank[n] = end < text.length and at(text, end) == " "
                is_kept = keeps_space or kind_of(at(text, start)) != SPACE
                start = end + has_blank[n]
                n += is_kept
            words.starts[document + 1] = n
    return words, starts, offsets[:n], ends[:n], blanks[:n]


cdef enum:
    UNSEEN = 0
    LETTER = 1
    DIGIT = 2
    MARK = 4
    SPACE = 8
    OTHER = 16

cdef uint8_t KINDS[0x110000]  # of each character, found when it is first met


cdef inline Py_ssize_t token_end(Text text, Py_ssize_t start) noexcept nogil:
    """A run of letters and marks, or of white space; or else a run of digits, or any one
    character, and then marks."""
    cdef int kind = kind_of(at(text, start))
    if kind == LETTER:
        return run_end(text, start + 1, LETTER | MARK)
    if kind == SPACE:
        return run_end(text, start + 1, SPACE)
    return run_end(text, run_end(text, start + 1, kind & DIGIT), MARK)


cdef inline Py_ssize_t run_end(Text text, Py_ssize_t end, int kinds) noexcept nogil:
    while end < text.length and kind_of(at(text, end)) & kinds:
        end += 1
    return end


cdef inline Py_UCS4 at(Text text, Py_ssize_t i) noexcept nogil:
    return PyUnicode_READ(text.width, text.data, i)


cdef inline int kind_of(Py_UCS4 character) noexcept nogil:
    if KINDS[character] == UNSEEN:
        find_kind(character)
    return KINDS[character]


cdef void find_kind(Py_UCS4 character) noexcept with gil:
    if character.isalnum():
        KINDS[character] = DIGIT if character.isdecimal() else LETTER
    elif category(character)[0] == "M" or character in <str>JOINERS:
        KINDS[character] = MARK
    else:
        KINDS[character] = SPACE if character.isspace() else OTHER
