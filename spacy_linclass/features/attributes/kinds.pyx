# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""What the scans over a document need to know of each token."""

from spacy_linclass.linear.buffers cimport ids_of, positions_of

import numpy as np

from spacy_linclass.features.attributes.signs import MARKUP, sign_of
from spacy_linclass.features.tokens.scans import take
from spacy_linclass.features.tokens.words import BLANK, word_function

FLAGS = ("is_word", "is_alpha", "is_lower", "could_be_name", "is_time_word", "is_line_break")
"""In the order of their bits."""


cdef class Kinds:
    """Each token's word in lower case, and its kind: some flags and its sign, in one number."""

    def __init__(self, tokens):
        starts, types, lower = tokens.starts, tokens.types(), tokens.of_words("lower")
        kinds = take(tokens.lexicon.table(Kinds, kinds_of), types)
        self.arrays = starts, lower, kinds
        self.n_documents, self.n_tokens = len(starts) - 1, len(kinds)
        self.starts, self.lower, self.kinds = positions_of(starts), ids_of(lower), ids_of(kinds)


def kinds_of(key, list words):
    cdef list flags = [word_function(name)(words) for name in FLAGS]
    result = np.empty(len(words), np.int32)
    cdef int32_t* kinds = ids_of(result)
    cdef Py_ssize_t i, bit
    for i in range(len(words)):
        sign = sign_of(words[i])
        kinds[i] = ord(sign) << SIGN_SHIFT | IS_CONTENT * (sign != MARKUP and words[i] != BLANK)
        for bit in range(len(flags)):
            kinds[i] |= <bint>flags[bit][i] << bit
    return result
