"""Entities in a cell: a list of spans, or a tag for each token."""

import re
from collections import Counter
from typing import Any

from spacy_linclass.data.categories import clean_label
from spacy_linclass.data.origin import Origin
from spacy_linclass.formats.offsets import Mark
from spacy_linclass.formats.rows.cells import are_strings, value_of
from spacy_linclass.formats.rows.table import Table
from spacy_linclass.formats.tokens.tags import Layer

START_KEYS = ("start", "start_offset", "start_char", "startOffset", "begin")
END_KEYS = ("end", "end_offset", "end_char", "endOffset")
PAIR_KEYS = ("span", "offsets", "offset", "char_span", "position", "pos", "range")
TOKEN_KEYS = (("token_start", "start_token"), ("token_end", "end_token"), ("token_span",))
"""These are used only where there are no others."""
TYPE_KEYS = ("label", "labels", "type", "entity", "entity_group", "tag", "category")
OFFSET = re.compile(r"[0-9]{1,9}(\.0+)?")
"""A spreadsheet or pandas may have turned 3 into "3" or 3.0."""


def is_span(value: Any) -> bool:
    """Whether it is meant as one. It may still be broken."""
    if isinstance(value, dict):
        return any(
            key in value for key in (*START_KEYS, *PAIR_KEYS, *TOKEN_KEYS[0], *TOKEN_KEYS[2])
        )
    return (
        isinstance(value, list | tuple)
        and bool(value)
        and (bool(_parts(value)) or not are_strings(value))
    )


def are_spans(value: Any) -> bool:
    return isinstance(value, list) and any(map(is_span, value))


def holds_spans(table: Table, name: str) -> bool:
    return any(map(are_spans, table.values(name)))


def marks_of(span: Any, origin: Origin) -> list[Mark]:
    """One for each of its labels, and none if it is broken."""
    start, end, label = _parts(span) or (0, 0, None)
    labels = label if isinstance(label, list) else [label]
    names = [clean_label(str(each)) for each in labels if isinstance(each, str | int)]
    quote = span.get("text") if isinstance(span, dict) else None
    quote = quote if isinstance(quote, str) else None
    return [Mark(start, end, name, origin.line or 0, quote) for name in names if name]


def answer_of(span: Any) -> str | None:
    """Prodigy marks a wrong suggestion so."""
    is_refused = isinstance(span, dict) and span.get("answer") in ("reject", "ignore")
    return span["answer"] if is_refused else None


def _parts(span: Any) -> tuple[int, int, Any] | None:
    """A span is a list such as `[start, end, label]`, or an object with such keys."""
    if isinstance(span, dict):
        fields = span

        def first(*keys: str) -> Any:
            return next((fields[key] for key in keys if key in fields), None)

        start, end = first(*START_KEYS, "offset"), first(*END_KEYS)
        if end is None and isinstance(start, int) and isinstance(length := first("length"), int):
            end = start + length
        if end is None:
            by_token = [first(*TOKEN_KEYS[0]), first(*TOKEN_KEYS[1])]
            span = [first(*PAIR_KEYS, *TOKEN_KEYS[2]) or by_token, first(*TYPE_KEYS)]
        else:
            span = [start, end, first(*TYPE_KEYS)]
    match span:
        case [start, end, label, *_] if _are_offsets(start, end):
            pass
        case [[start, end] | [[start, end]], label] if _are_offsets(start, end):
            pass
        case [str(label), start, end] | [str(label), [start, end]] if _are_offsets(start, end):
            pass
        case _:
            return None
    return int(float(start)), int(float(end)), label


def _are_offsets(*values: Any) -> bool:
    return all(isinstance(x, int | float | str) and OFFSET.fullmatch(str(x)) for x in values)


def tags_in(cell: Any) -> list[Any]:
    """From a list, or from one string such as `B-PER O O`. Nested names have a list for a tag."""
    if isinstance(value := value_of(cell), str):
        return value.replace(",", " ").split()
    tags = value if isinstance(value, list) else []
    return ["|".join(tag) or "O" if are_strings(tag) or tag == [] else tag for tag in tags]


def layer_of(table: Table, name: str) -> Layer:
    tags = (tag for value in table.values(name) for tag in tags_in(value))
    return Layer(Counter(tag for tag in tags if isinstance(tag, str)))


def holds_tags(table: Table, name: str) -> bool:
    """Whether the cells alone show that they have a tag for each word, and not names of labels."""
    layer = layer_of(table, name)
    are_lettered = layer.n_lettered > 0.8 * layer.cells.total()
    return layer.marks_spans and are_lettered and any(tags_in(x)[1:] for x in table.values(name))
