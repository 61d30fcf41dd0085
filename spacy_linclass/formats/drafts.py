"""A row of JSON, taken apart. Some of its meaning is settled only by the whole file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from spacy_linclass.data.categories import clean_label
from spacy_linclass.data.faults import BROKEN_TAGS, leave_out
from spacy_linclass.data.origin import Origin
from spacy_linclass.data.record import Record
from spacy_linclass.formats.columns import matches
from spacy_linclass.formats.offsets import (
    UTF16,
    Mark,
    as_mentions,
    doubled_in,
    fitting_unit,
    given_unit,
    quoted_unit,
    recounted,
)
from spacy_linclass.formats.source import Source

START_KEYS = ("start", "start_offset", "start_char", "startOffset", "begin")
END_KEYS = ("end", "end_offset", "end_char", "endOffset")
TYPE_KEYS = ("label", "labels", "type", "entity", "entity_group", "tag")

JsonRow = dict[str, Any]


class BadRow(Exception):
    """Why a row is left out."""


@dataclass
class Draft:
    """A record in the making: its offsets may count UTF-16, and its labels are provisional."""

    record: Record
    marks: list[Mark] | None = None
    unit: str | None = None
    """What the offsets count, if the tool is known for it."""
    from_browser: bool = False
    """Whether the tool runs in a browser, and so may count UTF-16."""
    is_reviewed: bool = False
    """Someone has seen the text, so what is not marked is not there."""
    numbers: list[float] | None = None
    """Its labels, if they are a list of numbers."""
    flags: dict[str, float | None] = field(default_factory=dict)
    """Its other keys, each with its value if that is true or false."""


def key_of(row: JsonRow, given: str | int | None, usual: Sequence[str]) -> str | None:
    """The key that was given, or else the first usual key that has a value."""
    filled = [key for key, value in row.items() if value is not None]
    for name in usual if given is None else [str(given)]:
        if name in filled:
            return name
    found = matches(filled, given, usual)
    return filled[found[0]] if found else None


def own_id(row: JsonRow) -> str | None:
    return None if row.get("id") is None else str(row["id"])


def is_span(value: Any) -> bool:
    return isinstance(value, dict) and any(key in value for key in START_KEYS)


def marks_of(spans: list[Any], origin: Origin) -> list[Mark]:
    """A span is a list `[start, end, label]`, or an object with such keys."""
    marks = []
    for span in spans:
        parts, quote = span, None
        if isinstance(span, dict):
            if span.get("answer") in ("reject", "ignore"):  # as Prodigy marks a wrong suggestion
                leave_out(origin, BROKEN_TAGS, f"a span has the answer {span['answer']!r}")
                continue
            parts = [
                next((span[key] for key in keys if key in span), None)
                for keys in (START_KEYS, END_KEYS, TYPE_KEYS)
            ]
            quote = span["text"] if isinstance(span.get("text"), str) else None
        match parts:
            case [start, end, label, *_] if _are_offsets(start, end) and (names := _names(label)):
                start, end = int(float(start)), int(float(end))
                marks += [Mark(start, end, name, origin, quote) for name in names]
            case _:
                leave_out(origin, BROKEN_TAGS, f"{span!r} is not a start, an end and a label")
    return marks


def records_of(drafts: Sequence[Draft], source: Source) -> Iterator[Record]:
    """The unit of offsets is the user's, else that of a row's quotes or tool, else the file's."""
    given = given_unit(source)
    units = [
        given or (d.marks and quoted_unit(d.record.text, d.marks)) or d.unit or None for d in drafts
    ]
    undecided = [d for d, unit in zip(drafts, units, strict=True) if d.marks and not unit]
    usual = fitting_unit(
        ((draft.record.text, _unquoted(draft)) for draft in undecided),
        any(draft.from_browser for draft in undecided),
    )
    if UTF16 in (usual, *units) and UTF16 not in source.details:
        source.add_detail(f"(offsets in {UTF16})")
    for draft, unit in zip(drafts, units, strict=True):
        record = draft.record
        if draft.marks is not None:
            marks = recounted(draft.marks, doubled_in(record.text, unit or usual))
            record = replace(record, mentions=as_mentions(record.text, marks, record.origin.file))
        yield record


def _unquoted(draft: Draft) -> list[Mark]:
    """A quote that has not decided the unit is as right, or as wrong, in both."""
    return [mark for mark in draft.marks or () if mark.quote is None]


def _are_offsets(*values: Any) -> bool:
    """A spreadsheet or pandas may have turned 3 into "3" or 3.0."""
    return all(re.fullmatch(r"[0-9]{1,9}(\.0+)?", str(value)) for value in values)


def _names(label: Any) -> list[str]:
    labels = label if isinstance(label, list) else [label]
    names = (clean_label(str(each)) for each in labels if isinstance(each, str | int))
    return [name for name in names if name]
