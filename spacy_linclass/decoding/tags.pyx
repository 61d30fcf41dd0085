# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
# cython: cdivision=True
"""The passes over a sequence of tags that come before and after decoding."""

from libc.math cimport exp, expf, log
from libc.stdint cimport int32_t, int64_t, uint8_t

from spacy_linclass.linear.buffers cimport flags_of, floats_of, ids_of, positions_of, start_of

import numpy as np

# A token's situation is the sum of these.
cdef enum:
    CAN_GO_ON = 1
    IS_SPACE = 2
    IS_BLOCKED = 4


def add_penalties(scores, penalties, is_space, is_blocked, starts):
    """Add the row of each token's situation. An entity can go on if the next token that is not
    open white space is in the same sequence, and is not blocked."""
    cdef Py_ssize_t sequence, t, k, situation, n_tags = scores.shape[1], itemsize = scores.itemsize
    cdef void* cells = start_of(scores, itemsize)
    cdef const float* rows = floats_of(penalties)
    cdef const uint8_t* spaces = flags_of(is_space)
    cdef const uint8_t* blocked = flags_of(is_blocked)
    cdef const int64_t* edges = positions_of(starts)
    cdef bint can_go_on
    for sequence in range(len(starts) - 1):
        can_go_on = False
        for t in reversed(range(edges[sequence], edges[sequence + 1])):
            situation = IS_BLOCKED * blocked[t] + IS_SPACE * spaces[t] + can_go_on
            if situation == CAN_GO_ON:  # which allows any tag
                continue
            for k in range(n_tags):
                if itemsize == sizeof(double):
                    (<double*>cells)[t * n_tags + k] += rows[situation * n_tags + k]
                else:
                    (<float*>cells)[t * n_tags + k] += rows[situation * n_tags + k]
            can_go_on = not blocked[t] and (can_go_on or not spaces[t])


def step_probabilities(scores, transitions, starts, tags, float inverse_temperature):
    """Each tag's softmax, given the tag before. That of O is not worked out."""
    result = np.empty(len(tags), np.float32)
    cdef float* shares = floats_of(result)
    cdef const float* own = floats_of(scores)
    cdef const float* all_moves = floats_of(transitions)
    cdef const float* moves
    cdef const int64_t* edges = positions_of(starts)
    cdef const int32_t* path = ids_of(tags)
    cdef Py_ssize_t sequence, t, k, n_tags = scores.shape[1]
    cdef float total, taken
    for sequence in range(len(starts) - 1):
        moves = all_moves + n_tags * n_tags
        for t in range(edges[sequence], edges[sequence + 1]):
            total = 1
            if path[t]:
                total, taken = 0, own[t * n_tags + path[t]] + moves[path[t]]
                for k in range(n_tags):
                    total += expf(inverse_temperature * (own[t * n_tags + k] + moves[k] - taken))
            shares[t], moves = 1 / total, all_moves + path[t] * n_tags
    return result


def spans_of(tags, tag_begins, tag_types, is_space, token_shares, bint multiplies):
    """The starts, ends, types and confidences of a legal sequence's spans, without white space at
    their ends. A confidence is the product of the tokens' shares, or else their minimum."""
    cdef const int32_t* path = ids_of(tags)
    cdef const uint8_t* begins = flags_of(tag_begins)
    cdef const int32_t* type_of = ids_of(tag_types)
    cdef const uint8_t* spaces = flags_of(is_space)
    cdef const float* shares = floats_of(token_shares)
    cdef Py_ssize_t t, i = -1, n = 0
    for t in range(len(tags)):
        n += begins[path[t]]
    result = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n, np.int32), np.empty(n, "f")
    cdef int64_t* starts = positions_of(result[0])
    cdef int64_t* ends = positions_of(result[1])
    cdef int32_t* types = ids_of(result[2])
    cdef float* confidences = floats_of(result[3])
    cdef float so_far = 1
    for t in range(len(tags)):
        if begins[path[t]]:
            i, so_far = i + 1, 1
            starts[i], ends[i], types[i], confidences[i] = t, t + 1, type_of[path[t]], 1
        if path[t] and i >= 0:
            so_far = so_far * shares[t] if multiplies else min(so_far, shares[t])
            if not spaces[t]:
                ends[i], confidences[i] = t + 1, max(so_far, 0) if so_far < 1 else 1
    return result


def recalibrated(shares, double inverse_temperature, double offset):
    """sigmoid(inverse temperature · log-odds + offset)"""
    result = shares.copy()
    cdef float* out = floats_of(result)
    cdef Py_ssize_t i
    for i in range(len(result)):
        out[i] = 1 / (1 + exp(-(inverse_temperature * log_odds(out[i]) + offset)))
    return result


cpdef inline double log_odds(double share) noexcept:
    share = min(max(share, 1e-6), 1 - 1e-6)
    return log(share / (1 - share))
