# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""Attributes that look at the other mentions of a word in its document.

A name that is hard to spot in one place is often plain in another, as after "Speaker:". These
attributes fire only on words that could be names: those that start with a letter that is not
lower case. Mentions are compared in lower case.
"""

from libc.stdint cimport int32_t

from spacy_linclass.features.attributes.kinds cimport COULD_BE_NAME, IS_LOWER, Kinds, pick
from spacy_linclass.features.tokens.columns cimport ABSENT, FALSE
from spacy_linclass.linear.buffers cimport ids_of

import numpy as np

from spacy_linclass.features.attributes import layout, past_markup

NAMES = (
    *("first_previous_word", "first_next_word", "first_line_head", "first_heading"),
    *("mentions", "seen_in_lower"),
)
COUNTS = ("0", "1", "2", "3", "many")

# After the attributes come three rows to work in: each token's first mention and, at that mention,
# how many there are and whether one is in lower case.
cdef enum:
    FIRST_HEADING = 3, MENTIONS, SEEN_IN_LOWER, FIRST, COUNT, ANY_LOWER, N_ROWS

cdef int MANY = len(COUNTS) - 1
cdef int[3] IN_LAYOUT = [layout.NAMES.index(name.removeprefix("first_")) for name in NAMES[:3]]
cdef int HEADING = past_markup.NAMES.index("heading")


def columns(tokens):
    cdef Kinds text = tokens.shared(Kinds)
    cdef const int32_t* of_layout = ids_of(tokens.shared(layout.columns))
    cdef const int32_t* of_markup = ids_of(tokens.shared(past_markup.columns))
    cdef const int32_t* count_ids = ids_of(tokens.lexicon.constant_ids(COUNTS))
    result = np.zeros((N_ROWS, text.n_tokens), np.int32)
    cdef int32_t* out = ids_of(result)
    cdef Py_ssize_t n = text.n_tokens
    cdef int32_t* firsts = out + FIRST * n
    cdef int32_t* counts = out + COUNT * n
    cdef int32_t* is_lower = out + ANY_LOWER * n
    cdef Py_ssize_t t, i, first
    find_first_mentions(text, firsts)
    with nogil:
        for t in range(text.n_tokens):
            counts[firsts[t]] += 1
            is_lower[firsts[t]] |= text.kinds[t] & IS_LOWER != 0
        for t in range(text.n_tokens):
            if text.kinds[t] & COULD_BE_NAME:
                first = firsts[t]
                for i in range(FIRST_HEADING):
                    out[i * n + t] = pick(first < t, of_layout[IN_LAYOUT[i] * n + first], ABSENT)
                out[FIRST_HEADING * n + t] = pick(first < t, of_markup[HEADING * n + first], ABSENT)
                out[MENTIONS * n + t] = count_ids[min(counts[first], MANY)]
                out[SEEN_IN_LOWER * n + t] = FALSE + is_lower[first]
    return result[: len(NAMES)]


cdef find_first_mentions(Kinds text, int32_t* firsts):
    cdef Py_ssize_t doc, t, at, start, size = 4
    for doc in range(text.n_documents):
        while size < 4 * (text.starts[doc + 1] - text.starts[doc]):
            size *= 2
    # A small hash table of positions, plus one. One before the document's start is free.
    table = np.zeros(size, np.int32)
    cdef int32_t* seen = ids_of(table)
    with nogil:
        for doc in range(text.n_documents):
            start = text.starts[doc]
            for t in range(start, text.starts[doc + 1]):
                at = (text.lower[t] * 0x9E3779B97F4A7C15ULL >> 32) & (size - 1)
                while seen[at] > start and text.lower[seen[at] - 1] != text.lower[t]:
                    at = (at + 1) & (size - 1)
                seen[at] = pick(seen[at] > start, seen[at], t + 1)
                firsts[t] = seen[at] - 1
