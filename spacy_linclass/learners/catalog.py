"""The learners by name, as settings and model files give them."""

from collections.abc import Mapping

from spacy_linclass.learners.learner import Learner
from spacy_linclass.learners.logistic import Logistic
from spacy_linclass.learners.naive_bayes import NaiveBayes
from spacy_linclass.learners.perceptron import Perceptron
from spacy_linclass.learners.svm import SVM

LEARNERS: dict[str, type[Learner]] = {
    learner.name: learner for learner in (NaiveBayes, Perceptron, SVM, Logistic)
}


def get_learner(learner: str | Learner, defaults: Mapping[str, Mapping[str, float]]) -> Learner:
    """`defaults` holds a component's own settings for the learners that are given by name."""
    if isinstance(learner, Learner):
        return learner
    if not isinstance(learner, str) or learner not in LEARNERS:
        raise ValueError(
            f"Unknown learner {learner!r}. Use one of {', '.join(LEARNERS)}, or a block such as "
            '{"@misc": "spacy_linclass.NaiveBayes.v1", "alpha": 0.1}.'
        )
    return LEARNERS[learner](**defaults.get(learner, {}))
