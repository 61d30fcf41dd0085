# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
# cython: cdivision=True
"""A sequence of tags, each tied to the one before it: Viterbi and forward-backward (Rabiner 1989).

    score(tags) = sum over t of  scores[t, tags[t]] + transitions[tags[t - 1], tags[t]]

The matrices of this structure have a row for each token, and below those a row for each previous
tag and one for the start symbol. In those last rows, an answer counts how often it takes each move.
"""

cimport cython
from libc.math cimport INFINITY, exp, expf, log
from libc.stdint cimport int32_t, int64_t

from spacy_linclass.decoding.steps cimport BEST_SUM, LANES, SUM_OF_PRODUCTS, step
from spacy_linclass.decoding.structure cimport Shape, Structure

import numpy as np

# Whatever is possible keeps at least this share of the best, so that no product underflows.
cdef double LEAST = 1e-100
cdef double LOG_LEAST = log(LEAST)


cdef inline double to_odds(const float* scores, Py_ssize_t n, double* odds) noexcept nogil:
    """odds = exp(scores - top), and return top."""
    cdef Py_ssize_t k
    cdef float gap, top = -INFINITY
    for k in range(n):
        top = max(top, scores[k])
    for k in range(n):
        gap = scores[k] - top
        if gap > -80:  # single precision is faster, and reaches this far
            odds[k] = expf(gap)
        else:
            odds[k] = 0 if scores[k] == -INFINITY else exp(max(gap, LOG_LEAST))
    return top


cdef inline double normalise(double* shares, Py_ssize_t n) noexcept nogil:
    """Scale to a sum of 1, and return the sum that it had."""
    cdef Py_ssize_t k
    cdef double total = 0, scale
    for k in range(n):
        total += shares[k]
    scale = 1 / total
    for k in range(n):
        shares[k] = max(shares[k] * scale, LEAST * (shares[k] > 0))
    return total


@cython.final
cdef class Chain(Structure):
    """A linear chain, with the work space of its two algorithms."""

    cdef Py_ssize_t n_tags, width
    cdef Shape square  # of the matrices of moves
    cdef int32_t[::1] tags
    cdef float[:, ::1] tops, moves
    cdef double[:, ::1] forward, inflow, move_odds, reversed_odds, taken, scratch

    def __reduce__(self):
        return Chain, ()

    def reserve(self, n_rows, n_outputs):
        self.n_tags, self.width = n_outputs, n_outputs + -n_outputs % LANES
        self.square = Shape(self.n_tags, self.width)
        self.tags = np.empty(n_rows, dtype=np.int32)
        self.tops = np.empty((n_rows, self.width), dtype=np.float32)
        self.moves = np.full((n_outputs, self.width), -np.inf, dtype=np.float32)
        self.forward, self.inflow = np.empty((2, n_rows, self.width))
        self.move_odds, self.reversed_odds, self.taken = np.zeros((3, n_outputs + 1, self.width))
        self.scratch = np.zeros((2, max(self.width, (n_outputs + 1) * n_outputs)))

    cdef Py_ssize_t n_inputs(self, Shape shape) noexcept nogil:
        return shape.n_rows - shape.n_outputs - 1

    cdef void best(self, Shape shape, const float* scores, float* answer) noexcept nogil:
        cdef Py_ssize_t n_tags = self.n_tags, n = self.n_inputs(shape), t, previous = n_tags
        self.viterbi(scores, n, scores + n * n_tags, &self.tags[0])
        for t in range(shape.n_rows * n_tags):
            answer[t] = 0
        for t in range(n):
            answer[t * n_tags + self.tags[t]] = 1
            answer[(n + previous) * n_tags + self.tags[t]] += 1
            previous = self.tags[t]

    cdef double marginals(self, Shape shape, const float* scores, float* out) noexcept nogil:
        cdef Py_ssize_t n_tags = self.n_tags, n = self.n_inputs(shape), k, previous
        cdef double log_z = n * self.take_moves(scores + n * n_tags)
        log_z += self.go_forward(scores, n)
        self.taken[:, :] = 0
        self.go_backward(n, out, True)
        for k in range(n_tags):
            out[(n + n_tags) * n_tags + k] = out[k]
            for previous in range(n_tags):
                out[(n + previous) * n_tags + k] = (
                    self.taken[k, previous] * self.move_odds[previous, k]
                )
        return log_z

    cdef void add_margin(
        self, Shape shape, float* scores, const float* gold, float margin
    ) noexcept nogil:
        """A mistake is a token with the wrong tag."""
        cdef Py_ssize_t k
        for k in range(self.n_inputs(shape) * shape.n_outputs):
            scores[k] += margin * (1 - gold[k])

    cdef void viterbi(
        self, const float* scores, Py_ssize_t n, const float* transitions, int32_t* tags
    ) noexcept nogil:
        cdef Py_ssize_t n_tags = self.n_tags, t, k, tag
        cdef float total, top
        cdef float* row
        for tag in range(n_tags):
            for k in range(n_tags):
                self.moves[tag, k] = transitions[tag * n_tags + k]

        # tops[t, k] is the score of the best path that has tag k at t, less that of the best path.
        for t in range(n):
            row, top = &self.tops[t, 0], -INFINITY
            if t:
                step(BEST_SUM, row - self.width, &self.moves[0, 0], self.square, row)
            for k in range(n_tags):
                row[k] = scores[t * n_tags + k] + (row[k] if t else transitions[n_tags**2 + k])
                top = max(top, row[k])
            for k in range(n_tags):
                row[k] -= top

        # Walk back. Finding each move again costs less than storing all of them.
        for t in reversed(range(n)):
            tag, top = 0, -INFINITY
            for k in range(n_tags):
                total = self.tops[t, k] + (self.moves[k, tags[t + 1]] if t + 1 < n else 0)
                if total > top:
                    tag, top = k, total
            tags[t] = tag

    cdef double take_moves(self, const float* transitions) noexcept nogil:
        """Keep their odds, and return the log of the factor that was left out of each."""
        cdef Py_ssize_t n_tags = self.n_tags, previous, k
        cdef double top = to_odds(transitions, (n_tags + 1) * n_tags, &self.scratch[0, 0])
        for previous in range(n_tags + 1):
            for k in range(n_tags):
                self.move_odds[previous, k] = self.scratch[0, previous * n_tags + k]
                if previous < n_tags:
                    self.reversed_odds[k, previous] = self.move_odds[previous, k]
        return top

    cdef double go_forward(self, const float* scores, Py_ssize_t n) noexcept nogil:
        """forward[t, k] = P(tag k at t | tokens up to t), and inflow[t, k] is what flows into it.

        Return log Z.
        """
        cdef Py_ssize_t n_tags = self.n_tags, t, k
        cdef double* moves = &self.move_odds[0, 0]
        cdef double* inflow
        cdef double log_z = 0
        for t in range(n):
            inflow = &self.inflow[t, 0]
            if t:
                step(SUM_OF_PRODUCTS, &self.forward[t - 1, 0], moves, self.square, inflow)
            else:
                for k in range(n_tags):
                    inflow[k] = self.move_odds[n_tags, k]
            log_z += to_odds(scores + t * n_tags, n_tags, &self.forward[t, 0])
            for k in range(n_tags):
                self.forward[t, k] *= inflow[k]
            log_z += log(normalise(&self.forward[t, 0], n_tags))
        return log_z

    cdef void go_backward(self, Py_ssize_t n, float* out, bint counts_moves) noexcept nogil:
        """Each tag hands its marginal to the tags before it, as they contributed to it."""
        cdef Py_ssize_t n_tags = self.n_tags, t, k, previous
        cdef double* marginal = &self.scratch[0, 0]
        cdef double* ahead = &self.scratch[1, 0]
        for k in range(n_tags):
            marginal[k] = self.forward[n - 1, k]
        for t in reversed(range(n)):
            for k in range(n_tags):
                out[t * n_tags + k] = marginal[k]
                ahead[k] = marginal[k] / max(self.inflow[t, k], 1e-300)
            if t:
                for k in range(n_tags):
                    if counts_moves and marginal[k] > 1e-6:
                        for previous in range(n_tags):
                            self.taken[k, previous] += ahead[k] * self.forward[t - 1, previous]
                step(SUM_OF_PRODUCTS, ahead, &self.reversed_odds[0, 0], self.square, marginal)
                for k in range(n_tags):
                    marginal[k] *= self.forward[t - 1, k]


def best_paths(
    const float[:, ::1] scores, const float[:, ::1] transitions, const int64_t[::1] starts
):
    """The tags of the sequences that begin at `starts`."""
    result = np.empty(scores.shape[0], dtype=np.int32)
    cdef int32_t[::1] tags = result
    cdef Chain chain = Chain()
    cdef Py_ssize_t i, n
    chain.reserve(np.diff(starts).max(initial=0), scores.shape[1])
    with nogil:
        for i in range(starts.shape[0] - 1):
            n = starts[i + 1] - starts[i]
            if n:
                chain.viterbi(&scores[starts[i], 0], n, &transitions[0, 0], &tags[starts[i]])
    return result


def all_marginals(
    const float[:, ::1] scores, const float[:, ::1] transitions, const int64_t[::1] starts
):
    """Each token's probability of each tag, in the sequences that begin at `starts`."""
    result = np.empty_like(scores)
    cdef float[:, ::1] out = result
    cdef Chain chain = Chain()
    cdef Py_ssize_t i, n
    chain.reserve(np.diff(starts).max(initial=0), scores.shape[1])
    with nogil:
        chain.take_moves(&transitions[0, 0])
        for i in range(starts.shape[0] - 1):
            n = starts[i + 1] - starts[i]
            if n:
                chain.go_forward(&scores[starts[i], 0], n)
                chain.go_backward(n, &out[starts[i], 0], False)
    return result
