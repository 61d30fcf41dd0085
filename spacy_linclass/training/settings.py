"""What the settings of all estimators share. This file imports nothing compiled."""

from dataclasses import dataclass, replace
from typing import Any, TypeVar

from spacy_linclass.learners.checks import check_choice, checked_count
from spacy_linclass.learners.learner import Learner
from spacy_linclass.learners.problem import MULTICLASS

S = TypeVar("S", bound="Settings")

AUTO: Any = None
"""A default that follows from the other settings. A config spells it null."""


@dataclass
class Settings:
    """A subclass's fields are its estimator's settings, and the options of its factory."""

    learner: Learner = "svm"  # type: ignore[assignment]
    """May be given by name."""
    multiclass: str = "joint"
    epochs: int = 10
    seed: int = 0

    def completed(self: S, **defaults: Any) -> S:
        """A copy with these values in place of AUTO, and with the shared settings checked."""
        result = replace(self, **{k: v for k, v in defaults.items() if getattr(self, k) is AUTO})
        check_choice("multiclass", result.multiclass, MULTICLASS)
        result.epochs = checked_count("epochs", result.epochs, low=1)
        result.seed = checked_count("seed", result.seed, low=0)
        return result
