"""The page of predictions, a text at a time."""

from collections.abc import Sequence
from typing import NamedTuple

from spacy_linclass.display.html import html_page, render
from spacy_linclass.display.tagged_doc import Mark, marked_text


class ShownAnswer(NamedTuple):
    """One categorizer's answer for a text. Each label has its confidence."""

    question: str
    labels: Sequence[tuple[str, float]]
    """There are none if it declines."""
    closest: tuple[str, float] | None
    """What it would have said, had it not declined."""


def prediction_page(fields: Sequence[str]) -> tuple[str, str]:
    """What stands before and after the predictions."""
    return html_page("predictions", title="Predictions", fields=fields)


def prediction_html(
    name: str, text: str, marks: Sequence[Mark], answers: Sequence[ShownAnswer]
) -> str:
    return str(render("prediction", id=name, text=marked_text(text, marks), answers=answers))
