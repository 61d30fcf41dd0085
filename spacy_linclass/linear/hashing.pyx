# cython: language_level=3
"""The 64-bit keys of features. Saved models hold these keys, so the hash must never change."""

import numpy as np


cpdef uint64_t hash_text(str text):
    cdef uint64_t key = EMPTY
    cdef Py_UCS4 character
    for character in text:
        key = extend(key, <uint64_t>character)
    return end_text(key, len(text))


def feature_key(str template, *values):
    """The key of the feature in which `template` takes these values."""
    cdef uint64_t key = EMPTY
    for value in values:
        key = with_value(key, hash_text(value))
    return with_template(key, hash_text(template))


def feature_keys(str template, const uint64_t[::1] values):
    """`feature_key` for each of several values, which are given by their hashes."""
    result = np.empty(values.shape[0], dtype=np.uint64)
    cdef uint64_t[::1] keys = result
    cdef uint64_t template_hash = hash_text(template)
    cdef Py_ssize_t i
    for i in range(values.shape[0]):
        keys[i] = with_template(with_value(EMPTY, values[i]), template_hash)
    return result


def swap_template(const uint64_t[::1] keys, str old, str new):
    """The keys that the same values have under another template. `with_template` undoes itself."""
    result = np.empty(keys.shape[0], dtype=np.uint64)
    cdef uint64_t[::1] swapped = result
    cdef uint64_t old_hash = hash_text(old), new_hash = hash_text(new)
    cdef Py_ssize_t i
    for i in range(keys.shape[0]):
        swapped[i] = with_template(with_template(keys[i], old_hash), new_hash)
    return result
