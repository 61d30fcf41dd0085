"""The learners by name, as settings and model files give them."""

from collections.abc import Mapping
from typing import Any

from spacy_linclass.learners.learner import Learner
from spacy_linclass.learners.logistic import Logistic
from spacy_linclass.learners.naive_bayes import NaiveBayes
from spacy_linclass.learners.perceptron import Perceptron
from spacy_linclass.learners.svm import SVM

LEARNERS: dict[str, type[Learner]] = {
    learner.name: learner for learner in (NaiveBayes, Perceptron, SVM, Logistic)
}


def get_learner(
    learner: str | Mapping[str, Any] | Learner, defaults: Mapping[str, Mapping[str, float]]
) -> Learner:
    """`defaults` holds a component's own settings for the learners that are given by name.

    A mapping holds the `name`, and the settings that differ from those.
    """
    if isinstance(learner, Learner):
        return learner
    changes: dict[str, Any] = dict(learner) if isinstance(learner, Mapping) else {"name": learner}
    name = changes.pop("name", SVM.name)
    if not isinstance(name, str) or name not in LEARNERS:
        raise ValueError(
            f"Unknown learner {name!r}. Use one of {', '.join(LEARNERS)}, or a block such as "
            '{"@misc": "spacy_linclass.NaiveBayes.v1", "alpha": 0.1}.'
        )
    usual = LEARNERS[name](**defaults.get(name, {}))
    if strangers := sorted(changes.keys() - vars(usual).keys()):
        raise ValueError(
            f"`{strangers[0]}` is no setting of the learner {name}. Use: {', '.join(vars(usual))}."
        )
    return usual.replace(changes)
