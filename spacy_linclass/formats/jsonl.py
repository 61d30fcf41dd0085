"""JSON lines, as spaCy, Prodigy and most scripts write them."""

import json
import re
from collections.abc import Iterator
from typing import Any

from spacy_linclass.formats.columns import LABEL_NAMES, TEXT_NAMES, matches
from spacy_linclass.formats.data_warnings import BROKEN_TAGS, SKIPPED, Place, leave_out
from spacy_linclass.formats.format import COLUMNS, Certainty, Format
from spacy_linclass.formats.mentions import Mention, trimmed
from spacy_linclass.formats.records import Record, as_cats, clean_label
from spacy_linclass.formats.source import Source

SPAN_KEYS = ("entities", "ents", "spans")
LABEL_KEYS = ("accept", "label", "cats", *LABEL_NAMES)
SURROGATE = re.compile("[\ud800-\udfff]")


class BadRow(Exception):
    """Why a line is left out."""


def looks_like_jsonl(source: Source) -> bool:
    n_lines = 1
    while (head := source.head(n_lines))[n_lines - 1 :] and not head[-1].strip():
        n_lines += 1
    return bool(re.match(r'\s*(\{\s*"|\[\s*".*\}\s*\]$)', "".join(head)))


def read_jsonl(source: Source) -> Iterator[Record]:
    if re.match(r"\s*(\[\s*\{|[\[{]\s*$)", "".join(source.head(1))):
        raise ValueError(f"{source.name} is one JSON value. Write one object on each line.")
    for number, line in source.lines():
        place = Place(source.name, number)
        try:
            if line.strip():
                yield _record(_parsed(line), place, source)
        except BadRow as error:
            leave_out(place, SKIPPED, str(error))


def _parsed(line: str) -> dict[str, Any]:
    try:
        row = json.loads(line)
        if "\\u" in line and SURROGATE.search(json.dumps(row, ensure_ascii=False)):
            raise BadRow("the line holds half of a surrogate pair, which is no character")
    except (ValueError, RecursionError) as error:
        raise BadRow(f"the line is not JSON ({getattr(error, 'msg', 'too large')})") from None
    match row:
        case dict():
            return row
        case [str(text), dict(annotations)]:
            return {"text": text, **annotations}
    raise BadRow("the line is not a JSON object")


def _record(row: dict[str, Any], place: Place, source: Source) -> Record:
    options = source.options
    text = _value(row, options.text_column, TEXT_NAMES)
    if not isinstance(text, str):
        wanted = options.text_column or "text"
        raise BadRow(f"the line has no string {wanted!r} (--text-column names another key)")
    own_id = None if row.get("id") is None else str(row["id"])
    if not source.needs_labels:
        return Record(place, text, own_id=own_id)
    if row.get("answer") in ("reject", "ignore"):
        raise BadRow(f"the line has the answer {row['answer']!r}")

    labels = _value(row, options.label_column, LABEL_KEYS)
    spans = max(
        (row[key] for key in SPAN_KEYS if isinstance(row.get(key), list)), key=len, default=None
    )
    if spans is None and labels is None and isinstance(row.get("spans"), dict):
        raise BadRow("the line has span groups, which are not entities")
    if isinstance(labels, list) and labels and all(isinstance(item, list) for item in labels):
        spans, labels = labels, None  # as doccano writes entities
    if spans is None and labels is None and row.get("answer") == "accept":
        spans = []  # Prodigy writes no key where nothing was marked
    mentions = None if spans is None else trimmed(_mentions(spans, text, place), text, place.file)
    return Record(place, text, _cats(labels, options.label_separator), mentions, own_id=own_id)


def _value(row: dict[str, Any], given: str | int | None, usual: tuple[str, ...]) -> Any:
    """The value of the key that was given, or else of the first usual key that is there."""
    filled = {key: value for key, value in row.items() if value is not None}
    for name in usual if given is None else [str(given)]:
        if name in filled:
            return filled[name]
    found = matches(list(filled), given, usual)
    return list(filled.values())[found[0]] if found else None


def _cats(labels: Any, separator: str | None) -> dict[str, float] | None:
    if isinstance(labels, dict):
        known = {clean_label(label): value for label, value in labels.items() if value is not None}
        for label, value in known.items():
            if not (label and isinstance(value, int | float) and 0 <= value <= 1):
                raise BadRow(f"the line gives {label!r} the value {value!r}, not one from 0 to 1")
        return {label: float(value) for label, value in known.items()} or None
    if isinstance(labels, list):
        if any(isinstance(label, list | dict) for label in labels):
            raise BadRow("the line's labels are not names or numbers")
        if len(set(labels)) < len(labels) or (len(labels) > 1 and "O" in labels):
            raise BadRow("the line has a label for each token or class, and not a list of names")
        return as_cats([str(label) for label in labels if label is not None])
    if labels is None:
        return None
    return as_cats(str(labels).split(separator) if separator else [str(labels)]) or None


def _mentions(spans: list[Any], text: str, place: Place) -> Iterator[Mention]:
    for span in spans:
        match span:
            case {"answer": "reject"}:
                leave_out(place, BROKEN_TAGS, "a span has the answer 'reject'")
            case {"start": int(start), "end": int(end), "label": str() | int() as label} | [
                int(start),
                int(end),
                str() | int() as label,
                *_,
            ] if 0 <= start <= end <= len(text) and clean_label(str(label)):
                yield Mention(start, end, clean_label(str(label)), place.line or 0)
            case _:
                problem = f"{span!r} is not a start, an end and a label within the text"
                leave_out(place, BROKEN_TAGS, problem)


SUFFIXES = (".jsonl", ".ndjson", ".json")


def certainty(source: Source) -> Certainty:
    return Certainty.SURE if source.suffix in SUFFIXES or looks_like_jsonl(source) else Certainty.NO


FORMATS = [
    Format(
        "jsonl",
        "JSON lines",
        read_jsonl,
        certainty,
        SUFFIXES,
        (*COLUMNS, "label_separator", "offsets"),
    )
]
