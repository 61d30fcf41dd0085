# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
# cython: cdivision=True
"""Weights that shrink and keep their running mean, at the cost of one row and not of the model.

    weights                    = scale · direction
    sum of weights over steps  = scale_sum · direction - excess

Shrinking changes only `scale`. The first term of the sum pretends that `direction` always had its
present value, and `excess` takes back what each change would have added before it was made.
See Bottou 2012, "Stochastic gradient descent tricks", on averaged SGD with sparse inputs.
"""

cimport cython

import numpy as np

from spacy_linclass.linear.arrays import with_room

# Below this scale the two terms of the sum grow large and cancel, which costs precision.
cdef double SMALLEST_SCALE = 0.01


@cython.final
cdef class AveragedWeights:
    """The weights of an online learner, with their sum over its steps."""

    def __init__(self, direction, excess, n_steps=0, scale=1.0, scale_sum=0.0):
        # joblib unpickles large arrays as read-only memory maps, which are copied here.
        self.direction = np.require(direction, requirements="W")
        self.excess = np.require(excess, requirements="W")
        self.n_features = len(direction)
        self.n_steps = n_steps
        self.scale = scale
        self.scale_sum = scale_sum

    def __reduce__(self):
        return AveragedWeights, (*self.tables().values(), *self.scalars().values())

    def tables(self):
        return {
            "direction": np.asarray(self.direction)[: self.n_features],
            "excess": np.asarray(self.excess)[: self.n_features],
        }

    def scalars(self):
        return {"n_steps": self.n_steps, "scale": self.scale, "scale_sum": self.scale_sum}

    def resize(self, n_features, n_outputs):
        self.direction = with_room(np.asarray(self.direction), n_features, n_outputs)
        self.excess = with_room(np.asarray(self.excess), n_features, n_outputs)
        self.n_features = n_features

    def latest(self):
        return self.scale * self.tables()["direction"]

    def mean(self):
        direction, excess = self.tables().values()
        result = self.scale_sum * direction
        result -= excess
        result /= max(self.n_steps, 1)
        return result

    def truncate(self, double amount):
        """Move every weight towards zero by `amount`. One that gets there leaves the mean too.

        This is the L1 penalty of many steps at once (Langford, Li and Zhang 2009).
        """
        cdef Py_ssize_t feature, k
        cdef float step, most = amount / self.scale
        for feature in range(self.n_features):
            for k in range(self.direction.shape[1]):
                step = min(max(self.direction[feature, k], -most), most)
                self.direction[feature, k] -= step
                self.excess[feature, k] -= self.scale_sum * step
                self.excess[feature, k] *= self.direction[feature, k] != 0

    cdef void score(self, RowReader rows, Py_ssize_t row, float* scores) noexcept nogil:
        cdef Py_ssize_t k
        cdef float scale = self.scale
        rows.multiply(row, self.direction, scores)
        for k in range(rows.n_outputs):
            scores[k] *= scale

    cdef void add(
        self, RowReader rows, Py_ssize_t row, const float* vector, double rate, Factors scales
    ) noexcept nogil:
        """weights += rate · rowᵀ vector, times `scales` cell by cell."""
        rows.add_outer(row, vector, rate / self.scale, self.direction, scales)
        rows.add_outer(row, vector, rate / self.scale * self.scale_sum, self.excess, scales)

    cdef void shrink(self, double factor) noexcept nogil:
        """weights *= factor"""
        cdef Py_ssize_t feature, k
        self.scale *= factor
        if self.scale < SMALLEST_SCALE:
            for feature in range(self.n_features):
                for k in range(self.direction.shape[1]):
                    self.excess[feature, k] -= self.scale_sum * self.direction[feature, k]
                    self.direction[feature, k] *= self.scale
            self.scale = 1
            self.scale_sum = 0

    cdef void end_step(self) noexcept nogil:
        """Count the present weights in the mean."""
        self.scale_sum += self.scale
        self.n_steps += 1
