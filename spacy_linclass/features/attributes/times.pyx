# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""Clock times, however the tokenizer has cut them."""

from libc.stdint cimport int32_t

from spacy_linclass.features.attributes.kinds cimport IS_TIME_WORD, SIGN_SHIFT, Kinds
from spacy_linclass.features.tokens.columns cimport FALSE, TRUE
from spacy_linclass.linear.buffers cimport ids_of

import numpy as np

from spacy_linclass.features.attributes.time_patterns import CUT_IN_THREE, ROLES, roles_of

NAMES = ("timeid", "clock")

cdef enum:
    LONGEST_STRETCH = 41

cdef int N_PIECES = len(CUT_IN_THREE)
cdef bint OPENS_STRETCH[128]
for sign in "M125dTN":
    OPENS_STRETCH[ord(sign)] = True


def columns(tokens):
    cdef Kinds text = tokens.shared(Kinds)
    cdef const int32_t* pieces = ids_of(tokens.lexicon.constant_ids(CUT_IN_THREE))
    cdef const int32_t* role_ids = ids_of(tokens.lexicon.constant_ids(ROLES))
    result = np.empty((len(NAMES), text.n_tokens), np.int32)
    cdef int32_t* out = ids_of(result)
    cdef Py_ssize_t n = text.n_tokens
    cdef Py_ssize_t doc
    for doc in range(text.n_documents):
        time_words(text, text.starts[doc], text.starts[doc + 1], pieces, out)
        clock(text, text.starts[doc], text.starts[doc + 1], role_ids, out + n)
    return result


cdef void time_words(
    Kinds text, Py_ssize_t start, Py_ssize_t stop, const int32_t* pieces, int32_t* out
) noexcept:
    """True on a time word, or on the first of its three pieces."""
    cdef Py_ssize_t t, i
    for t in range(start, stop):
        out[t] = FALSE + (text.kinds[t] & IS_TIME_WORD != 0)
    for i in range(0, N_PIECES, 3):
        for t in range(start, stop - 2):
            if text.lower[t + 2] == pieces[i + 2]:
                if text.lower[t] == pieces[i] and text.lower[t + 1] == pieces[i + 1]:
                    out[t] = TRUE


cdef clock(Kinds text, Py_ssize_t start, Py_ssize_t stop, const int32_t* role_ids, int32_t* out):
    """Whether each token is in the first time of a range, in the second, or in a time alone.

    Only a stretch from a number, a month or noon up to the next other word can hold a time.
    """
    cdef char signs[LONGEST_STRETCH]
    cdef Py_ssize_t i, n, t = start
    cdef bytes roles
    while t < stop:
        if not OPENS_STRETCH[text.kinds[t] >> SIGN_SHIFT]:
            out[t], t = role_ids[0], t + 1
            continue
        n = 0
        while n < min(LONGEST_STRETCH, stop - t) and text.kinds[t + n] >> SIGN_SHIFT not in b"_*":
            signs[n], n = text.kinds[t + n] >> SIGN_SHIFT, n + 1
        roles = roles_of(signs[:n])
        for i in range(n):
            out[t + i] = role_ids[roles[i]]
        t += n
