# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""Attributes that look past markup, so that `**Speaker:** Ann` reads as `Speaker: Ann` does."""

from libc.stdint cimport int32_t

from spacy_linclass.features.attributes.kinds cimport (
    COULD_BE_NAME, IS_ALPHA, IS_CONTENT, IS_LINE_BREAK, IS_WORD, SIGN_SHIFT, Kinds, pick
)
from spacy_linclass.features.tokens.columns cimport ABSENT, AFTER_END, BEFORE_START
from spacy_linclass.linear.buffers cimport ids_of

import numpy as np

NAMES = (
    *("previous_token", "next_token", "before_name", "after_name", "last_of_name"),
    *("line_word", "heading"),
)

cdef enum:
    PREVIOUS_TOKEN, NEXT_TOKEN, BEFORE_NAME, AFTER_NAME, LAST_OF_NAME, LINE_WORD, HEADING

cdef enum:
    LONGEST_HEADING = 3  # in words, for a heading on a line of its own


def columns(tokens):
    cdef Kinds text = tokens.shared(Kinds)
    result = np.empty((len(NAMES), text.n_tokens), np.int32)
    cdef int32_t* out = ids_of(result)
    cdef Py_ssize_t doc
    with nogil:
        for doc in range(text.n_documents):
            neighbours(text, text.starts[doc], text.starts[doc + 1], out)
            headings(text, text.starts[doc], text.starts[doc + 1], out)
    return result


cdef void neighbours(Kinds text, Py_ssize_t start, Py_ssize_t stop, int32_t* out) noexcept nogil:
    """The nearest content; and, from each word in a run of possible names, that round the run."""
    cdef Py_ssize_t t, n = text.n_tokens
    cdef int32_t content = BEFORE_START, beside = BEFORE_START, last
    for t in range(start, stop):
        out[PREVIOUS_TOKEN * n + t] = content
        out[BEFORE_NAME * n + t] = pick(text.kinds[t] & COULD_BE_NAME, beside, ABSENT)
        content = pick(text.kinds[t] & IS_CONTENT, text.lower[t], content)
        beside = pick(ends_names(text.kinds[t]), text.lower[t], beside)
    content = beside = last = AFTER_END
    for t in reversed(range(start, stop)):
        out[NEXT_TOKEN * n + t] = content
        out[AFTER_NAME * n + t] = pick(text.kinds[t] & COULD_BE_NAME, beside, ABSENT)
        out[LAST_OF_NAME * n + t] = pick(text.kinds[t] & COULD_BE_NAME, last, ABSENT)
        content = pick(text.kinds[t] & IS_CONTENT, text.lower[t], content)
        beside = pick(ends_names(text.kinds[t]), text.lower[t], beside)
        last = pick(ends_names(text.kinds[t]), out[PREVIOUS_TOKEN * n + t], last)


cdef inline bint ends_names(int32_t kind) noexcept nogil:
    return kind & (IS_CONTENT | COULD_BE_NAME) == IS_CONTENT


cdef void headings(Kinds text, Py_ssize_t start, Py_ssize_t stop, int32_t* out) noexcept nogil:
    """The word before the line's last colon so far; else the last word of a short line above."""
    cdef Py_ssize_t t, n = text.n_tokens, n_words = 0  # since the last word that opened a line
    cdef int32_t kind, word = BEFORE_START, word_kind = 0
    cdef int32_t line_word = BEFORE_START, heading = BEFORE_START
    cdef bint awaits_word = True
    for t in range(start, stop):
        kind = text.kinds[t]
        if awaits_word and kind & IS_WORD:
            line_word, heading = text.lower[t], word if 0 < n_words <= LONGEST_HEADING else ABSENT
            awaits_word, n_words = False, 0
        elif kind >> SIGN_SHIFT == ord(":") and word_kind & IS_ALPHA:  # and not the colon of 3:30
            heading = word
        out[LINE_WORD * n + t], out[HEADING * n + t] = line_word, heading
        word = pick(kind & IS_WORD, text.lower[t], word)
        word_kind = pick(kind & IS_WORD, kind, word_kind)
        n_words += kind & IS_WORD
        awaits_word |= kind & IS_LINE_BREAK != 0
