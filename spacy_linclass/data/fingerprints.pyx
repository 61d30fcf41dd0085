# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""Hashes of a text under which its copies, and its near copies, meet. Saved models hold them.

None depends on the case, or on how the text was cut into tokens.
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from spacy_linclass.linear.hashing cimport EMPTY, extend

import numpy as np
from spacy.attrs import ORTH, SPACY

cdef enum:
    SKETCH_SIZE = 32
    FEWEST_WORDS = 3  # In a shorter text, a small number or a sign may be all that it says.
    SMALL_NUMBER = 3  # Characters.
    FEWEST_TO_SKETCH = 20  # In a shorter text, one other word makes another text.
    LONGEST_PREFIX = 3  # Of a reply: Re, Fwd, AW, Odp.

cdef uint32_t MULTIPLIERS[SKETCH_SIZE]
for i in range(SKETCH_SIZE):
    MULTIPLIERS[i] = <uint32_t>extend(EMPTY, i) | 1


def folded_text(doc, dict spelled):
    """`doc.text.casefold()`, but faster. `spelled` caches words for later calls."""
    if not len(doc):
        return doc.text.casefold()
    cdef const uint64_t[:, :] tokens = doc.to_array([ORTH, SPACY])
    cdef list pieces = []
    cdef Py_ssize_t t
    for t in range(tokens.shape[0]):
        orth = tokens[t, 0]
        if (word := spelled.get(orth)) is None:
            word = spelled[orth] = doc.vocab.strings[orth].casefold()
        pieces.append(word)
        if tokens[t, 1]:
            pieces.append(" ")
    return "".join(pieces)


def exact_key(str text):
    """The amount of white space does not count."""
    cdef uint64_t key = EMPTY
    cdef bint is_apart = False
    cdef Py_UCS4 character
    for character in text:
        if not character.isspace():
            key = extend(extend(key, 0) if is_apart and key != EMPTY else key, character)
        is_apart = character.isspace()
    return key


def fingerprint(str text):
    """A key of the text's words, and for a long text a sketch of them, else no bytes.

    Signs, numbers, codes with a digit and a reply's prefix are no words. The sketch is a MinHash of
    the pairs of words (Broder 1997): two agree in about that share of their bytes which the texts
    share of their pairs.
    """
    cdef uint64_t[::1] buffer = np.empty(len(text) + 1, np.uint64)
    cdef uint64_t* words = &buffer[0]
    cdef uint64_t key = EMPTY, details = EMPTY, word
    cdef Py_ssize_t start = after_prefixes(text), end, i, n_words = 0
    cdef bint has_digit
    while start < len(text):
        end, word, has_digit = word_end(text, start), EMPTY, False
        for i in range(start, end):
            word, has_digit = extend(word, <Py_UCS4>text[i]), has_digit or is_digit(text[i])
        if is_alnum(text[start]) and not has_digit:
            words[n_words], key = word, extend(key, word)
            n_words += 1
        elif end - start <= SMALL_NUMBER and not (text[start].isspace() or text[start] in ".,:;!?"):
            details = extend(details, word)
        start = end
    if n_words < FEWEST_WORDS:
        return extend(key, details) if n_words else exact_key(text), b""
    return key, sketch(words, n_words) if n_words >= FEWEST_TO_SKETCH else b""


cdef Py_ssize_t after_prefixes(str text) noexcept:
    cdef Py_ssize_t start = 0, i, n_letters = 0
    for i in range(len(text)):
        if text[i].isalpha() and n_letters < LONGEST_PREFIX:
            n_letters += 1
        elif text[i] == ":" and n_letters:
            start, n_letters = i + 1, 0
        elif n_letters or not text[i].isspace():
            break
    return start


cdef inline Py_ssize_t word_end(str text, Py_ssize_t start) noexcept:
    """A run of letters and digits, or any other character, or one of a script without spaces."""
    cdef Py_ssize_t end = start + 1
    if joins(text[start]):
        while end < len(text) and joins(text[end]):
            end += 1
    return end


cdef inline bint joins(Py_UCS4 character) noexcept:
    if 0x0900 <= character < 0x0E00:  # whose vowels are marks, which Python takes for no letters
        return True
    if 0x0E00 <= character < 0x0F00 or 0x3040 <= character < 0xA000:
        return False
    return is_alnum(character)


# Python's own tests look up several tables, even for ASCII.
cdef inline bint is_digit(Py_UCS4 character) noexcept:
    return "0" <= character <= "9" if character < 128 else character.isdigit()


cdef inline bint is_alnum(Py_UCS4 character) noexcept:
    if character < 128:
        return "a" <= <Py_UCS4>(<int>character | 32) <= "z" or is_digit(character)
    return character.isalnum()


cdef bytes sketch(const uint64_t* words, Py_ssize_t n_words):
    cdef uint32_t least[SKETCH_SIZE]
    cdef uint8_t result[SKETCH_SIZE]
    cdef uint32_t pair
    cdef Py_ssize_t i, k
    for k in range(SKETCH_SIZE):
        least[k] = 0xFFFFFFFFU
    for i in range(n_words - 1):
        pair = <uint32_t>extend(extend(EMPTY, words[i]), words[i + 1])
        for k in range(SKETCH_SIZE):
            least[k] = min(least[k], <uint32_t>(pair * MULTIPLIERS[k]))
    for k in range(SKETCH_SIZE):
        result[k] = <uint8_t>extend(EMPTY, least[k])
    return result[:SKETCH_SIZE]


N_SKETCH_BYTES = SKETCH_SIZE
