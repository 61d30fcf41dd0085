# cython: language_level=3
"""The linear SVM: gold must beat every other answer by a margin for each of its mistakes.

    loss = max over answers of (score + margin · mistakes) - score of gold  +  l2/2 · |weights|²

Its subgradient is the perceptron's correction, once the wrong answers have been given the margin
as a bonus (Crammer and Singer 2001).
"""

from spacy_linclass.decoding.structure cimport Structure
from spacy_linclass.learners.loop cimport Decision, Rule, total_score

from dataclasses import dataclass

from spacy_linclass.learners.checks import checked_number
from spacy_linclass.learners.learner import Learner, around
from spacy_linclass.learners.online import OnlineTrainer


cdef class HingeRule(Rule):
    """The best answer, once each mistake has gained the margin."""

    cdef float margin

    def __init__(self, margin):
        self.margin = margin

    cdef double answer(self, Structure structure, Decision decision) noexcept nogil:
        structure.add_margin(decision.shape, decision.scores, decision.gold, self.margin)
        structure.best(decision.shape, decision.scores, decision.answer)
        return total_score(decision, decision.answer) - total_score(decision, decision.gold)


@dataclass
class SVM(Learner):
    """The SVM's settings."""

    name = "svm"
    epochs_to_settle = 3  # the margin sets the scale

    l2: float = 1e-4
    margin: float = 1.0
    learn_rate: float = 0.5

    def __post_init__(self):
        self.l2 = checked_number("l2", self.l2, low=0)
        self.margin = checked_number("margin", self.margin, low=0, low_allowed=False)
        self.learn_rate = checked_number("learn_rate", self.learn_rate, low=0, low_allowed=False)

    def inverse_temperature(self, n_features):
        return 3 / self.margin

    def alternatives(self):
        return around("l2", self.l2, (0.1, 5, 20))

    def trainer(self, structure, seed):
        return OnlineTrainer(
            HingeRule(self.margin), structure, seed, learn_rate=self.learn_rate, l2=self.l2
        )
