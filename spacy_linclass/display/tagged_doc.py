"""A predicted Doc in displaCy."""

from collections.abc import Sequence
from html import escape
from itertools import cycle

from spacy import displacy
from spacy.tokens import Doc

from spacy_linclass.display.html import render

COLOURS = ("#c5e3f7", "#ffd9a0", "#b7f0cd", "#dcd0fa", "#f9c6d3", "#f3ee9b", "#b5ece9", "#e2e2e2")


def render_doc(doc: Doc, title: str, fields: Sequence[str]) -> str:
    """displaCy escapes the text, but neither the labels nor the title."""
    entities = [
        {"start": entity.start_char, "end": entity.end_char, "label": escape(entity.label_)}
        for entity in doc.ents
    ]
    colours = dict(zip(map(escape, fields), cycle(COLOURS)))
    page = {"text": doc.text, "ents": entities, "title": escape(title)}
    html = displacy.render(page, "ent", manual=True, jupyter=False, options={"colors": colours})
    return render("tagged_doc", displacy=html) + "\n"
