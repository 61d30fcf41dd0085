# cython: language_level=3
"""The 64-bit keys of features. Saved models hold these keys, so the hash must never change."""


cpdef uint64_t hash_text(str text):
    cdef uint64_t key = EMPTY
    cdef Py_UCS4 character
    for character in text:
        key = extend(key, <uint64_t>character)
    return extend(key, len(text))


def feature_key(str template, *values):
    """The key of the feature in which `template` takes these values."""
    cdef uint64_t key = EMPTY
    for value in values:
        key = extend(key, hash_text(value))
    return key ^ hash_text(template)
