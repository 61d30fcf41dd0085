# cython: language_level=3
"""Logistic regression, or maximum entropy: P(answer | x) = exp(its score) / Z.

    loss = log Z - score of gold  +  l2/2 · |weights|²

The gradient of log Z is the mean answer, so the correction is gold minus the marginals
(Berger, Della Pietra and Della Pietra 1996).
"""

from spacy_linclass.decoding.structure cimport Structure
from spacy_linclass.learners.loop cimport Decision, Rule, total_score

from dataclasses import dataclass

from spacy_linclass.learners.learner import Learner, around, checked_number
from spacy_linclass.learners.online import OnlineTrainer


cdef class LogisticRule(Rule):
    cdef double answer(self, Structure structure, Decision decision) noexcept nogil:
        cdef double log_z = structure.marginals(decision.shape, decision.scores, decision.answer)
        return log_z - total_score(decision, decision.gold)


@dataclass
class Logistic(Learner):
    name = "logistic"

    l2: float = 1e-5
    learn_rate: float = 8.0

    def __post_init__(self):
        self.l2 = checked_number("l2", self.l2, low=0)
        self.learn_rate = checked_number("learn_rate", self.learn_rate, low=0, low_allowed=False)

    def alternatives(self):
        return around("l2", self.l2, (0.1, 5, 20))

    def trainer(self, structure, seed):
        return OnlineTrainer(
            LogisticRule(), structure, seed, learn_rate=self.learn_rate, l2=self.l2
        )
