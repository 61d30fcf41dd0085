"""JSON, whole or in lines, as scripts, spaCy and annotation tools write it."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from spacy_linclass.data.faults import SKIPPED, leave_out
from spacy_linclass.data.origin import Origin
from spacy_linclass.data.record import Record
from spacy_linclass.formats import label_studio, prodigy
from spacy_linclass.formats.columns import LABEL_NAMES
from spacy_linclass.formats.drafts import (
    BadRow,
    Draft,
    JsonRow,
    is_span,
    key_of,
    marks_of,
    own_id,
    records_of,
)
from spacy_linclass.formats.format import ROW_COLUMNS, Certainty, Format
from spacy_linclass.formats.json_columns import (
    cells_in,
    note_columns,
    text_key,
    with_all_columns,
    with_columns,
    without,
)
from spacy_linclass.formats.json_labels import cats_of, flags_of, numbers_of, settle_labels
from spacy_linclass.formats.json_values import json_rows, looks_like_json
from spacy_linclass.formats.named_rows import cell_named, joined_text
from spacy_linclass.formats.source import Source
from spacy_linclass.formats.tags import record_of_tokens
from spacy_linclass.formats.token_lists import tag_key, tags_of, tokens_of

SPAN_KEYS = ("entities", "ents", "spans")
LABEL_KEYS = ("accept", "label", "cats", *LABEL_NAMES)
SURROGATE = re.compile("[\ud800-\udfff]")

T = TypeVar("T")


def read_json(source: Source) -> Iterator[Record]:
    """Texts are streamed. Labels are not, as a row's meaning may hang on the other rows."""
    rows = with_all_columns(json_rows(source, partial(_is_row, source=source)), source)
    if not source.needs_labels:
        yield from _each(rows, source, lambda _, record, __: record)
        return
    drafts = prodigy.merged(_each(label_studio.latest_only(list(rows)), source, _draft))
    settle_labels(drafts, source)
    _check_inputs(drafts, source)
    records = [draft.record for draft in drafts]
    note_columns(records, (key for each in records for key in _label_keys(each, source)), source)
    yield from records_of(drafts, source)


def _each(
    values: Iterable[tuple[Origin, Any]],
    source: Source,
    read: Callable[[JsonRow, Record, Source], T],
) -> Iterator[T]:
    for origin, value in values:
        try:
            if (row := _as_object(value)) is None:
                raise BadRow("the row is not a JSON object")
            if SURROGATE.search(json.dumps(row, ensure_ascii=False)):
                raise BadRow("the row holds half of a surrogate pair, which is no character")
            if (text := _text(row, source)) is None:
                wanted = next(iter(source.text_columns), "text")
                raise BadRow(f"the row has no string {wanted!r} (--text-column names another key)")
            record = with_columns(Record(origin, text).with_id(own_id(row)), cells_in(row), source)
            yield read(row, record, source)
        except BadRow as error:
            leave_out(origin, SKIPPED, str(error))
        except RecursionError:
            leave_out(origin, SKIPPED, "the row is nested too deeply")


def _as_object(value: Any) -> JsonRow | None:
    match value:
        case dict():
            return value
        case [str(text), dict(annotations)]:
            return {"text": text, **annotations}
    return None


def _is_row(value: Any, source: Source) -> bool:
    """Whether it is one document. A list of tokens is, but a list of texts is a whole column."""
    if (row := _as_object(value)) is None or _text(row, source) is None:
        return False
    if source.text_columns[1:]:
        return any(isinstance(cell, str) for cell in _text_cells(row, source))
    texts = row.get(text_key(row, source) or "")
    if isinstance(texts, list) and not any(" " in str(text) for text in texts):
        return any(isinstance(tags, list) and "O" in tags for tags in row.values())
    return not isinstance(texts, list)


def _text_cells(row: JsonRow, source: Source) -> list[Any]:
    return [cell_named(cells_in(row), str(name)) for name in source.text_columns]


def _text(row: JsonRow, source: Source) -> str | None:
    if source.text_columns[1:]:
        return joined_text(_text_cells(row, source))
    if source.feature_columns and _text_cells(row, source) == [None]:
        return ""  # the other columns may still say something
    cells = cells_in(row)
    text = cells.get(text_key(cells, source) or "")
    if isinstance(text, str):
        return text
    if label_studio.is_task(row) or label_studio.is_minimal(row):
        data = row["data"] if label_studio.is_task(row) else row
        return data.get(label_studio.text_key(data, source) or "")
    if tokens := tokens_of(row, source):
        return " ".join(tokens)
    is_old_doccano = isinstance(row.get("data"), str) and not source.text_columns
    return row["data"] if is_old_doccano else None


def _draft(row: JsonRow, record: Record, source: Source) -> tuple[Draft, bool]:
    """The draft, and whether it is a binary question of Prodigy's. No input is a label."""
    row = without(row, _inputs(source))
    if label_studio.is_minimal(row):  # whose reader looks for the text itself
        is_found = row.get(label_studio.text_key(row, source) or "") == record.text
        row = row if is_found else row | {"text": record.text}
    draft, is_question = _labelled(row, record, source)
    if draft.marks:
        source.check_offsets_have_one_text()
    draft.record = replace(
        draft.record, cells=record.cells, text_columns=record.text_columns, features=record.features
    )
    return draft, is_question


def _inputs(source: Source) -> list[str | int]:
    """The feature columns, and the text columns if they are joined."""
    return [*(source.text_columns if source.text_columns[1:] else ()), *source.feature_columns]


def _check_inputs(drafts: list[Draft], source: Source) -> None:
    if not any(draft.record.cats or draft.marks or draft.record.mentions for draft in drafts):
        inputs = dict.fromkeys(map(str, _inputs(source)), "")
        if key := key_of(inputs, source.options.label_column, LABEL_KEYS):
            raise ValueError(
                f"{source.name}: {key!r} cannot be both the label and a text or feature column. "
                "--label-column names another."
            )


def _label_keys(record: Record, source: Source) -> list[str]:
    row = without(record.cells, _inputs(source))
    key = key_of(row, source.options.label_column, LABEL_KEYS)
    return [key] if key else [flag for flag in record.cats or () if flag in row]


def _labelled(row: JsonRow, record: Record, source: Source) -> tuple[Draft, bool]:
    if label_studio.is_task(row):
        return label_studio.draft_of_task(row, record.text, record.origin, source), False
    if label_studio.is_minimal(row):
        return label_studio.draft_of_minimal(row, record.origin, source), False
    if not prodigy.is_answered(row) or source.options.label_column == "answer":
        return _plain_draft(row, record, source), False
    is_question = prodigy.is_binary(row) and source.options.label_column in (None, "label")
    draft = _plain_draft(prodigy.accepted(row, is_question), record, source)
    prodigy.complete(draft, row)
    return draft, is_question


def _plain_draft(row: JsonRow, record: Record, source: Source) -> Draft:
    given = source.options.label_column
    span_lists = [row[key] for key in SPAN_KEYS if isinstance(row.get(key), list)]
    span_lists += [row["annotations"]] if _are_spans(row.get("annotations")) else []
    tokens = tokens_of(row, source)
    if tokens and not any(map(_are_spans, span_lists)) and (tags := tag_key(row, tokens, source)):
        record = _tagged(row, tags, tokens, record, source)
        row, span_lists = {k: v for k, v in row.items() if not isinstance(v, list)}, []

    key = key_of(row, given, LABEL_KEYS)
    labels = None if key is None else row[key]
    spans = max(span_lists, key=len, default=None)
    if spans is None and labels is None and isinstance(row.get("spans"), dict):
        raise BadRow("the row has span groups, which are not entities")
    is_doccano = "relations" in row
    if _are_spans(labels):
        spans, labels, is_doccano = labels, None, True
    return Draft(
        replace(record, cats=cats_of(labels, source.options.label_separator)),
        None if spans is None else marks_of(spans, record.origin),
        from_browser=is_doccano,
        is_reviewed=row.get("annotations") == [],
        numbers=None if key == "accept" else numbers_of(labels),
        flags=flags_of(row) if given is None and labels is None else {},
    )


def _tagged(row: JsonRow, key: str, tokens: list[str], record: Record, source: Source) -> Record:
    tags = tags_of(row, key, tokens, record.origin)
    return record_of_tokens(record.origin, source, tokens, tags, record.text)


def _are_spans(value: Any) -> bool:
    is_list = isinstance(value, list) and bool(value)
    return is_list and all(isinstance(item, list) or is_span(item) for item in value)


SUFFIXES = (".jsonl", ".ndjson", ".json")
OPTIONS = (*ROW_COLUMNS, "label_separator", "offsets")


def certainty(source: Source) -> Certainty:
    return Certainty.SURE if source.suffix in SUFFIXES or looks_like_json(source) else Certainty.NO


FORMATS = [
    Format("jsonl", "JSON", read_json, certainty, SUFFIXES, OPTIONS),
    Format("json", "JSON", read_json, lambda _: Certainty.NO, (), OPTIONS),
]
