# cython: language_level=3
"""The perceptron: after a mistake, move towards gold and away from the answer that won.

    weights += xᵀ (gold - best answer)

The mean of the weights over all steps generalises far better than the last ones (Collins 2002).
"""

from spacy_linclass.decoding.structure cimport Structure
from spacy_linclass.learners.loop cimport Decision, Rule

from dataclasses import dataclass

from spacy_linclass.learners.learner import Learner
from spacy_linclass.learners.online import OnlineTrainer


cdef class PerceptronRule(Rule):
    """The best answer."""

    cdef double answer(self, Structure structure, Decision decision) noexcept nogil:
        cdef Py_ssize_t k
        structure.best(decision.shape, decision.scores, decision.answer)
        # The loss counts mistakes.
        for k in range(decision.shape.n_rows * decision.shape.n_outputs):
            if decision.answer[k] != decision.gold[k]:
                return 1
        return 0


@dataclass
class Perceptron(Learner):
    """The perceptron's settings."""

    name = "perceptron"

    average: bool = True

    def inverse_temperature(self, n_features):
        # One correction moves a score by the number of features.
        return 3 / n_features

    def trainer(self, structure, seed):
        return OnlineTrainer(PerceptronRule(), structure, seed, average=self.average)
