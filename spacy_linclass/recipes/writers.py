"""Predictions as JSONL, CSV, inline tags or HTML, a piece at a time."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.display.html import html_page
from spacy_linclass.display.tagged_doc import render_doc
from spacy_linclass.formats.inline import write_inline
from spacy_linclass.pipeline.confidence import best_answers, confidence_of
from spacy_linclass.recipes.answers import fields_of, questions_of
from spacy_linclass.recipes.spans import predicted_spans

Predictions = Iterable[tuple[Doc, str]]
"""Each Doc with its id."""

DIGITS = 4
FORMULA_SIGNS = tuple("=+-@＝＋－＠")


def as_jsonl(nlp: Language, predictions: Predictions) -> Iterator[str]:
    questions, fields = questions_of(nlp), fields_of(nlp)
    for doc, name in predictions:
        row: dict[str, Any] = {"id": name, "text": doc.text}
        if questions:
            labels = [label for question in questions for label in question.answer(doc)]
            is_single = [question.threshold for question in questions] == [None]
            row["label"] = labels[0] if is_single else labels
            row["cats"] = {label: round(share, DIGITS) for label, share in doc.cats.items()}
        if fields:
            row["entities"] = [
                {"start": e.start_char, "end": e.end_char, "label": e.label_, "text": e.text}
                | {"confidence": (c := confidence_of(e)) and round(c, DIGITS)}
                for e in predicted_spans(nlp, doc)
            ]
        yield json.dumps(row, ensure_ascii=False) + "\n"


def as_csv(nlp: Language, predictions: Predictions) -> Iterator[str]:
    questions, fields = questions_of(nlp), fields_of(nlp)
    header = ["id", "text"]
    for prefix in [f"{question.name} " if questions[1:] else "" for question in questions]:
        header += [f"{prefix}label", f"{prefix}confidence"]
    for field in fields:
        header += [f"{field} (entity)" if field in header else field, f"{field} confidence"]
    yield _csv_line(header)
    for doc, name in predictions:
        row = [name, doc.text]
        for labels in (question.answer(doc) for question in questions):
            row += ["|".join(labels), "|".join(f"{doc.cats[x]:.{DIGITS}f}" for x in labels)]
        for best in map(best_answers(doc).get, fields):
            confidence = None if best is None else confidence_of(best)
            row += [
                best.text if best else "",
                "" if confidence is None else f"{confidence:.{DIGITS}f}",
            ]
        yield _csv_line(row)


def as_inline(nlp: Language, predictions: Predictions) -> Iterator[str]:
    if not fields_of(nlp):
        raise ValueError("The model tags no entities, so there are no inline tags to write.")
    for doc, _ in predictions:
        yield write_inline(doc, predicted_spans(nlp, doc)).removesuffix("\n") + "\n"


def as_html(nlp: Language, predictions: Predictions) -> Iterator[str]:
    questions, fields = questions_of(nlp), fields_of(nlp)
    opening, closing = html_page("Predictions")
    yield opening
    for doc, name in predictions:
        labels = [
            f"{x} ({doc.cats[x]:.0%})" for question in questions for x in question.answer(doc)
        ]
        yield render_doc(doc, " · ".join([name, *labels]), fields)
    yield closing


WRITERS: dict[str, Callable[[Language, Predictions], Iterator[str]]] = {
    "jsonl": as_jsonl,
    "csv": as_csv,
    "inline": as_inline,
    "html": as_html,
}


def _csv_line(cells: Sequence[str]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_not_a_formula, cells))
    return line.getvalue()


def _not_a_formula(cell: str) -> str:
    """A spreadsheet takes what follows an apostrophe as text."""
    is_risky = cell.lstrip().startswith(FORMULA_SIGNS) or cell.startswith(("\t", "\r"))
    return "'" + cell if is_risky else cell
