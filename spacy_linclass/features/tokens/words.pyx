# cython: language_level=3
"""Attributes that depend on the text of a token alone. Each is computed once per word type."""

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.pyport cimport PY_SSIZE_T_MAX
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData

import re
from functools import cache

# White space is a word of three kinds, so that CRLF, LF and indentation make no difference.
BLANK, LINE_BREAK, EMPTY_LINE = "<blank>", "<newline>", "<emptyline>"
cdef frozenset SPACES = frozenset({BLANK, LINE_BREAK, EMPTY_LINE})

SPECIAL_SPACES = ("\u00a0", *map(chr, range(0x2000, 0x200B)), "\u202f", "\u205f", "\u3000")
"""The no-break spaces and their kin: all that Unicode's NFKC turns into a plain space."""

cdef frozenset TIME_WORDS = frozenset(
    {"am", "pm", "a.m.", "p.m.", "a.m", "p.m", "noon", "midday", "midnight", "o'clock"}
)


def plain(str text):
    """The text with its white space spelled one way."""
    if text.isalnum():
        return text
    if text.isspace():
        n_breaks = len((text + ".").splitlines()) - 1
        return (BLANK, LINE_BREAK, EMPTY_LINE)[min(n_breaks, 2)]
    return " ".join(text.split())


def is_oddly_spaced(str text):
    """Whether it opens with a special space, or is a word with white space at an edge."""
    return text.startswith(SPECIAL_SPACES) if text.isspace() else text != text.strip()


cdef str shape(str word, Py_ssize_t longest_run):
    """X for a capital, x for any other letter, d for a digit. Longer runs are cut."""
    cdef Py_UCS4* kinds = <Py_UCS4*>PyMem_Malloc((len(word) + 1) * sizeof(Py_UCS4))
    cdef Py_UCS4 kind
    cdef Py_ssize_t n = 0, run = 0
    if not kinds:
        raise MemoryError
    try:
        for kind in word:
            if kind.isalpha():
                kind = "X" if kind.isupper() else "x"
            elif kind.isdigit():
                kind = "d"
            run = run + 1 if n and kind == kinds[n - 1] else 1
            if run <= longest_run:
                kinds[n] = kind
                n += 1
        return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, kinds, n)
    finally:
        PyMem_Free(kinds)


SPELLINGS = {
    "text": lambda word: word,
    "lower": str.lower,
    "shape": lambda word: shape(word, 4),
    "short_shape": lambda word: shape(word, 1),
    "length": len,
}

FLAGS = {
    "is_alpha": str.isalpha,
    "is_digit": str.isdigit,
    "has_digit": lambda word: any(map(str.isdigit, word)),
    "is_word": lambda word: first_of(word).isalnum(),
    "is_lower": str.islower,
    "is_upper": str.isupper,
    "is_title": str.istitle,
    "could_be_name": lambda word: first_of(word).isalpha() and not first_of(word).islower(),
    "is_time_word": lambda word: word.lower() in TIME_WORDS,
}

SPACE_FLAGS = {
    "is_space": SPACES.__contains__,
    "is_line_break": frozenset({LINE_BREAK, EMPTY_LINE}).__contains__,
}

WORD_ATTRIBUTES = (*SPELLINGS, *FLAGS, *SPACE_FLAGS)
AFFIX = re.compile(r"(prefix|suffix)([1-9][0-9]{0,8})")


@cache
def word_function(name):
    """What gives an attribute of this kind for a list of words, or None if there is none."""
    cdef Py_ssize_t length
    if name in FLAGS:
        flag = FLAGS[name]
        return lambda list words: [not is_space(word) and flag(word) for word in words]
    if name in SPACE_FLAGS:
        return lambda list words: list(map(SPACE_FLAGS[name], words))
    if name in SPELLINGS:
        spelling = SPELLINGS[name]
        return lambda list words: [word if is_space(word) else spelling(word) for word in words]
    if affix := AFFIX.fullmatch(name):
        length = int(affix[2])
        if affix[1] == "prefix":
            return lambda list words: [affix_of(word, 0, length) for word in words]
        return lambda list words: [affix_of(word, -length, PY_SSIZE_T_MAX) for word in words]
    return None


cdef inline Py_UCS4 first_of(str word):
    return word[0] if word else " "


cdef inline bint is_space(str word):
    return len(word) > 1 and word[0] == "<" and word in SPACES


cdef inline str affix_of(str word, Py_ssize_t start, Py_ssize_t stop):
    return word if is_space(word) else (<str>word.lower())[start:stop]
