"""Entities in a table's cells: a list of tags or of spans, as pandas saves it."""

import ast
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from spacy_linclass.formats.data_warnings import SKIPPED, leave_out
from spacy_linclass.formats.drafts import Draft, marks_of, records_of
from spacy_linclass.formats.label_cells import Cell, items_of
from spacy_linclass.formats.records import Record
from spacy_linclass.formats.source import Source
from spacy_linclass.formats.tags import LETTER_FIRST, record_of_tokens

SPAN_LIST = re.compile(r"""\[\s*([\[(]\s*\d+\s*,\s*\d+\s*,\s*['"]|\{.*['"]start)""")


def are_tag_lists(cells: Sequence[Cell]) -> bool:
    """Whether each list has a tag for each token, and not the names of labels."""
    items = {item for cell in {cell for _, cell in cells} for item in items_of(cell) or ()}
    has_spans = any(item[:2] in ("B-", "I-") for item in items)
    return "O" in items and has_spans and all(map(LETTER_FIRST.fullmatch, items - {"O"}))


def read_tag_lists(
    source: Source, records: Sequence[Record], cells: Sequence[Cell]
) -> Iterator[Record]:
    for record, (place, cell) in zip(records, cells, strict=True):
        words, tags = items_of(record.text) or record.text.split(), items_of(cell) or []
        if len(words) == len(tags):
            yield replace(record_of_tokens(place, source, words, tags), own_id=record.own_id)
        else:
            leave_out(place, SKIPPED, f"the row has {len(words)} tokens but {len(tags)} tags")


def are_span_lists(cells: Sequence[Cell]) -> bool:
    return any(SPAN_LIST.match(cell) for _, cell in cells)


def read_span_lists(
    source: Source, records: Sequence[Record], cells: Sequence[Cell]
) -> Iterator[Record]:
    drafts = []
    for record, (place, cell) in zip(records, cells, strict=True):
        if isinstance(spans := _parsed(cell), list):
            spans = [list(span) if isinstance(span, tuple) else span for span in spans]
            drafts.append(Draft(record, marks_of(spans, place)))
        else:
            leave_out(place, SKIPPED, "the row has no list of spans")
    return records_of(drafts, source)


def _parsed(cell: str) -> Any:
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return parse(cell)
    return None
