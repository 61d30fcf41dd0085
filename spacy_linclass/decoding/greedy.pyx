# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""Tag from left to right, and never look back:

    tag[t] = argmax over k of  scores[t, k] + transitions[tag[t - 1], k]
"""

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
    cdef Py_ssize_t sequence, t, previous
    cdef Py_ssize_t n_sequences = len(starts) - 1, n_tags = scores.shape[1]
    with nogil:
        for sequence in range(n_sequences):
            previous = n_tags
            for t in range(edges[sequence], edges[sequence + 1]):
                tags[t] = previous = best_tag(own + t * n_tags, moves + previous * n_tags, n_tags)
    return result


cdef inline Py_ssize_t best_tag(const float* own, const float* moves, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t k, winner = 0
    cdef float top = own[0] + moves[0]
    # Tag 0, for outside, mostly wins. Whether it does can be asked of several tags at once.
    cdef int32_t is_beaten = 0
    for k in range(1, n):
        is_beaten |= own[k] + moves[k] > top
    if is_beaten:
        for k in range(1, n):
            if own[k] + moves[k] > top:
                winner, top = k, own[k] + moves[k]
    return winner
