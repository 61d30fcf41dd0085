# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""A hash of a Doc's text. `doc.text` makes an object of each token, which is far slower."""

from libc.stdint cimport uint64_t

from spacy_linclass.linear.hashing cimport EMPTY, extend

from spacy.attrs import ORTH, SPACY


def hash_of_text(doc, dict spelled):
    """Case and the amount of white space do not count. `spelled` caches words for later calls."""
    cdef const uint64_t[:, :] tokens = doc.to_array([ORTH, SPACY])
    cdef uint64_t key = EMPTY
    cdef bint is_apart = False
    cdef Py_UCS4 character
    cdef Py_ssize_t t
    cdef str word
    for t in range(tokens.shape[0]):
        orth = tokens[t, 0]
        word = spelled.get(orth)
        if word is None:
            word = spelled[orth] = doc.vocab.strings[orth].casefold()
        for character in word:
            if not character.isspace():
                key = extend(extend(key, 0) if is_apart and key != EMPTY else key, character)
            is_apart = character.isspace()
        is_apart |= tokens[t, 1]
    return key
