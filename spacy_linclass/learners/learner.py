"""What every learner offers. This file imports nothing compiled: the factories' hints need it."""

import math
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from spacy_linclass.linear.arrays import Floats, Ids, Positions
from spacy_linclass.linear.rows import Rows

MULTICLASS = ("joint", "one_vs_all")
INDEPENDENT = "independent"
"""Trained as one against all, but any number of labels may be true."""
CHAIN = "chain"
"""A whole sequence of tags."""

MAX_IMPORTANCE = 1000


@dataclass(frozen=True)
class Problem:
    """Training data. An instance is a run of rows that is decided, and corrected, at once."""

    rows: Rows
    gold: Floats
    """For each row and output: 1 if it is right, else 0."""
    starts: Positions
    """The first row of each instance, and the end of the last."""
    handicaps: Floats | None = None
    """Added to the scores in training. Gold must beat a wrong output by its handicap too, and an
    output with -inf is out of the question, so that nothing is learned about it."""
    importance: Floats | None = None
    """How much each row counts, as a column; or each row and output, as a matrix."""
    step_scales: Floats | None = None
    """A factor on the steps of each feature, as a column; or of each weight, as a matrix."""
    transitions: Ids = field(default_factory=lambda: np.empty(0, dtype=np.int32))
    """The features that stand for the previous label."""

    def __len__(self) -> int:
        return len(self.starts) - 1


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
    def change_course(self) -> None:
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
    def slope(self, n_features: int) -> float:
        """Roughly what turns its scores into log-odds, for rows of so many indicator features."""

    def but(self, changes: Mapping[str, float]) -> "Learner":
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


def checked_number(
    name: str,
    value: Any,
    *,
    low: float = -math.inf,
    high: float = math.inf,
    low_allowed: bool = True,
) -> float:
    """Return a setting as a float. spaCy's config lets "1e-3" through as a string."""
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not (math.isfinite(number) and low <= number <= high) or (number == low and not low_allowed):
        bounds = f"{'from' if low_allowed else 'above'} {low:g}"
        bounds += f" up to {high:g}" if math.isfinite(high) else " up" * low_allowed
        raise ValueError(f"`{name}` must be a number {bounds}, not {value!r}.")
    return number
