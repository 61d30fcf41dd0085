# cython: language_level=3
"""Logistic regression, or maximum entropy: P(answer | x) = exp(its score) / Z.

    loss = log Z - score of gold  +  l2/2 · |weights|²  +  l1 · sum of |weight|

The gradient of log Z is the mean answer, so the correction is gold minus the marginals
(Berger, Della Pietra and Della Pietra 1996).
"""

from spacy_linclass.decoding.structure cimport Structure
from spacy_linclass.learners.loop cimport Decision, Rule, total_score

from dataclasses import dataclass

from spacy_linclass.learners.checks import checked_number
from spacy_linclass.learners.learner import Learner, around
from spacy_linclass.learners.online import OnlineTrainer


cdef class LogisticRule(Rule):
    """The mean answer."""

    cdef double answer(self, Structure structure, Decision decision) noexcept nogil:
        cdef double log_z = structure.marginals(decision.shape, decision.scores, decision.answer)
        return log_z - total_score(decision, decision.gold)


@dataclass
class Logistic(Learner):
    """Logistic regression's settings."""

    name = "logistic"
    is_conditional = True

    l2: float = 1e-5
    learn_rate: float = 8.0
    l1: float = 0.0

    def __post_init__(self):
        self.l2 = checked_number("l2", self.l2, low=0)
        self.l1 = checked_number("l1", self.l1, low=0)
        self.learn_rate = checked_number("learn_rate", self.learn_rate, low=0, low_allowed=False)

    def inverse_temperature(self, n_features):
        return 1.0

    def alternatives(self):
        return around("l2", self.l2, (0.1, 5, 20))

    def trainer(self, structure, seed):
        steps = {"learn_rate": self.learn_rate, "l2": self.l2, "l1": self.l1}
        return OnlineTrainer(LogisticRule(), structure, seed, **steps)
