# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""The words of some documents as keys, from Docs or straight from strings.

Making a Doc takes longer than categorizing it, so `of_texts` cuts strings as our tokenizer would.
"""

from libc.stdint cimport int32_t, int64_t, uint64_t

from spacy_linclass.linear.hashing cimport EMPTY, end_text, extend
from spacy_linclass.linear.buffers cimport hashes_of, ids_of, positions_of

from unicodedata import category

import numpy as np
from spacy.attrs import ORTH

JOINERS = "\u00ad\u200c\u200d"
"""The soft hyphen, and the zero-width marks that stand inside Persian and Indic words."""


cdef class WordKeys:
    """Document i has the words `keys[starts[i]:starts[i + 1]]`. Equal words have equal keys."""

    def __init__(self, documents, starts, keys, offsets=None):
        self.documents, self.arrays = documents, (starts, keys, offsets)
        self.starts, self.keys = positions_of(starts), hashes_of(keys)
        self.offsets = NULL if offsets is None else positions_of(offsets)

    def __len__(self):
        return len(self.documents)

    cdef tuple numbered(self, Index types):
        """Each word's id among the `types`, and the spelling of those that have just joined."""
        cdef Py_ssize_t document, i, n_old = types.size, n_documents = len(self.documents)
        result = np.empty(self.starts[n_documents], np.int32)
        cdef int32_t* ids = ids_of(result)
        cdef list new = []
        for document in range(n_documents):
            for i in range(self.starts[document], self.starts[document + 1]):
                # spaCy's id of the empty string is 0, which an index takes for "nothing".
                ids[i] = types.add_one(~self.keys[i])
                if ids[i] == n_old + len(new):
                    new.append(self.spelled(document, i))
        return result, new

    cdef str spelled(self, Py_ssize_t document, Py_ssize_t word):
        if not self.offsets:
            return self.documents[document].vocab.strings[self.keys[word]]
        cdef str text = self.documents[document]
        return text[self.offsets[word] : token_end(text, self.offsets[word])]


def of_docs(list docs):
    cdef list arrays = [doc.to_array(ORTH) for doc in docs]
    keys = arrays[0] if len(docs) == 1 else np.concatenate(arrays)
    cdef WordKeys words = WordKeys(docs, np.zeros(len(docs) + 1, np.int64), keys)
    cdef Py_ssize_t i
    for i in range(len(docs)):
        words.starts[i + 1] = words.starts[i] + len(arrays[i])
    return words


def of_texts(list texts, bint keeps_space=False):
    """With `keeps_space`, white space is a token as in a Doc: all but one blank after a word."""
    texts = [each if type(each) is str else str.__str__(each) for each in texts]
    most, starts = sum(map(len, texts)), np.zeros(len(texts) + 1, np.int64)
    cdef WordKeys words = WordKeys(texts, starts, np.empty(most, "u8"), np.empty(most, "i8"))
    cdef Py_ssize_t document, start, end, i, n = 0
    cdef uint64_t key
    cdef bint is_trailing
    cdef str text
    for document in range(len(texts)):
        text, start = texts[document], 0
        while start < len(text):
            is_trailing = start and text[start] == " " and text[start - 1] != " "
            if is_trailing if keeps_space else text[start].isspace():
                start += 1
                continue
            key, end = EMPTY, token_end(text, start)
            for i in range(start, end):
                key = extend(key, <Py_UCS4>text[i])
            words.keys[n], words.offsets[n] = end_text(key, end - start), start
            n, start = n + 1, end
        words.starts[document + 1] = n
    return words


def layout_of(WordKeys words):
    """For the words of strings: where each string's words start; and for each word its first
    character, its end, and whether a blank follows it."""
    cdef Py_ssize_t document, i, end, n = words.starts[len(words)]
    ends, blanks = np.empty(n, np.int64), np.empty(n, np.uint64)
    cdef int64_t* end_of = positions_of(ends)
    cdef uint64_t* has_blank = hashes_of(blanks)
    cdef str text
    for document in range(len(words)):
        text = words.documents[document]
        for i in range(words.starts[document], words.starts[document + 1]):
            end = end_of[i] = token_end(text, words.offsets[i])
            has_blank[i] = end < len(text) and text[end] == " "
    return words.arrays[0], words.arrays[2][:n], ends, blanks


cdef inline Py_ssize_t token_end(str text, Py_ssize_t start) except -1:
    """A run of letters and marks, or of white space; or else a run of digits, or any one
    character, and then marks."""
    cdef Py_ssize_t end = start + 1, n = len(text)
    cdef bint is_word = is_letter(text[start])
    if not is_word and text[start].isspace():
        while end < n and text[end].isspace():
            end += 1
        return end
    if text[start].isdecimal():
        while end < n and text[end].isdecimal():
            end += 1
    while end < n and ((is_word and is_letter(text[end])) or is_mark(text[end])):
        end += 1
    return end


cdef inline bint is_letter(Py_UCS4 character) noexcept:
    if character < 128:
        return <unsigned>((<unsigned>character | 32) - ord("a")) < 26
    return character.isalnum() and not character.isdecimal()


cdef inline bint is_mark(Py_UCS4 character) except -1:
    return character >= 128 and (category(character)[0] == "M" or character in <str>JOINERS)
