# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""The one training loop. For each instance x:

    weights = (1 - rate · l2) · weights + rate · xᵀ (gold - answer)

The learners differ only in the answer that they set against gold, which their `Rule` gives.
An instance of several rows shrinks the weights once for each.
"""

from libc.math cimport fabsf, pow
from libc.stdint cimport int64_t, uint8_t

from spacy_linclass.linear.averaged_weights cimport AveragedWeights
from spacy_linclass.linear.prefetch cimport prefetch
from spacy_linclass.linear.products cimport Factors, RowReader

import numpy as np

# A correction this small is skipped. Logistic regression is never exactly right, and would
# otherwise write to every feature of every row: slower to train, and a larger model.
cdef float NEGLIGIBLE = 1e-3


cdef class Rule:
    """What a learner sets against gold."""

    cdef double answer(self, Structure structure, Decision decision) noexcept nogil:
        """Write `decision.answer`, and return the loss."""


def correct_weights(
    AveragedWeights weights,
    Rule rule,
    Structure structure,
    problem,
    const int64_t[::1] instances,
    double rate,
    double l2,
    float smallest_part=0,
):
    """Take a step for each of `instances`, in that order, and return the sum of their losses.

    An output is left as it is if its part of a correction is under `smallest_part`.
    """
    cdef RowReader rows = RowReader(problem.rows, problem.gold.shape[1], problem.support)
    cdef const int64_t[::1] starts = problem.starts
    cdef bint has_flags = problem.gold.dtype == bool
    cdef const uint8_t[:, ::1] flags = problem.gold if has_flags else None
    cdef const float[:, ::1] numbers = None if has_flags else problem.gold
    cdef const float[:, ::1] costs = problem.costs
    cdef const float[:, ::1] step_scales = problem.step_scales
    cdef Factors scales = Factors(NULL, 0, 0)
    if problem.step_scales is not None:
        scales = Factors(&step_scales[0, 0], step_scales.shape[1], step_scales.shape[1] > 1)
    given = np.float32(1) if problem.sample_weights is None else problem.sample_weights
    cdef const float[:, :] sample_weights = np.broadcast_to(given, problem.gold.shape)
    cdef bint has_costs = problem.costs is not None
    cdef Py_ssize_t i, row, k, first, n_outputs = rows.n_outputs
    cdef double loss = 0

    picked = np.asarray(instances)
    longest = np.max(problem.starts[picked + 1] - problem.starts[picked], initial=1)
    cdef float[:, ::1] scores = np.empty((longest, n_outputs), dtype=np.float32)
    cdef float[:, ::1] answer = np.empty((longest, n_outputs), dtype=np.float32)
    cdef float[:, ::1] gold = np.empty((longest, n_outputs), dtype=np.float32)
    cdef Decision decision = Decision(
        Shape(0, n_outputs), &scores[0, 0], &gold[0, 0], &answer[0, 0]
    )

    structure.reserve(longest, n_outputs)

    with nogil:
        for i in range(instances.shape[0]):
            # The order is random, so ask for memory ahead, in the order in which it is needed.
            if i + 6 < instances.shape[0]:
                prefetch(&starts[instances[i + 6]])
                prefetch(&rows.starts[starts[instances[i + 4]]])
                first = starts[instances[i + 2]]
                prefetch(<void*>&flags[first, 0] if has_flags else <void*>&numbers[first, 0])
                rows.prefetch_row(first)
                rows.prefetch_weights(starts[instances[i + 1]], weights.direction)
            first = starts[instances[i]]
            decision.shape.n_rows = starts[instances[i] + 1] - first
            for row in range(decision.shape.n_rows):
                for k in range(n_outputs):
                    gold[row, k] = flags[first + row, k] if has_flags else numbers[first + row, k]
                weights.score(rows, first + row, &scores[row, 0])
                if has_costs:
                    for k in range(n_outputs):
                        scores[row, k] += costs[first + row, k]
            loss += rule.answer(structure, decision)
            weights.shrink(pow(1 - rate * l2, structure.n_inputs(decision.shape)))
            for row in range(decision.shape.n_rows):
                if to_correction(&answer[row, 0], &gold[row, 0], n_outputs):
                    for k in range(n_outputs):
                        if fabsf(answer[row, k]) < smallest_part:
                            answer[row, k] = 0
                        answer[row, k] *= sample_weights[first + row, k]
                    weights.add(rows, first + row, &answer[row, 0], rate, scales)
            weights.end_step()
    return loss


cdef inline bint to_correction(float* answer, const float* gold, Py_ssize_t n) noexcept nogil:
    """Replace the answer by gold - answer, and return whether that is worth applying."""
    cdef Py_ssize_t k
    cdef bint matters = False
    for k in range(n):
        answer[k] = gold[k] - answer[k]
        matters |= fabsf(answer[k]) > NEGLIGIBLE
    return matters
