"""A decoder's answer at some tokens, set against its runner-up."""

from collections.abc import Callable
from dataclasses import dataclass, field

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


Compare = Callable[[range], Comparison]
"""Makes the comparison at some tokens of one document."""
