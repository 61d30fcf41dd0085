"""A decoder's answer at some tokens, set against its runner-up."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import NamedTuple

from spacy_linclass.linear.arrays import Doubles, Floats

TokenSpan = tuple[int, int, int]
"""A start, an end and the number of a label."""


@dataclass(frozen=True)
class Decision:
    """At one row, the output that was chosen and the runner-up. None stands for a score of 0."""

    token: int
    row: int
    answer: int | None
    runner_up: int | None

    def lead(self, scores: Floats | Doubles) -> float:
        ours, theirs = (0 if k is None else float(scores[k]) for k in (self.answer, self.runner_up))
        return ours - theirs


@dataclass(frozen=True)
class Comparison:
    """The tags of both sides, and the decisions in which they differ."""

    answer: list[str]
    runner_up: list[str]
    lead: float
    decisions: list[Decision]
    decoder_terms: list[tuple[int, str, float]] = field(default_factory=list)
    """What the decoder adds to the lead, such as transitions: a token, a name and an amount."""
    second: "RunnerUp | None" = None
    """The runner-up as an entity, where it first differs or comes closest. None if it has none."""
    is_summed: bool = False
    """Whether each token is set against a runner-up of its own."""


class RunnerUp(NamedTuple):
    """An entity that the decoder did not choose. An edge that it never came to decide is None."""

    start: int | None
    end: int | None
    label: int


class TargetSpan(NamedTuple):
    """The entity that the answer is to be compared with: its type, and those found in its place."""

    label: int
    overlapping: list[TokenSpan]


class Comparer(ABC):
    """Makes the comparisons in one document. The cost of one does not grow with the document."""

    @abstractmethod
    def with_second_best(self, at: range) -> Comparison:
        """Whatever the answer at these tokens is."""

    @abstractmethod
    def with_target(self, at: range, target: TargetSpan) -> Comparison:
        """With an entity at these tokens that was not found."""

    @abstractmethod
    def with_other_labels(self, at: range, label: int) -> Comparison:
        """An entity that was found, with the best of no entity and the other labels."""

    @abstractmethod
    def with_other_edges(self, at: range, label: int) -> Comparison:
        """An entity that was found, with the best of its label that starts or ends elsewhere."""
