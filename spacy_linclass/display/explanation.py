"""Why one answer beat another, and how that is shown."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from spacy.tokens import Doc, Span

from spacy_linclass.display.html import render
from spacy_linclass.display.tables import Row, html_table, text_table, visible

CONTEXT = 12
"""The tokens shown on either side of a tagger's decision."""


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


@dataclass(frozen=True, repr=False)
class Explanation:
    """The amounts of the contributions add up to `lead`."""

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

    def __post_init__(self) -> None:
        self.contributions.sort(key=lambda each: -each.amount)

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return self.to_html()

    def to_text(self, top: int = 10) -> str:
        parts = [visible(self._verdict())]
        if self.contributions:
            parts.append(text_table(*self._table(top)))
        return "\n".join(parts)

    def to_html(self, top: int = 10) -> str:
        """A fragment that needs no style sheet or script."""
        table = html_table(*self._table(top)) if self.contributions else ""
        verdict, words = visible(self._verdict()), self._shaded_words()
        return render("explanation", verdict=verdict, words=words, table=table)

    def _verdict(self) -> str:
        subject = "" if self.span is None else f'"{self.span.text}": '
        if self.runner_up is None:
            outcome = f"{self.answer}, since nothing else is allowed"
        else:
            verb = "leads" if self.lead >= 0 else "trails"
            outcome = f"{self.answer} {verb} {self.runner_up} by {abs(self.lead):.3f}"
        return f"{subject}{outcome}. {self.note}".strip()

    def _table(self, top: int) -> tuple[Row, list[Row], str]:
        """Both ends of the list, with more room for the side that won, and the rest summed."""
        rows = [
            [f"{c.amount:+.3f}", c.feature, "" if c.token is None else self.doc[c.token].text]
            for c in self.contributions
        ]
        if len(rows) > top:
            n_lost = min(top // 3, sum(c.amount * self.lead < 0 for c in self.contributions))
            n_first = top - n_lost if self.lead >= 0 else n_lost
            middle = slice(n_first, n_first + len(rows) - top)
            rest = sum(each.amount for each in self.contributions[middle])
            rows[middle] = [[f"{rest:+.3f}", f"({len(rows) - top} more)", ""]]
        n = 2 if self.span is None else 3
        return ["Amount", "Feature", "At"][:n], [row[:n] for row in rows], "><<"[:n]

    def _shaded_words(self) -> list[dict[str, Any]]:
        """Each amount is shared equally among the words that its feature was read from."""
        shares: dict[int, float] = defaultdict(float)
        for contribution in self.contributions:
            for word in contribution.words:
                shares[word] += contribution.amount / len(contribution.words)
        strongest = max(map(abs, shares.values()), default=0) or 1
        span, shown = self.span, self.doc[:]
        if span is not None:
            shown = self.doc[max(span.start - CONTEXT, 0) : span.end + CONTEXT]
        return [
            {
                "text": token.text if token.is_space else visible(token.text),
                "space": token.whitespace_,
                "share": shares[token.i],
                "strength": abs(shares[token.i]) / strongest,
                "is_asked": span is not None and span.start <= token.i < span.end,
            }
            for token in shown
        ]


class Explanations(list[Explanation]):
    """One for each entity of a document."""

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self)) or "No entities."

    def _repr_html_(self) -> str:
        return render("explanations", explanations=self)


class TopFeatures(dict[str, list[tuple[str, float]]]):
    """For each output, the names and the strengths of the features that speak most for it."""

    def __repr__(self) -> str:
        return text_table(*self._table())

    def _repr_html_(self) -> str:
        return html_table(*self._table())

    def _table(self) -> tuple[Row, list[Row], str]:
        rows: list[Row] = [
            ["" if rank else output, f"{strength:+.3f}", name]
            for output, features in self.items()
            for rank, (name, strength) in enumerate(features)
        ]
        return ["For", "Strength", "Feature"], rows, "<><"
