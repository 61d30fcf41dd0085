# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""Tag from left to right, and never look back:

    tag[t] = argmax over k of  scores[t, k] + transitions[tag[t - 1], k]
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

import numpy as np


def decode_greedily(
    const float[:, ::1] scores, const float[:, ::1] transitions, const int64_t[::1] starts
):
    """Tag the sequences that begin at `starts`.

    The last row of `transitions` leads from the start symbol. Whatever is not allowed scores -inf.
    """
    result = np.empty(scores.shape[0], dtype=np.int32)
    cdef int32_t[::1] tags = result
    cdef Py_ssize_t sequence, t, k, previous, winner, n_tags = scores.shape[1]
    cdef float top, total
    with nogil:
        for sequence in range(starts.shape[0] - 1):
            previous = n_tags
            for t in range(starts[sequence], starts[sequence + 1]):
                winner, top = 0, -INFINITY
                for k in range(n_tags):
                    total = scores[t, k] + transitions[previous, k]
                    if total > top:
                        winner, top = k, total
                tags[t] = previous = winner
    return result
