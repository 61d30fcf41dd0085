"""Predictions as JSONL, CSV, inline tags or HTML, a piece at a time."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.display.html import html_page
from spacy_linclass.display.tagged_doc import render_doc
from spacy_linclass.formats.dataset import Origin
from spacy_linclass.formats.inline import write_inline
from spacy_linclass.pipeline.confidence import best_answers, confidence_of
from spacy_linclass.recipes.answers import fields_of, questions_of
from spacy_linclass.recipes.output_rows import CsvRow, csv_lines, names_beside

Predictions = Iterable[tuple[Doc, Origin]]
"""Each Doc with its id, and the cells to keep beside the answers."""

DIGITS = 4


def as_jsonl(nlp: Language, predictions: Predictions) -> Iterator[str]:
    questions, fields = questions_of(nlp), fields_of(nlp)
    for doc, origin in predictions:
        row: dict[str, Any] = {"id": origin.id, "text": doc.text}
        if questions:
            labels = [label for question in questions for label in question.answer(doc)]
            is_single = [question.threshold for question in questions] == [None]
            row["label"] = labels[0] if is_single else labels
            row["cats"] = {label: round(share, DIGITS) for label, share in doc.cats.items()}
        if fields:
            row["entities"] = [
                {"start": e.start_char, "end": e.end_char, "label": e.label_, "text": e.text}
                | {"confidence": round(confidence_of(e), DIGITS)}
                for e in doc.ents
            ]
        if origin.cells:
            row |= zip(names_beside(row, origin.cells), origin.cells.values(), strict=True)
        yield json.dumps(row, ensure_ascii=False) + "\n"


def as_csv(nlp: Language, predictions: Predictions) -> Iterator[str]:
    return csv_lines(_csv_rows(nlp, predictions))


def _csv_rows(nlp: Language, predictions: Predictions) -> Iterator[CsvRow]:
    questions, fields = questions_of(nlp), fields_of(nlp)
    header = ["id", "text"]
    for prefix in [f"{question.name} " if questions[1:] else "" for question in questions]:
        header += [f"{prefix}label", f"{prefix}confidence"]
    for field in fields:
        header += [f"{field} (entity)" if field in header else field, f"{field} confidence"]
    yield header, None
    for doc, origin in predictions:
        row = [origin.id, doc.text]
        for labels in (question.answer(doc) for question in questions):
            row += ["|".join(labels), "|".join(f"{doc.cats[x]:.{DIGITS}f}" for x in labels)]
        for best in map(best_answers(doc).get, fields):
            row += ["", ""] if best is None else [best.text, f"{confidence_of(best):.{DIGITS}f}"]
        yield row, origin.cells


def as_inline(nlp: Language, predictions: Predictions) -> Iterator[str]:
    if not fields_of(nlp):
        raise ValueError("The model tags no entities, so there are no inline tags to write.")
    for doc, _ in predictions:
        yield write_inline(doc).removesuffix("\n") + "\n"


def as_html(nlp: Language, predictions: Predictions) -> Iterator[str]:
    questions, fields = questions_of(nlp), fields_of(nlp)
    opening, closing = html_page("Predictions")
    yield opening
    for doc, origin in predictions:
        labels = [
            f"{x} ({doc.cats[x]:.0%})" for question in questions for x in question.answer(doc)
        ]
        yield render_doc(doc, " · ".join([origin.id, *labels]), fields)
    yield closing


WRITERS: dict[str, Callable[[Language, Predictions], Iterator[str]]] = {
    "jsonl": as_jsonl,
    "csv": as_csv,
    "inline": as_inline,
    "html": as_html,
}
