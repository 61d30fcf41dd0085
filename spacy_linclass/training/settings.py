"""What the settings of all estimators share. This file imports nothing compiled."""

from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from spacy_linclass.learners.checks import check_choice, checked_count
from spacy_linclass.learners.learner import Learner
from spacy_linclass.learners.problem import MULTICLASS

S = TypeVar("S", bound="Settings")

AUTO: Any = None
"""A default that follows from the other settings. A config spells it null."""


def added(default: Any, *, before: Any) -> Any:
    """A setting that older model files lack. They get `before`, and so behave as they did."""
    return field(default_factory=lambda: copy(default), metadata={"before": before})


@dataclass
class Settings:
    """A subclass's fields are its estimator's settings, and the options of its factory."""

    learner: Learner = "svm"  # type: ignore[assignment]
    """May be given by name."""
    multiclass: str = "joint"
    epochs: int = AUTO
    seed: int = 0
    vectors: bool = added(False, before=False)
    max_features: int = 1_000_000
    threads: int | None = AUTO
    """Stays AUTO, since a model may move to another machine."""

    def completed(self: S, **defaults: Any) -> S:
        """A copy with these values in place of AUTO, and with the shared settings checked."""
        result = replace(self, **{k: v for k, v in defaults.items() if getattr(self, k) is AUTO})
        check_choice("multiclass", result.multiclass, MULTICLASS)
        if result.epochs is not AUTO:
            result.epochs = checked_count("epochs", result.epochs, low=1)
        result.seed = checked_count("seed", result.seed, low=0)
        result.max_features = checked_count("max_features", result.max_features, low=2)
        if result.threads is not AUTO:
            result.threads = checked_count("threads", result.threads, low=1, high=1024)
        if result.vectors and result.learner.counts_once:
            raise ValueError(
                "Naive Bayes counts features, so it cannot take `vectors`. Use another learner."
            )
        return result
