"""Predictions as CSV, with a row for each text or for each entity."""

import json
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from spacy.language import Language

from spacy_linclass.data.cells import Cells
from spacy_linclass.data.mention import Mention
from spacy_linclass.data.prediction import DIGITS
from spacy_linclass.display.predictions import Extras, document_confidence_names, label_confidences
from spacy_linclass.formats.spreadsheet import csv_line, csv_lines, names_beside, not_a_formula
from spacy_linclass.messages import quoted
from spacy_linclass.pipeline.components import CategorizerPipe, categorizers_of, fields_of
from spacy_linclass.recipes.predict import PredictedBatch

NEGATIVE_NUMBER = re.compile(r"-[0-9]+([.,][0-9]+)?")
SHARE = f"%.{DIGITS}f".__mod__

Part = tuple[list[list[str]], list[Cells]]
"""Some rows of a table: our columns, and the input's cells for each row if those are kept."""


def as_csv(nlp: Language, batches: Iterable[PredictedBatch], extras: Extras) -> Iterator[str]:
    categorizers, fields, header = categorizers_of(nlp), fields_of(nlp), ["id", "text"]
    for each in categorizers:
        names = ["label", "confidence"]
        for rank in range(1, min(extras.top, len(each.labels)) + 1):
            names += [f"top {rank}", f"top {rank} probability"]
        header += [f"{each.name} {name}" if categorizers[1:] else name for name in names]
    for field in fields:
        header += [f"{field} (entity)" if field in header else field, f"{field} confidence"]
    header += document_confidence_names(nlp)
    parts = (
        (_our_columns(x, categorizers, fields, extras.top), x.cells if extras.keep_columns else [])
        for x in _warning_of_several_values(batches, fields)
    )
    return _table(header, parts, extras.keep_columns)


def as_entities(nlp: Language, batches: Iterable[PredictedBatch], extras: Extras) -> Iterator[str]:
    if not fields_of(nlp):
        raise ValueError("The model tags no entities. For its categories, give --to csv.")
    parts = (_entity_rows(batch, extras.keep_columns) for batch in batches)
    return _table(["id", "label", "text", "start", "end", "confidence"], parts, extras.keep_columns)


def _table(header: Sequence[str], parts: Iterable[Part], keep_columns: bool) -> Iterator[str]:
    """A row of JSON may bring a new column at any time, so if columns are kept, all rows are read
    before any is written."""
    kept: dict[str, None] = {}
    if keep_columns:
        parts = list(parts)
        kept = dict.fromkeys(name for _, rows in parts for cells in rows for name in cells)
    yield csv_line(map(not_a_formula, [*header, *names_beside(header, kept)]))
    for ours, rows in parts:
        theirs = ([_kept(cells.get(name)) for cells in rows] for name in kept)
        yield csv_lines(zip(*ours, *theirs, strict=True))


def _entity_rows(batch: PredictedBatch, keep_columns: bool) -> Part:
    found = [(row, *each) for row, own in enumerate(batch.mentions) for each in own.items()]
    columns = [
        _safe(batch.ids[row] for row, _, _ in found),
        _safe(span.label for _, span, _ in found),
        _safe(batch.texts[row][span.start : span.end] for row, span, _ in found),
        [str(span.start) for _, span, _ in found],
        [str(span.end) for _, span, _ in found],
        [_cell(confidence) for _, _, confidence in found],
    ]
    return columns, [batch.cells[row] for row, _, _ in found] if keep_columns else []


def _our_columns(
    batch: PredictedBatch, categorizers: Sequence[CategorizerPipe], fields: Sequence[str], top: int
) -> list[list[str]]:
    columns = [_safe(batch.ids), _safe(batch.texts)]
    for categorizer, answers in zip(categorizers, batch.answers, strict=True):
        columns.append(_safe(map("|".join, answers.labels)))
        if categorizer.is_exclusive:
            columns.append(list(map(SHARE, answers.confidences)))
        else:
            columns.append(
                ["|".join(map(_cell, x)) for x in label_confidences(categorizer, answers)]
            )
        for ranked in zip(*answers.top(top), strict=True) if top else ():
            columns += [_safe(x for x, _ in ranked), [_cell(share) for _, share in ranked]]
    best = list(map(_surest_entities, batch.texts, batch.mentions))
    for found in ([each.get(field, ("", None)) for each in best] for field in fields):
        columns += [_safe(text for text, _ in found), [_cell(share) for _, share in found]]
    overall = [str(each) for each in batch.confidences if each is not None]
    return [*columns, overall] if overall else columns


def _surest_entities(
    text: str, mentions: Mapping[Mention, float | None]
) -> dict[str, tuple[str, float | None]]:
    """For each label, the words and the confidence. As in `best_answers`, an entity without a
    confidence counts as sure, and a tie goes to the first."""
    best: dict[str, tuple[str, float | None]] = {}
    for span, confidence in sorted(mentions.items(), key=lambda x: -1 if x[1] is None else -x[1]):
        best.setdefault(span.label, (text[span.start : span.end], confidence))
    return best


def _warning_of_several_values(
    batches: Iterable[PredictedBatch], fields: Sequence[str]
) -> Iterator[PredictedBatch]:
    """The same batches. It warns once, of the first text whose row leaves a value out."""
    batches = iter(batches)
    for batch in batches:
        if found := next(_several_values(batch, fields), None):
            warnings.warn(
                f"{found}. A row of CSV has only the surest value of each label, so its cells may "
                "not belong together. --to entities writes them all.",
                stacklevel=1,
            )
        yield batch
        if found:
            break
    yield from batches


def _several_values(batch: PredictedBatch, fields: Sequence[str]) -> Iterator[str]:
    """Values that differ only in case or spacing are one."""
    for own_id, text, mentions in zip(batch.ids, batch.texts, batch.mentions, strict=False):
        firsts: dict[str, str] = {}
        for span in mentions:
            first = firsts.setdefault(span.label, value := text[span.start : span.end])
            differs = first != value and first.casefold().split() != value.casefold().split()
            if differs and span.label in fields:
                values = f"{quoted(first)} and {quoted(value)}"
                yield f"The text {own_id} has several values for {span.label}, such as {values}"


def _safe(cells: Iterable[str]) -> list[str]:
    return [cell if cell[:1].isalnum() else not_a_formula(cell) for cell in cells]  # for speed


def _cell(share: float | None) -> str:
    return "" if share is None else SHARE(share)


def _kept(value: Any) -> str:
    if value is None:
        return ""
    cell = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return cell if NEGATIVE_NUMBER.fullmatch(cell) else not_a_formula(cell)
