"""Entities in a table's cells: a list of tags or of spans, as pandas saves it."""

import ast
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from spacy_linclass.data.faults import SKIPPED, leave_out
from spacy_linclass.data.record import Record
from spacy_linclass.formats.drafts import Draft, marks_of, records_of
from spacy_linclass.formats.label_cells import Cell, items_of
from spacy_linclass.formats.source import Source
from spacy_linclass.formats.tags import are_sentence_tags, is_tag, record_of_tokens, split_tags

SPAN_LIST = re.compile(r"""\[\s*([\[(]\s*\d+\s*,\s*\d+\s*,\s*['"]|\{.*['"]start)""")


def are_tag_lists(cells: Sequence[Cell]) -> bool:
    """Whether each list has a tag for each token, and not the names of labels."""
    lists = [_tags(cell) for cell in {cell for _, cell in cells}]
    has_lists = any(tags[1:] for tags in lists)
    # A stray cell such as NaN does not make categories of the others.
    tagged = [tags for tags in lists if any(map(is_tag, tags))]
    is_usual = 2 * len(tagged) > sum(map(bool, lists))
    return has_lists and is_usual and are_sentence_tags({tag for tags in tagged for tag in tags})


def _tags(cell: str) -> list[str]:
    return split_tags(cell) if (items := items_of(cell)) is None else items


def read_tag_lists(
    source: Source, records: Sequence[Record], cells: Sequence[Cell]
) -> Iterator[Record]:
    for record, (origin, cell) in zip(records, cells, strict=True):
        words, tags = items_of(record.text) or record.text.split(), _tags(cell)
        if len(words) == len(tags):
            yield record_of_tokens(record.origin, source, words, tags)
        else:
            leave_out(origin, SKIPPED, f"the row has {len(words)} tokens but {len(tags)} tags")


def are_span_lists(cells: Sequence[Cell]) -> bool:
    return any(SPAN_LIST.match(cell) for _, cell in cells)


def read_span_lists(
    source: Source, records: Sequence[Record], cells: Sequence[Cell]
) -> Iterator[Record]:
    drafts = []
    for record, (origin, cell) in zip(records, cells, strict=True):
        if isinstance(spans := _parsed(cell), list):
            spans = [list(span) if isinstance(span, tuple) else span for span in spans]
            drafts.append(Draft(record, marks_of(spans, origin)))
        else:
            leave_out(origin, SKIPPED, "the row has no list of spans")
    return records_of(drafts, source)


def _parsed(cell: str) -> Any:
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return parse(cell)
    return None
