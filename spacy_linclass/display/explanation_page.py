"""The pages of `linclass explain`."""

from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from spacy_linclass.display.explanation import Explanation, explanation_html
from spacy_linclass.display.html import render
from spacy_linclass.display.tagged_doc import Mark, marked_text


class Explained(NamedTuple):
    """A text with its entities, and the reasons for the answers that were asked about."""

    name: str
    text: str
    marks: Sequence[Mark]
    explanations: Sequence[Explanation]


def explanation_page(texts: Sequence[Explained], top: int, nothing: str) -> str:
    """`nothing` is said of a text that has no explanation."""
    articles = Markup().join(_article(each, top, nothing) for each in texts)
    content = articles or Markup("<p>{}</p>").format(nothing)
    return f"{render('page', title='Why the model answers as it does', content=content)}\n"


def top_features_page(outputs: Sequence[tuple[str, str, Sequence[tuple[str, float, str]]]]) -> str:
    """Each output comes with its label, and each feature with its strength and its description."""
    content = render("top_features", outputs=outputs)
    return f"{render('page', title='What speaks most for each label', content=content)}\n"


def _article(each: Explained, top: int, nothing: str) -> Markup:
    # A categorizer's explanation shows the whole text itself.
    is_shown = not each.marks and any(why.span is None for why in each.explanations)
    return render(
        "explained",
        id=each.name,
        text="" if is_shown else marked_text(each.text, each.marks),
        explanations=[explanation_html(why, top) for why in each.explanations],
        nothing=nothing,
    )
