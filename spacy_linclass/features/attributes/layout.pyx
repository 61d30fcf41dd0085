# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""Attributes of a token's place: its line, and the words beyond any punctuation around it."""

from libc.stdint cimport int32_t

from spacy_linclass.features.attributes.kinds cimport IS_LINE_BREAK, IS_WORD, Kinds, pick
from spacy_linclass.features.tokens.columns cimport AFTER_END, BEFORE_START
from spacy_linclass.linear.buffers cimport ids_of

import numpy as np

NAMES = ("line_head", "previous_line_head", "next_line_head", "previous_word", "next_word")

cdef enum:
    HEAD, PREVIOUS_HEAD, NEXT_HEAD, PREVIOUS_WORD, NEXT_WORD


def columns(tokens):
    """A line's head is its first token. A line break belongs to the line that it ends."""
    cdef Kinds text = tokens.shared(Kinds)
    result = np.empty((len(NAMES), text.n_tokens), np.int32)
    cdef int32_t* out = ids_of(result)
    cdef Py_ssize_t doc, t, start, n = text.n_tokens
    cdef int32_t head, head_above, word
    with nogil:
        for doc in range(text.n_documents):
            start = text.starts[doc]
            head = head_above = word = BEFORE_START
            for t in range(start, text.starts[doc + 1]):
                if t == start or text.kinds[t - 1] & IS_LINE_BREAK:
                    head, head_above = text.lower[t], head
                out[HEAD * n + t], out[PREVIOUS_HEAD * n + t] = head, head_above
                out[PREVIOUS_WORD * n + t] = word
                word = pick(text.kinds[t] & IS_WORD, text.lower[t], word)
            head = word = AFTER_END
            for t in reversed(range(start, text.starts[doc + 1])):
                out[NEXT_HEAD * n + t], out[NEXT_WORD * n + t] = head, word
                head = pick(t > start and text.kinds[t - 1] & IS_LINE_BREAK, text.lower[t], head)
                word = pick(text.kinds[t] & IS_WORD, text.lower[t], word)
    return result
