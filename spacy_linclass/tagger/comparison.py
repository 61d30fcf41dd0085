"""A decoder's answer at some tokens, set against its runner-up."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from spacy_linclass.linear.arrays import Doubles, Floats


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
    transitions: list[tuple[int, str, float]] = field(default_factory=list)
    """What ties a tag to its neighbours adds to the lead too: a token, a name and an amount."""
    note: str = ""
    second: "RunnerUp | None" = None
    """The runner-up as an entity, where it first differs or comes closest. None if it has none."""


class RunnerUp(NamedTuple):
    """An entity that the decoder did not choose. An edge that it never came to decide is None."""

    start: int | None
    end: int | None
    label: int


class TargetSpan(NamedTuple):
    """The entity that the answer is to be compared with: its type, and those found in its place."""

    label: int
    overlapping: list[tuple[int, int, int]]


Compare = Callable[[range, TargetSpan | None], Comparison]
"""Makes the comparison at some tokens of one document."""
