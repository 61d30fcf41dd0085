"""Predictions as JSONL, CSV, inline tags or HTML, a piece at a time.

`top` asks for so many of each categorizer's most probable labels, beside its answer.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.display.prediction_page import ShownAnswer, prediction_html, prediction_page
from spacy_linclass.display.tagged_doc import Mark
from spacy_linclass.display.words import percent
from spacy_linclass.formats.inline import write_inline
from spacy_linclass.pipeline.confidence import best_answers, confidence_of
from spacy_linclass.recipes.answers import Answer, Question, fields_of, questions_of
from spacy_linclass.recipes.output_rows import CsvRow, csv_lines, names_beside
from spacy_linclass.recipes.predicting import Prediction
from spacy_linclass.recipes.spans import predicted_spans

DIGITS = 4


def as_jsonl(nlp: Language, predictions: Iterable[Prediction], top: int) -> Iterator[str]:
    questions, fields = questions_of(nlp), fields_of(nlp)
    for doc, origin, answers in predictions:
        row: dict[str, Any] = {"id": origin.id, "text": doc.text}
        apart = {each.name: _as_json(each, answers[each.name], top) for each in questions}
        if len(questions) == 1:
            row |= apart[questions[0].name] | {"cats": _rounded(doc.cats)}
        elif questions:
            labels = [label for answer in answers.values() for label in answer.labels]
            row |= {"label": labels, "cats": _rounded(doc.cats), "categorizers": apart}
        if fields:
            row["entities"] = [
                {"start": e.start_char, "end": e.end_char, "label": e.label_, "text": e.text}
                | {"confidence": (c := confidence_of(e)) and round(c, DIGITS)}
                for e in predicted_spans(nlp, doc)
            ]
        if origin.cells:
            row |= zip(names_beside(row, origin.cells), origin.cells.values(), strict=True)
        yield json.dumps(row, ensure_ascii=False) + "\n"


def _as_json(question: Question, answer: Answer, top: int) -> dict[str, Any]:
    result = {
        "label": next(iter(answer.labels), None) if question.threshold is None else answer.labels,
        "cats": _rounded(answer.cats),
        "confidence": round(answer.confidence, DIGITS),
    }
    ranked = [{"label": x, "probability": round(share, DIGITS)} for x, share in answer.top(top)]
    return result | {"top": ranked} if top else result


def _rounded(cats: dict[str, float]) -> dict[str, float]:
    return {label: round(share, DIGITS) for label, share in cats.items()}


def as_csv(nlp: Language, predictions: Iterable[Prediction], top: int) -> Iterator[str]:
    return csv_lines(_csv_rows(nlp, predictions, top))


def _csv_rows(nlp: Language, predictions: Iterable[Prediction], top: int) -> Iterator[CsvRow]:
    questions, fields = questions_of(nlp), fields_of(nlp)
    header = ["id", "text"]
    for question in questions:
        names = ["label", "confidence"]
        for rank in range(1, min(top, len(question.labels)) + 1):
            names += [f"top {rank}", f"top {rank} probability"]
        header += [f"{question.name} {name}" if questions[1:] else name for name in names]
    for field in fields:
        header += [f"{field} (entity)" if field in header else field, f"{field} confidence"]
    yield header, None
    for doc, origin, answers in predictions:
        row = [origin.id, doc.text]
        for question, answer in zip(questions, answers.values(), strict=True):
            row += ["|".join(answer.labels), "|".join(map(_cell, _confidences(question, answer)))]
            row += [cell for label, share in answer.top(top) for cell in (label, _cell(share))]
        for best in map(best_answers(doc).get, fields):
            row += ["", ""] if best is None else [best.text, _cell(confidence_of(best))]
        yield row, origin.cells


def _confidences(question: Question, answer: Answer) -> list[float]:
    """Of several labels, each has its probability."""
    is_single = question.threshold is None
    return [answer.confidence] if is_single else [answer.cats[label] for label in answer.labels]


def _cell(share: float | None) -> str:
    return "" if share is None else f"{share:.{DIGITS}f}"


def as_inline(nlp: Language, predictions: Iterable[Prediction], top: int) -> Iterator[str]:
    if not fields_of(nlp):
        raise ValueError("The model tags no entities, so there are no inline tags to write.")
    for doc, _, _ in predictions:
        yield write_inline(doc, predicted_spans(nlp, doc)).removesuffix("\n") + "\n"


def as_html(nlp: Language, predictions: Iterable[Prediction], top: int) -> Iterator[str]:
    questions = questions_of(nlp)
    opening, closing = prediction_page(fields_of(nlp))
    yield opening
    for doc, origin, answers in predictions:
        shown = list(map(_shown, questions, answers.values()))
        yield prediction_html(origin.id, doc.text, predicted_marks(nlp, doc), shown)
    yield closing


def _shown(question: Question, answer: Answer) -> ShownAnswer:
    labels = list(zip(answer.labels, _confidences(question, answer), strict=False))
    if labels or not answer.confidence:
        return ShownAnswer(question.name, labels, None)
    [(best, _)] = answer.top(1)
    [share] = _confidences(question, answer._replace(labels=[best]))
    return ShownAnswer(question.name, [], (best, share))


def predicted_marks(nlp: Language, doc: Doc) -> list[Mark]:
    """An entity of another component has no confidence."""
    return [
        Mark(
            e.start_char,
            e.end_char,
            e.label_,
            "" if (c := confidence_of(e)) is None else percent(c),
        )
        for e in predicted_spans(nlp, doc)
    ]


WRITERS: dict[str, Callable[[Language, Iterable[Prediction], int], Iterator[str]]] = {
    "jsonl": as_jsonl,
    "csv": as_csv,
    "inline": as_inline,
    "html": as_html,
}
