# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""Tag from left to right, and never look back:

    tag[t] = argmax over k of  scores[t, k] + transitions[tag[t - 1], k]
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

from spacy_linclass.linear.buffers cimport floats_of, ids_of, positions_of

import numpy as np


def decode_greedily(scores, transitions, starts):
    """Tag the sequences that begin at `starts`.

    The last row of `transitions` leads from the start symbol. Whatever is not allowed scores -inf.
    """
    result = np.empty(len(scores), np.int32)
    cdef const float* own = floats_of(scores)
    cdef const float* moves = floats_of(transitions)
    cdef const int64_t* edges = positions_of(starts)
    cdef int32_t* tags = ids_of(result)
    cdef Py_ssize_t sequence, t, k, previous, winner
    cdef Py_ssize_t n_sequences = len(starts) - 1, n_tags = scores.shape[1]
    cdef float top, total
    with nogil:
        for sequence in range(n_sequences):
            previous = n_tags
            for t in range(edges[sequence], edges[sequence + 1]):
                winner, top = 0, -INFINITY
                for k in range(n_tags):
                    total = own[t * n_tags + k] + moves[previous * n_tags + k]
                    if total > top:
                        winner, top = k, total
                tags[t] = previous = winner
    return result
