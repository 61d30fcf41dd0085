# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""What the scans over a document need to know of each token."""

from spacy_linclass.linear.buffers cimport ids_of, positions_of

import numpy as np

from spacy_linclass.features.attributes.signs import MARKUP, sign_of
from spacy_linclass.features.tokens.scans import take
from spacy_linclass.features.tokens.words import word_function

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
    signs = np.array([ord(sign_of(word)) for word in words], dtype=np.int32)
    kinds = signs << SIGN_SHIFT
    for bit, name in enumerate(FLAGS):
        kinds |= np.array(word_function(name)(words), dtype=np.int32) << bit
    is_blank = np.array(word_function("is_space")(words), bool) & (kinds & IS_LINE_BREAK == 0)
    return kinds | IS_CONTENT * ((signs != ord(MARKUP)) & ~is_blank)
