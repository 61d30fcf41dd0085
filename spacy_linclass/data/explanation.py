"""Why one answer beat another.

`display` sits above this file, so the methods that show a result import it when they are called.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from spacy.tokens import Doc, Span

COMMON = "What nearly every token has"
"""The family of a tagger's features that do not set a case apart, such as the bias."""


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
    edges: "Explanation | None" = None
    """For an entity that was found, why it starts and ends where it does."""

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

    def to_records(self) -> list[dict[str, Any]]:
        """A plain dict for each contribution. A tagger's say which span they are about."""
        about: dict[str, Any] = {"for": self.sides[0], "against": self.sides[1]}
        if (span := self.span) is not None:
            about = {"text": span.text, "start": span.start_char, "end": span.end_char} | about
        return [
            about
            | {"amount": float(x.amount), "description": x.description, "family": x.family}
            | {"feature": x.feature, "words": [self.doc[word].text for word in x.words]}
            for x in self.contributions
        ]


def word_shares(contributions: Iterable[Contribution]) -> dict[int, float]:
    """Each amount is shared equally among the tokens that its feature was read from, unless
    nearly every token has it."""
    shares: dict[int, float] = defaultdict(float)
    for contribution in contributions:
        for word in contribution.words if contribution.family != COMMON else ():
            shares[word] += contribution.amount / len(contribution.words)
    return shares


class Explanations(list[Explanation]):
    """One for each entity of a document."""

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self)) or "No entities."

    def _repr_html_(self) -> str:
        from spacy_linclass.display.explanations import overview_html

        return overview_html(self)

    def to_records(self) -> list[dict[str, Any]]:
        return [record for why in self for record in why.to_records()]


class TopFeatures(dict[Any, list[tuple[str, float]]]):
    """For each output, the names and the strengths of the features that speak most for it."""

    def __init__(
        self,
        outputs: Mapping[Any, list[tuple[str, float]]],
        descriptions: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(outputs)
        self.descriptions = dict(descriptions or {})

    def to_records(self) -> list[dict[str, Any]]:
        return [
            {"for": output, "strength": strength}
            | {"description": self.descriptions.get(name, ""), "feature": name}
            for output, features in self.items()
            for name, strength in features
        ]

    def __repr__(self) -> str:
        from spacy_linclass.display.explanations import top_features_table

        return top_features_table(self).to_text()

    def _repr_html_(self) -> str:
        from spacy_linclass.display.explanations import top_features_table

        return top_features_table(self).to_html()
