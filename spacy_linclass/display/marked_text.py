"""A text in displaCy, with highlights that may overlap."""

import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from markupsafe import Markup
from spacy import displacy

from spacy_linclass.data.mention import Mention
from spacy_linclass.data.prediction import Prediction
from spacy_linclass.display.html import colour_of, render
from spacy_linclass.messages import percent

# displaCy's own template spans several lines, which would break the text's layout.
TEMPLATE = '<mark class="entity {styles}" style="--colour:{colour}"{button}>{text}{label}</mark>'
BUTTON = Markup(' tabindex="0" role="button" aria-haspopup="dialog" data-reasons="{}"')


class Highlight(NamedTuple):
    """How a span is shown."""

    span: Mention
    note: str = ""
    """Stands after the label, as a confidence does."""
    style: str = ""
    """A class of the style sheet."""
    reasons: str = ""
    """The id of the template that it opens."""


def tagged_text(prediction: Prediction) -> Markup:
    highlights = [
        Highlight(span, "" if confidence is None else percent(confidence))
        for span, confidence in prediction.mentions.items()
    ]
    return marked_text(prediction.doc.text, highlights)


def marked_text(text: str, marks: Sequence[Highlight] = ()) -> Markup:
    page = {"text": text, "ents": _pieces(marks), "settings": {"direction": direction_of(text)}}
    html = displacy.render(page, "ent", manual=True, jupyter=False, options={"template": TEMPLATE})
    # The style keeps white space, under which a CR before a <br> would be a second line break.
    return Markup(html.strip().replace("<br>", "\n"))


def direction_of(text: str) -> str:
    """That of the first letter, as in the Unicode bidirectional algorithm."""
    strong = (kind for kind in map(unicodedata.bidirectional, text) if kind in ("L", "R", "AL"))
    return "ltr" if next(strong, "L") == "L" else "rtl"


def _pieces(marks: Sequence[Highlight]) -> list[dict[str, Any]]:
    """displaCy's spans cannot overlap, so marks are cut at each other's edges.

    A piece has the colour of its innermost mark, and the captions of those that end with it.
    """
    waiting = sorted(marks, key=lambda mark: (-mark.span.start, mark.span.end))
    covering: list[Highlight] = []
    pieces = []
    for start, end in pairwise(sorted({edge for mark in marks for edge in mark.span.edges})):
        while waiting and waiting[-1].span.start <= start:
            covering.append(waiting.pop())
        if covering := [mark for mark in covering if end <= mark.span.end]:
            styles = [mark.style for mark in covering] + ["nested"] * (len(covering) > 1)
            reasons = " ".join(dict.fromkeys(mark.reasons for mark in covering if mark.reasons))
            ending = dict.fromkeys(
                (x.span.label, x.note) for x in reversed(covering) if x.span.end == end
            )
            params = {
                "styles": " ".join(dict.fromkeys(filter(None, styles))),
                "colour": colour_of(covering[-1].span.label),
                "button": BUTTON.format(reasons) if reasons else "",
            }
            captions = render("captions", marks=ending, is_nested=len(covering) > 1)
            pieces.append({"start": start, "end": end, "label": captions, "params": params})
    return pieces
