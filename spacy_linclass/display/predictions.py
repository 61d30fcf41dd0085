"""Predictions as JSONL, CSV, inline tags or HTML, a piece at a time."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from spacy.language import Language

from spacy_linclass.data.cells import Cells
from spacy_linclass.data.prediction import DIGITS, Answers, Prediction
from spacy_linclass.display.html import render, streamed
from spacy_linclass.display.marked_text import tagged_text
from spacy_linclass.formats.inline import with_tags
from spacy_linclass.formats.spreadsheet import csv_line, csv_lines, names_beside, not_a_formula
from spacy_linclass.pipeline.components import (
    CategorizerPipe,
    categorizers_of,
    fields_of,
    our_taggers,
)
from spacy_linclass.pipeline.confidence import best_answers, confidence_of
from spacy_linclass.recipes.predict import PredictedBatch

NEGATIVE_NUMBER = re.compile(r"-[0-9]+([.,][0-9]+)?")
SHARE = f"%.{DIGITS}f".__mod__
JSON = json.JSONEncoder(ensure_ascii=False)


class Extras(NamedTuple):
    """What JSONL and CSV may hold beside the answers."""

    top: int = 0
    """So many of each categorizer's most probable labels."""
    keep_columns: bool = False
    cats: bool = True
    """In JSONL, the probability of every label."""


def as_jsonl(nlp: Language, batches: Iterable[PredictedBatch], extras: Extras) -> Iterator[str]:
    categorizers, fields = categorizers_of(nlp), fields_of(nlp)
    of_entities = _document_confidence_names(nlp)
    for batch in batches:
        rows: list[dict[str, Any]]
        rows = [{"id": x, "text": text} for x, text in zip(batch.ids, batch.texts, strict=True)]
        apart = [_as_json(*each, extras) for each in zip(categorizers, batch.answers, strict=True)]
        for row, *answers in zip(rows, *apart, strict=True) if apart else ():
            row |= _of_several(categorizers, answers) if answers[1:] else answers[0]
        for row, doc in zip(rows, batch.docs, strict=False):
            if "cats" in row:  # to which any component may have added
                row["cats"] = {x: round(share, DIGITS) for x, share in doc.cats.items()}
        for row, mentions, overall in zip(rows, batch.mentions, batch.confidences, strict=False):
            if fields:
                row["entities"] = [
                    {"start": x.start, "end": x.end, "label": x.label}
                    | {"text": row["text"][x.start : x.end]}
                    | {"confidence": confidence and round(confidence, DIGITS)}
                    for x, confidence in mentions.items()
                ]
            row |= dict.fromkeys(of_entities, overall)
        for row, cells in zip(rows, batch.cells, strict=True) if extras.keep_columns else ():
            row |= zip(names_beside(row, cells), cells.values(), strict=True)
        yield "".join([JSON.encode(row) + "\n" for row in rows])


def _document_confidence_names(nlp: Language) -> list[str]:
    """The name of the taggers' confidence in a whole document, if there are taggers."""
    is_taken = categorizers_of(nlp) or "confidence" in fields_of(nlp)
    return ["entities_confidence" if is_taken else "confidence"] if our_taggers(nlp) else []


def _as_json(
    categorizer: CategorizerPipe, answers: Answers, extras: Extras
) -> list[dict[str, Any]]:
    columns: dict[str, Sequence[Any]] = {"label": answers.labels}
    if categorizer.is_exclusive:
        columns["label"] = [next(iter(labels), None) for labels in answers.labels]
    if extras.cats:
        rounded = answers.probabilities.round(DIGITS).tolist()
        columns["cats"] = [dict(zip(answers.names, row, strict=True)) for row in rounded]
    columns["confidence"] = [round(each, DIGITS) for each in answers.confidences]
    if extras.top:
        columns["top"] = [
            [{"label": label, "probability": round(share, DIGITS)} for label, share in ranked]
            for ranked in answers.top(extras.top)
        ]
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _of_several(
    categorizers: Sequence[CategorizerPipe], answers: Sequence[dict[str, Any]]
) -> dict[str, Any]:
    given = (each["label"] for each in answers if each["label"] is not None)
    row: dict[str, Any] = {"label": [x for y in given for x in (y if isinstance(y, list) else [y])]}
    if "cats" in answers[0]:
        row["cats"] = {label: share for each in answers for label, share in each["cats"].items()}
    return row | {"categorizers": {x.name: y for x, y in zip(categorizers, answers, strict=True)}}


def as_csv(nlp: Language, batches: Iterable[PredictedBatch], extras: Extras) -> Iterator[str]:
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
    parts: Iterable[tuple[list[list[str]], list[Cells]]] = (
        (_our_columns(x, categorizers, fields, extras.top), x.cells if extras.keep_columns else [])
        for x in batches
    )
    kept: dict[str, None] = {}
    if extras.keep_columns:
        parts = list(parts)
        kept = dict.fromkeys(name for _, rows in parts for cells in rows for name in cells)
    yield csv_line(map(not_a_formula, [*header, *names_beside(header, kept)]))
    for ours, rows in parts:
        theirs = ([_kept(cells.get(name)) for cells in rows] for name in kept)
        yield csv_lines(zip(*ours, *theirs, strict=True))


def _our_columns(
    batch: PredictedBatch, categorizers: Sequence[CategorizerPipe], fields: Sequence[str], top: int
) -> list[list[str]]:
    columns = [_safe(batch.ids), _safe(batch.texts)]
    for categorizer, answers in zip(categorizers, batch.answers, strict=True):
        columns.append(_safe(map("|".join, answers.labels)))
        if categorizer.is_exclusive:
            columns.append(list(map(SHARE, answers.confidences)))
        else:
            columns.append(["|".join(map(_cell, x)) for x in _confidences(categorizer, answers)])
        for ranked in zip(*answers.top(top), strict=True) if top else ():
            columns += [_safe(x for x, _ in ranked), [_cell(share) for _, share in ranked]]
    best = _best_entities(batch)
    for found in ([each.get(field, ("", None)) for each in best] for field in fields):
        columns += [_safe(text for text, _ in found), [_cell(share) for _, share in found]]
    overall = [str(each) for each in batch.confidences if each is not None]
    return [*columns, overall] if overall else columns


def _best_entities(batch: PredictedBatch) -> list[dict[str, tuple[str, float | None]]]:
    """For each text and label, the words and the confidence of its surest entity."""
    if batch.docs:  # which may hold the entities of other components too
        all_best = map(best_answers, batch.docs)
        return [{k: (x.text, confidence_of(x)) for k, x in best.items()} for best in all_best]
    result = []
    for text, mentions in zip(batch.texts, batch.mentions, strict=False):
        best: dict[str, tuple[str, float | None]] = {}
        for each, confidence in sorted(mentions.items(), key=lambda item: -(item[1] or 0)):
            best.setdefault(each.label, (text[each.start : each.end], confidence))
        result.append(best)
    return result


def _safe(cells: Iterable[str]) -> list[str]:
    return [cell if cell[:1].isalnum() else not_a_formula(cell) for cell in cells]  # for speed


def _confidences(categorizer: CategorizerPipe, answers: Answers) -> list[list[float]]:
    """For each text. Of several labels, each has its probability."""
    if categorizer.is_exclusive:
        return [[each] for each in answers.confidences]
    column_of = {name: column for column, name in enumerate(answers.names)}
    rows = zip(answers.labels, answers.probabilities, strict=True)
    return [[shares.item(column_of[x]) for x in labels] for labels, shares in rows]


def _cell(share: float | None) -> str:
    return "" if share is None else SHARE(share)


def _kept(value: Any) -> str:
    if value is None:
        return ""
    cell = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return cell if NEGATIVE_NUMBER.fullmatch(cell) else not_a_formula(cell)


def as_inline(nlp: Language, batches: Iterable[PredictedBatch], extras: Extras) -> Iterator[str]:
    if not fields_of(nlp):
        raise ValueError("The model tags no entities, so there are no inline tags to write.")
    for batch in batches:
        tagged = map(with_tags, batch.texts, batch.mentions)
        yield "".join(text.removesuffix("\n") + "\n" for text in tagged)


class ShownAnswer(NamedTuple):
    """One categorizer's answer on a page. Each label has its confidence."""

    categorizer: str
    labels: Sequence[tuple[str, float]]
    """There are none if it declines."""
    closest: tuple[str, float] | None
    """What it would have said, had it not declined."""


def as_html(nlp: Language, batches: Iterable[PredictedBatch], extras: Extras) -> Iterator[str]:
    """The batches must have been made with `needs_docs`."""
    categorizers = categorizers_of(nlp)
    articles = (
        render(
            "prediction", id=own_id, text=tagged_text(Prediction(doc, {}, found)), answers=answers
        )
        for batch in batches
        for own_id, doc, found, *answers in zip(
            batch.ids,
            batch.docs,
            batch.mentions,
            *map(_shown, categorizers, batch.answers),
            strict=True,
        )
    )
    yield from streamed(
        "predictions", title="Predictions", fields=fields_of(nlp), articles=articles
    )
    yield "\n"


def _shown(categorizer: CategorizerPipe, answers: Answers) -> Iterator[ShownAnswer]:
    rows = answers.labels, answers.confidences, _confidences(categorizer, answers), answers.top(1)
    for labels, confidence, shares, [(best, share)] in zip(*rows, strict=True):
        closest = best, confidence if categorizer.is_exclusive else share
        given = list(zip(labels, shares, strict=False))
        yield ShownAnswer(categorizer.name, given, closest if confidence and not given else None)


WRITERS: dict[str, Callable[[Language, Iterable[PredictedBatch], Extras], Iterator[str]]] = {
    "jsonl": as_jsonl,
    "csv": as_csv,
    "inline": as_inline,
    "html": as_html,
}
