"""Predictions as JSONL, CSV, inline tags or HTML, a piece at a time."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from spacy.language import Language

from spacy_linclass.data.cells import Cells
from spacy_linclass.data.prediction import DIGITS, Answer
from spacy_linclass.display.html import render, streamed
from spacy_linclass.display.marked_text import tagged_text
from spacy_linclass.formats.inline import with_tags
from spacy_linclass.formats.spreadsheet import csv_line, names_beside, not_a_formula
from spacy_linclass.pipeline.components import (
    CategorizerPipe,
    categorizers_of,
    fields_of,
    our_taggers,
)
from spacy_linclass.pipeline.confidence import best_answers, confidence_of
from spacy_linclass.recipes.predict import PredictedRow

NEGATIVE_NUMBER = re.compile(r"-[0-9]+([.,][0-9]+)?")


class Extras(NamedTuple):
    """What JSONL and CSV may hold beside the answers."""

    top: int = 0
    """So many of each categorizer's most probable labels."""
    keep_columns: bool = False


def as_jsonl(nlp: Language, rows: Iterable[PredictedRow], extras: Extras) -> Iterator[str]:
    categorizers, fields = categorizers_of(nlp), fields_of(nlp)
    of_entities = _document_confidence_names(nlp)
    for (doc, answers, mentions, overall), own_id, cells in rows:
        row: dict[str, Any] = {"id": own_id, "text": (text := doc.text)}
        apart = {x.name: _as_json(x, answers[x.name], extras.top) for x in categorizers}
        if len(categorizers) == 1:
            row |= apart[categorizers[0].name] | {"cats": _rounded(doc.cats)}
        elif categorizers:
            labels = [label for answer in answers.values() for label in answer.labels]
            row |= {"label": labels, "cats": _rounded(doc.cats), "categorizers": apart}
        if fields:
            row["entities"] = [
                {"start": x.start, "end": x.end, "label": x.label, "text": text[x.start : x.end]}
                | {"confidence": confidence and round(confidence, DIGITS)}
                for x, confidence in mentions.items()
            ]
        row |= dict.fromkeys(of_entities, overall)
        if extras.keep_columns:
            row |= zip(names_beside(row, cells), cells.values(), strict=True)
        yield json.dumps(row, ensure_ascii=False) + "\n"


def _document_confidence_names(nlp: Language) -> list[str]:
    """The name of the taggers' confidence in a whole document, if there are taggers."""
    is_taken = categorizers_of(nlp) or "confidence" in fields_of(nlp)
    return ["entities_confidence" if is_taken else "confidence"] if our_taggers(nlp) else []


def _as_json(categorizer: CategorizerPipe, answer: Answer, top: int) -> dict[str, Any]:
    result = {
        "label": next(iter(answer.labels), None) if categorizer.is_exclusive else answer.labels,
        "cats": _rounded(answer.cats),
        "confidence": round(answer.confidence, DIGITS),
    }
    ranked = [{"label": x, "probability": round(share, DIGITS)} for x, share in answer.top(top)]
    return result | {"top": ranked} if top else result


def _rounded(cats: dict[str, float]) -> dict[str, float]:
    return {label: round(share, DIGITS) for label, share in cats.items()}


def as_csv(nlp: Language, rows: Iterable[PredictedRow], extras: Extras) -> Iterator[str]:
    """A row of JSON may bring a new column at any time, so if columns are kept, all rows are read
    before any is written."""
    categorizers, fields, header = categorizers_of(nlp), fields_of(nlp), ["id", "text"]
    for each in categorizers:
        names = ["label", "confidence"]
        for rank in range(1, min(extras.top, len(each.labels)) + 1):
            names += [f"top {rank}", f"top {rank} probability"]
        header += [f"{each.name} {name}" if categorizers[1:] else name for name in names]
    for field in fields:
        header += [f"{field} (entity)" if field in header else field, f"{field} confidence"]
    header += _document_confidence_names(nlp)
    table: Iterable[tuple[list[str], Cells]]
    table = ((_our_cells(row, categorizers, fields, extras.top), row.cells) for row in rows)
    kept: dict[str, None] = {}
    if extras.keep_columns:
        table = list(table)
        kept = dict.fromkeys(name for _, cells in table for name in cells)
    yield csv_line(map(not_a_formula, [*header, *names_beside(header, kept)]))
    for ours, cells in table:
        yield csv_line([*map(not_a_formula, ours), *map(_kept, map(cells.get, kept))])


def _our_cells(
    row: PredictedRow, categorizers: Sequence[CategorizerPipe], fields: Sequence[str], top: int
) -> list[str]:
    doc, answers, _, overall = row.prediction
    cells = [row.id, doc.text]
    for categorizer, answer in zip(categorizers, answers.values(), strict=True):
        cells += ["|".join(answer.labels), "|".join(map(_cell, _confidences(categorizer, answer)))]
        cells += [cell for label, share in answer.top(top) for cell in (label, _cell(share))]
    for best in map(best_answers(doc).get, fields):
        cells += ["", ""] if best is None else [best.text, _cell(confidence_of(best))]
    return cells if overall is None else [*cells, str(overall)]


def _confidences(categorizer: CategorizerPipe, answer: Answer) -> list[float]:
    """Of several labels, each has its probability."""
    if categorizer.is_exclusive:
        return [answer.confidence]
    return [answer.cats[label] for label in answer.labels]


def _cell(share: float | None) -> str:
    return "" if share is None else f"{share:.{DIGITS}f}"


def _kept(value: Any) -> str:
    if value is None:
        return ""
    cell = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return cell if NEGATIVE_NUMBER.fullmatch(cell) else not_a_formula(cell)


def as_inline(nlp: Language, rows: Iterable[PredictedRow], extras: Extras) -> Iterator[str]:
    if not fields_of(nlp):
        raise ValueError("The model tags no entities, so there are no inline tags to write.")
    for (doc, _, mentions, _), _, _ in rows:
        yield with_tags(doc.text, mentions).removesuffix("\n") + "\n"


class ShownAnswer(NamedTuple):
    """One categorizer's answer on a page. Each label has its confidence."""

    categorizer: str
    labels: Sequence[tuple[str, float]]
    """There are none if it declines."""
    closest: tuple[str, float] | None
    """What it would have said, had it not declined."""


def as_html(nlp: Language, rows: Iterable[PredictedRow], extras: Extras) -> Iterator[str]:
    categorizers = categorizers_of(nlp)
    articles = (
        render(
            "prediction",
            id=own_id,
            text=tagged_text(prediction),
            answers=list(map(_shown, categorizers, prediction.answers.values())),
        )
        for prediction, own_id, _ in rows
    )
    yield from streamed(
        "predictions", title="Predictions", fields=fields_of(nlp), articles=articles
    )
    yield "\n"


def _shown(categorizer: CategorizerPipe, answer: Answer) -> ShownAnswer:
    labels = list(zip(answer.labels, _confidences(categorizer, answer), strict=False))
    if labels or not answer.confidence:
        return ShownAnswer(categorizer.name, labels, None)
    [(best, _)] = answer.top(1)
    [share] = _confidences(categorizer, answer._replace(labels=[best]))
    return ShownAnswer(categorizer.name, [], (best, share))


WRITERS: dict[str, Callable[[Language, Iterable[PredictedRow], Extras], Iterator[str]]] = {
    "jsonl": as_jsonl,
    "csv": as_csv,
    "inline": as_inline,
    "html": as_html,
}
