"""Why one answer beat another.

`display` sits above this file, so the methods that show a result import it when they are called.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from spacy.tokens import Doc, Span


@dataclass(frozen=True)
class Contribution:
    """One feature's part of a lead."""

    feature: str
    amount: float
    """Above zero it speaks for the answer, and below zero for the runner-up."""
    token: int | None = None
    """In a tagger, the token whose tag it bears on."""
    words: tuple[int, ...] = ()
    """The tokens that the feature was read from."""
    description: str = field(default="", compare=False)
    """The feature in words."""
    family: str = field(default="Features", compare=False)


@dataclass(frozen=True, repr=False)
class Explanation:
    """Why the answer beat its runner-up. The amounts of the contributions add up to `lead`."""

    doc: Doc
    span: Span | None
    """What was asked about, or None for the whole document."""
    answer: str
    runner_up: str | None
    """None if no other answer is allowed."""
    lead: float
    """The answer's raw score less the runner-up's."""
    contributions: list[Contribution] = field(default_factory=list)
    """From the strongest for the answer to the strongest against it."""
    note: str = ""
    verdict: str = ""
    """The answer, how sure it is, and what came second, as a person would say it."""
    sides: tuple[str, str] = ("the answer", "the runner-up")
    """What the amounts above zero speak for, and those below."""

    def __post_init__(self) -> None:
        self.contributions.sort(key=lambda each: -each.amount)

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return self.to_html()

    def to_text(self, top: int = 10) -> str:
        """Every group of features, and under them the `top` strongest features."""
        from spacy_linclass.display.explanations import explanation_text

        return explanation_text(self, top)

    def to_html(self, top: int = 10) -> str:
        """A fragment that needs no style sheet or script. Each group opens to all its features."""
        from spacy_linclass.display.explanations import fragment

        return fragment([self], top)


def word_shares(contributions: Iterable[Contribution]) -> dict[int, float]:
    """Each amount is shared equally among the tokens that its feature was read from."""
    shares: dict[int, float] = defaultdict(float)
    for contribution in contributions:
        for word in contribution.words:
            shares[word] += contribution.amount / len(contribution.words)
    return shares


class Explanations(list[Explanation]):
    """One for each entity of a document."""

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self)) or "No entities."

    def _repr_html_(self) -> str:
        from spacy_linclass.display.explanations import fragment

        return fragment(self, top=10) if self else "<p>No entities.</p>"


class TopFeatures(dict[str, list[tuple[str, float]]]):
    """For each output, the names and the strengths of the features that speak most for it."""

    def __repr__(self) -> str:
        from spacy_linclass.display.explanations import top_features_table

        return top_features_table(self).to_text()

    def _repr_html_(self) -> str:
        from spacy_linclass.display.explanations import top_features_table

        return top_features_table(self).to_html()
