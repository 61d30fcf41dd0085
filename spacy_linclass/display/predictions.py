"""Predictions as JSONL, inline tags, HTML or tasks for Label Studio, a piece at a time."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from spacy.language import Language

from spacy_linclass.data.prediction import DIGITS, Answers, Prediction
from spacy_linclass.display.html import render, streamed
from spacy_linclass.display.marked_text import tagged_text
from spacy_linclass.formats.inline import with_tags
from spacy_linclass.formats.label_studio_tasks import Choices, Interface, Task, json_array
from spacy_linclass.formats.spreadsheet import names_beside
from spacy_linclass.pipeline.components import (
    CategorizerPipe,
    categorizers_of,
    fields_of,
    our_taggers,
)
from spacy_linclass.recipes.predict import PredictedBatch

JSON = json.JSONEncoder(ensure_ascii=False)


class Extras(NamedTuple):
    """What the output may hold beside the answers."""

    top: int = 0
    """So many of each categorizer's most probable labels."""
    keep_columns: bool = False
    cats: bool = True
    """In JSONL, the probability of every label."""


def as_jsonl(nlp: Language, batches: Iterable[PredictedBatch], extras: Extras) -> Iterator[str]:
    categorizers, fields = categorizers_of(nlp), fields_of(nlp)
    of_entities = document_confidence_names(nlp)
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


def document_confidence_names(nlp: Language) -> list[str]:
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


def label_confidences(categorizer: CategorizerPipe, answers: Answers) -> list[list[float]]:
    """For each text. Of several labels, each has its probability."""
    if categorizer.is_exclusive:
        return [[each] for each in answers.confidences]
    column_of = {name: column for column, name in enumerate(answers.names)}
    rows = zip(answers.labels, answers.probabilities, strict=True)
    return [[shares.item(column_of[x]) for x in labels] for labels, shares in rows]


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
    rows = (
        answers.labels,
        answers.confidences,
        label_confidences(categorizer, answers),
        answers.top(1),
    )
    for labels, confidence, shares, [(best, share)] in zip(*rows, strict=True):
        closest = best, confidence if categorizer.is_exclusive else share
        given = list(zip(labels, shares, strict=False))
        yield ShownAnswer(categorizer.name, given, closest if confidence and not given else None)


def interface_of(nlp: Language) -> Interface:
    """In Label Studio, a control for each categorizer and one for the entities."""
    choices = [Choices(x.name, x.labels, x.is_exclusive) for x in categorizers_of(nlp)]
    return Interface(choices, fields_of(nlp))


def as_tasks(nlp: Language, batches: Iterable[PredictedBatch], extras: Extras) -> Iterator[str]:
    interface = interface_of(nlp)
    return json_array(_tasks(interface, batch, extras) for batch in batches)


def _tasks(interface: Interface, batch: PredictedBatch, extras: Extras) -> Iterator[Task]:
    offered = set(interface.entity_labels)  # Label Studio refuses any other
    for row, (own_id, text) in enumerate(zip(batch.ids, batch.texts, strict=True)):
        data: dict[str, Any] = {"id": own_id, "text": text}
        if extras.keep_columns:
            data |= zip(
                names_beside(data, batch.cells[row]), batch.cells[row].values(), strict=True
            )
        chosen = [(each.labels[row], each.confidences[row]) for each in batch.answers]
        found = batch.mentions[row] if offered else {}
        mentions = {span: score for span, score in found.items() if span.label in offered}
        yield interface.task(data, chosen, mentions, batch.confidences[row] if offered else None)
