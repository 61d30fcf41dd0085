# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""Attributes of a token's place: its line, and the words beyond any punctuation around it."""

from libc.stdint cimport int32_t

from spacy_linclass.features.attributes.kinds cimport IS_LINE_BREAK, IS_WORD, Kinds, pick
from spacy_linclass.features.tokens.columns cimport AFTER_END, BEFORE_START
from spacy_linclass.linear.buffers cimport ids_of

import numpy as np

NAMES = ("line_head", "previous_line_head", "next_line_head", "previous_word", "next_word")


def columns(tokens):
    """A line's head is its first token. A line break belongs to the line that it ends."""
    cdef Kinds text = tokens.shared(Kinds)
    result = np.empty((len(NAMES), text.n_tokens), np.int32)
    cdef int32_t* out = ids_of(result)
    cdef Py_ssize_t n = text.n_tokens
    cdef Py_ssize_t doc, t, start
    cdef int32_t head, head_above, word
    for doc in range(text.n_documents):
        start = text.starts[doc]
        head = head_above = word = BEFORE_START
        for t in range(start, text.starts[doc + 1]):
            if t == start or text.kinds[t - 1] & IS_LINE_BREAK:
                head, head_above = text.lower[t], head
            out[t], out[n + t], out[3 * n + t] = head, head_above, word
            word = pick(text.kinds[t] & IS_WORD, text.lower[t], word)
        head = word = AFTER_END
        for t in reversed(range(start, text.starts[doc + 1])):
            out[2 * n + t], out[4 * n + t] = head, word
            head = pick(t > start and text.kinds[t - 1] & IS_LINE_BREAK, text.lower[t], head)
            word = pick(text.kinds[t] & IS_WORD, text.lower[t], word)
    return result
