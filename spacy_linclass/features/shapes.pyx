# cython: language_level=3
"""The shape of a word. Compiled, since it is the costliest thing to work out for a new word."""

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData


def shape(str word, Py_ssize_t longest_run):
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
