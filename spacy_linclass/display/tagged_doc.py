"""A text in displaCy, with marks that may overlap."""

import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from markupsafe import Markup
from spacy import displacy

from spacy_linclass.display.colours import colour_of
from spacy_linclass.display.html import render

# displaCy's own template spans several lines, which would break the text's layout.
TEMPLATE = '<mark class="entity {styles}" style="--colour:{colour}"{button}>{text}{label}</mark>'
BUTTON = Markup(' tabindex="0" role="button" aria-haspopup="dialog" data-reasons="{}"')


class Mark(NamedTuple):
    """Some characters of a text, with a label."""

    start: int
    end: int
    label: str
    note: str = ""
    """Stands after the label, as a confidence does."""
    style: str = ""
    """A class of the style sheet."""
    reasons: str = ""
    """The id of the template that the mark opens."""


def marked_text(text: str, marks: Sequence[Mark] = ()) -> Markup:
    page = {"text": text, "ents": _pieces(marks), "settings": {"direction": direction_of(text)}}
    html = displacy.render(page, "ent", manual=True, jupyter=False, options={"template": TEMPLATE})
    # The style keeps white space, under which a CR before a <br> would be a second line break.
    return Markup(html.strip().replace("<br>", "\n"))


def direction_of(text: str) -> str:
    """That of the first letter, as in the Unicode bidirectional algorithm."""
    strong = (kind for kind in map(unicodedata.bidirectional, text) if kind in ("L", "R", "AL"))
    return "ltr" if next(strong, "L") == "L" else "rtl"


def _pieces(marks: Sequence[Mark]) -> list[dict[str, Any]]:
    """displaCy's spans cannot overlap, so marks are cut at each other's edges.

    A piece has the colour of its innermost mark, and the captions of those that end with it.
    """
    waiting = sorted(marks, key=lambda mark: (-mark.start, mark.end))
    covering: list[Mark] = []
    pieces = []
    for start, end in pairwise(sorted({edge for mark in marks for edge in mark[:2]})):
        while waiting and waiting[-1].start <= start:
            covering.append(waiting.pop())
        if covering := [mark for mark in covering if end <= mark.end]:
            styles = [mark.style for mark in covering] + ["nested"] * (len(covering) > 1)
            reasons = " ".join(dict.fromkeys(mark.reasons for mark in covering if mark.reasons))
            ending = dict.fromkeys((x.label, x.note) for x in reversed(covering) if x.end == end)
            params = {
                "styles": " ".join(dict.fromkeys(filter(None, styles))),
                "colour": colour_of(covering[-1].label),
                "button": BUTTON.format(reasons) if reasons else "",
            }
            captions = render("captions", marks=ending, is_nested=len(covering) > 1)
            pieces.append({"start": start, "end": end, "label": captions, "params": params})
    return pieces
