# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
# cython: cdivision=True
"""A sequence of tags, each tied to the one before it: Viterbi and forward-backward (Rabiner 1989).

    score(tags) = sum over t of  scores[t, tags[t]] + transitions[tags[t - 1], tags[t]]

The matrices of this structure have a row for each token, and below those a row for each previous
tag and one for the start symbol. In those last rows, an answer counts how often it takes each move.
"""

from libc.math cimport INFINITY, exp, log
from libc.stdint cimport int32_t

from spacy_linclass.decoding.structure cimport Shape, Structure

import numpy as np

# Whatever is possible keeps at least this share of the best, so that no product underflows.
cdef double LEAST = 1e-100
cdef double LOG_LEAST = log(LEAST)


cdef inline double to_odds(const float* scores, Py_ssize_t n, double* odds) noexcept nogil:
    """odds = exp(scores - top), and return top."""
    cdef Py_ssize_t k
    cdef double top = -INFINITY
    for k in range(n):
        top = max(top, scores[k])
    for k in range(n):
        odds[k] = 0 if scores[k] == -INFINITY else exp(max(scores[k] - top, LOG_LEAST))
    return top


cdef inline double normalise(double* shares, Py_ssize_t n) noexcept nogil:
    """Scale to a sum of 1, and return the sum that it had."""
    cdef Py_ssize_t k
    cdef double total = 0, scale
    for k in range(n):
        total += shares[k]
    scale = 1 / total
    for k in range(n):
        shares[k] = max(shares[k] * scale, LEAST) if shares[k] > 0 else 0
    return total


cdef class Chain(Structure):
    cdef double[:, ::1] forward
    cdef double[:, ::1] odds
    cdef double[:, ::1] taken
    # The moves that are allowed, by their tag: most are not, in a tagging scheme.
    cdef int32_t[::1] move_starts
    cdef int32_t[::1] move_sources

    def __reduce__(self):
        return Chain, ()

    def reserve(self, n_rows, n_outputs):
        self.forward, self.odds = np.empty((2, n_rows, n_outputs))
        self.taken = np.empty((n_outputs, n_outputs))
        self.move_starts = np.empty(n_outputs + 1, dtype=np.int32)
        self.move_sources = np.empty(n_outputs * n_outputs, dtype=np.int32)

    cdef Py_ssize_t n_inputs(self, Shape shape) noexcept nogil:
        return shape.n_rows - shape.n_outputs - 1

    cdef void list_moves(self, const float* transitions, Py_ssize_t n_tags) noexcept nogil:
        cdef Py_ssize_t k, previous, n_moves = 0
        for k in range(n_tags):
            self.move_starts[k] = n_moves
            for previous in range(n_tags):
                if transitions[previous * n_tags + k] > -INFINITY:
                    self.move_sources[n_moves] = previous
                    n_moves += 1
        self.move_starts[n_tags] = n_moves

    cdef void best(self, Shape shape, const float* scores, float* answer) noexcept nogil:
        cdef Py_ssize_t n_tags = shape.n_outputs, n = self.n_inputs(shape), t, k, move, tag
        cdef const float* transitions = scores + n * n_tags
        cdef const int32_t* sources = &self.move_sources[0]
        cdef double top, total
        self.list_moves(transitions, n_tags)

        # forward[t, k] is the score of the best path that has tag k at t.
        for k in range(n_tags):
            self.forward[0, k] = transitions[n_tags * n_tags + k] + scores[k]
        for t in range(1, n):
            for k in range(n_tags):
                top = -INFINITY
                for move in range(self.move_starts[k], self.move_starts[k + 1]):
                    tag = sources[move]
                    total = self.forward[t - 1, tag] + transitions[tag * n_tags + k]
                    top = max(top, total)
                self.forward[t, k] = top + scores[t * n_tags + k]

        # Walk back. Finding each move again costs less than storing all of them.
        for k in range(shape.n_rows * n_tags):
            answer[k] = 0
        cdef Py_ssize_t following = -1
        for t in reversed(range(n)):
            tag, top = 0, -INFINITY
            for k in range(n_tags):
                total = self.forward[t, k]
                if following >= 0:
                    total += transitions[k * n_tags + following]
                if total > top:
                    tag, top = k, total
            answer[t * n_tags + tag] = 1
            if following >= 0:
                answer[(n + tag) * n_tags + following] += 1
            following = tag
        answer[(n + n_tags) * n_tags + following] = 1

    cdef double marginals(self, Shape shape, const float* scores, float* out) noexcept nogil:
        cdef Py_ssize_t n_tags = shape.n_outputs, n = self.n_inputs(shape), t, k, move, source
        cdef const int32_t* sources = &self.move_sources[0]
        cdef double* moves = &self.odds[n, 0]
        cdef double total, ahead, share
        self.list_moves(scores + n * n_tags, n_tags)
        cdef double log_z = n * to_odds(scores + n * n_tags, (n_tags + 1) * n_tags, moves)

        # forward[t, k] = P(tag k at t | tokens up to t), and odds[t, k] is what flows into it.
        for t in range(n):
            log_z += to_odds(scores + t * n_tags, n_tags, &self.forward[t, 0])
            for k in range(n_tags):
                total = moves[n_tags * n_tags + k] if t == 0 else 0
                for move in range(self.move_starts[k], self.move_starts[k + (t > 0)]):
                    total += self.forward[t - 1, sources[move]] * moves[sources[move] * n_tags + k]
                self.odds[t, k] = total
                self.forward[t, k] *= total
            log_z += log(normalise(&self.forward[t, 0], n_tags))

        # Backwards, each tag hands its marginal to the tags before it, as they contributed to it.
        self.taken[:, :] = 0
        cdef double* marginal = &self.forward[n, 0]
        cdef double* before = &self.forward[n + 1, 0]
        for k in range(n_tags):
            marginal[k] = self.forward[n - 1, k]
        for t in reversed(range(n)):
            for k in range(n_tags):
                out[t * n_tags + k] = marginal[k]
                before[k] = 0
            for k in range(n_tags * (t > 0)):
                if marginal[k] > 1e-12:
                    ahead = marginal[k] / self.odds[t, k]
                    for move in range(self.move_starts[k], self.move_starts[k + 1]):
                        source = sources[move]
                        share = ahead * self.forward[t - 1, source] * moves[source * n_tags + k]
                        self.taken[source, k] += share
                        before[source] += share
            marginal, before = before, marginal
        for k in range(n_tags):
            out[(n + n_tags) * n_tags + k] = out[k]
            for source in range(n_tags):
                out[(n + source) * n_tags + k] = self.taken[source, k]
        return log_z

    cdef void favour_wrong(
        self, Shape shape, float* scores, const float* gold, float bonus
    ) noexcept nogil:
        """A mistake is a token with the wrong tag."""
        cdef Py_ssize_t k
        for k in range(self.n_inputs(shape) * shape.n_outputs):
            scores[k] += bonus * (1 - gold[k])


def infer(scores, transitions, starts, *, bint best):
    """For the sequences that begin at `starts`: each token's tag on the best path, as a row with
    one 1, or else each token's marginals."""
    cdef Chain chain = Chain()
    cdef float[:, ::1] given, answer
    cdef Shape shape
    result = np.empty_like(scores)
    chain.reserve(np.diff(starts).max() + len(transitions), scores.shape[1])
    for start, stop in zip(starts.tolist(), starts[1:].tolist()):
        if start < stop:
            given = np.concatenate([scores[start:stop], transitions])
            answer = np.empty_like(given)
            shape = Shape(given.shape[0], given.shape[1])
            with nogil:
                if best:
                    chain.best(shape, &given[0, 0], &answer[0, 0])
                else:
                    chain.marginals(shape, &given[0, 0], &answer[0, 0])
            result[start:stop] = answer[: stop - start]
    return result
