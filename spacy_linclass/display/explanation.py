"""Why one answer beat another, and how that is shown."""

from dataclasses import dataclass, field

from markupsafe import Markup
from spacy.tokens import Doc, Span, Token

from spacy_linclass.display.html import render
from spacy_linclass.display.reasons import Contribution as Contribution
from spacy_linclass.display.reasons import Group, by_family, by_word, strongest, word_shares
from spacy_linclass.display.tables import Row, html_table, text_table
from spacy_linclass.display.tagged_doc import direction_of
from spacy_linclass.display.words import counted, visible

CONTEXT = 12
"""The tokens shown on either side of a tagger's decision."""

MOST_HEADLINES = 2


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

    @property
    def _opening(self) -> str:
        verb = "leads" if self.lead >= 0 else "trails"
        return self.verdict or f"{self.answer} {verb} {self.runner_up} by {abs(self.lead):.3f}."

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return self.to_html()

    def to_text(self, top: int = 10) -> str:
        """Every group of features, and under them the `top` strongest features."""
        lines = [f"{self._opening} {self.note}".strip()]
        if self.contributions:
            lines.append("Plus speaks for {}, and minus for {}.".format(*self.sides))
            groups = _groups(self)
            for group, parts in zip(groups, strongest(groups, top), strict=True):
                size = counted(len(group.parts), "feature")
                lines.append(f"{group.amount:+8.3f}  {group.name} ({size})")
                lines += [f"{x.amount:+18.3f}  {x.description}  [{x.of.feature}]" for x in parts]
            lines.append(f"{self.lead:+8.3f}  In all")
        return "\n".join(map(visible, lines))

    def to_html(self, top: int = 10) -> str:
        """A fragment that needs no style sheet or script. Each group opens to all its features."""
        return str(render("fragment", parts=[explanation_html(self, top)]))


def explanation_html(
    why: Explanation, top: int, most_features: int | None = None, most_words: int | None = None
) -> Markup:
    """For a page that has the style. The limits keep it small, and leave the sums as they are."""
    groups = _groups(why)
    listed = strongest(groups, most_features or sum(len(group.parts) for group in groups))
    # A closed group shows some of its features among the `top`. A family shows one at least.
    headlines = [
        group.headlines(min(max(len(parts), not group.is_a_word), MOST_HEADLINES))
        for group, parts in zip(groups, strongest(groups, top), strict=True)
    ]
    words = _shaded_words(why, most_words)
    return render(
        "explanation",
        why=why,
        verdict=why._opening,
        groups=list(zip(groups, headlines, listed, strict=True)),
        widest=max((abs(group.amount) for group in groups), default=0) or 1,
        words=words,
        is_compact=most_words is not None,
        direction=direction_of("".join(token.text for token, _, _ in words)),
    )


def _groups(why: Explanation) -> list[Group]:
    """The groups of features. Those that speak most for the side that won come first."""
    parts = why.contributions
    groups = by_word(parts, why.doc) if why.span is None else by_family(parts)
    return groups if why.lead >= 0 else groups[::-1]


def _shaded_words(why: Explanation, most: int | None) -> list[tuple[Token, float, float]]:
    """The tokens to show, each with its share of the lead and its shade from 0 to 1.

    They lie round the span that was asked about, or else round the token with the largest share.
    """
    shares, doc = word_shares(why.contributions), why.doc
    largest = max(shares, key=lambda token: abs(shares[token]), default=0)
    if why.span is not None:
        shown = doc[max(why.span.start - CONTEXT, 0) : why.span.end + CONTEXT]
    else:
        shown = doc[max(min(largest - most // 2, len(doc) - most), 0) if most else 0 :]
    words, scale = [token.i for token in shown[:most] if not token.is_space], abs(shares[largest])
    shown = doc[words[0] : words[-1] + 1] if words else doc[:0]
    return [(token, shares[token.i], abs(shares[token.i]) / (scale or 1)) for token in shown]


class Explanations(list[Explanation]):
    """One for each entity of a document."""

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self)) or "No entities."

    def _repr_html_(self) -> str:
        parts = [explanation_html(each, top=10) for each in self]
        return str(render("fragment", parts=parts)) if parts else "<p>No entities.</p>"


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
