"""What every learner offers. This file imports nothing compiled: the factories' hints need it."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from spacy_linclass.learners.problem import Problem
from spacy_linclass.linear.arrays import Floats


@dataclass(frozen=True)
class TrainingState:
    """All that a trainer needs to go on exactly where it stopped."""

    tables: dict[str, Floats]
    """Arrays with a row for each feature. A feature that is zero in all of them has no effect."""
    scalars: dict[str, float]


class Trainer(ABC):
    """One run of a learner."""

    @abstractmethod
    def resize(self, n_features: int, n_outputs: int) -> None:
        """Make room for new features and outputs."""

    @abstractmethod
    def learn(self, problem: Problem) -> float:
        """Pass over the problem once, and return the loss."""

    @abstractmethod
    def restart_average(self) -> None:
        """New kinds of data are coming, which a long past must not outweigh."""

    @abstractmethod
    def weights(self) -> Floats:
        """The features-by-outputs matrix to predict with. Training can go on afterwards."""

    @abstractmethod
    def state(self) -> TrainingState: ...

    @abstractmethod
    def restore(self, state: TrainingState) -> None: ...


class Learner(ABC):
    """The settings of a learning algorithm. Subclasses are dataclasses."""

    name: ClassVar[str]
    counts_once: ClassVar[bool] = False
    """Whether to show it each document only once, however many epochs there are."""
    is_conditional: ClassVar[bool] = False
    """Whether its scores are log P(output | row), up to a constant for each row."""
    epochs_to_settle: ClassVar[int] = sys.maxsize
    """From then on its scores keep their scale, which is all that calibration needs."""

    @abstractmethod
    def trainer(self, structure: str, seed: int) -> Trainer: ...

    @abstractmethod
    def inverse_temperature(self, n_features: int) -> float:
        """Roughly the factor that turns its scores into log-odds, on rows of so many features."""

    def replace(self, changes: Mapping[str, float]) -> "Learner":
        """A copy with those of `changes` that are among its settings."""
        return type(self)(**{name: changes.get(name, old) for name, old in vars(self).items()})

    def passes(self, epochs: int) -> int:
        return 1 if self.counts_once else epochs

    def alternatives(self) -> list[dict[str, float]]:
        """The settings to try on held-out data, starting with the present ones."""
        return [{}]


def around(name: str, value: float, factors: tuple[float, ...]) -> list[dict[str, float]]:
    """Alternatives for one setting."""
    values = dict.fromkeys(float(f"{value * factor:.6g}") for factor in factors)
    return [{name: value}, *({name: other} for other in values if other != value)]
