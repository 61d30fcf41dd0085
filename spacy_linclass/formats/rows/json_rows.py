"""JSON objects as named rows. A row may leave out a key that another has."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from spacy_linclass.data.faults import DataWarning
from spacy_linclass.formats.columns import LABEL_NAMES, TEXT_NAMES, TOKEN_NAMES, among, as_list
from spacy_linclass.formats.options import Request
from spacy_linclass.formats.plan import Certainty, Format, Plan
from spacy_linclass.formats.rows.cells import are_strings
from spacy_linclass.formats.rows.detection import plan_rows
from spacy_linclass.formats.rows.entities import holds_spans
from spacy_linclass.formats.rows.json_values import json_rows, looks_like_json
from spacy_linclass.formats.rows.table import OPTIONS, NamedRow, Rows, Table, sound
from spacy_linclass.formats.source import HEAD_LINES, Source

SUFFIXES = (".jsonl", ".ndjson", ".json")


@dataclass(frozen=True)
class JsonRows:
    """The rows of a file, with one key for each column."""

    is_row: Callable[[dict[str, Any]], bool]
    synonyms: Mapping[str, str]

    def __call__(self, source: Source) -> Rows:
        rows = json_rows(source.name, source.lines(), self.is_row)
        return self.renamed(rows) if self.synonyms else rows

    def renamed(self, rows: Rows) -> Rows:
        for row in rows:
            if isinstance(row, NamedRow):
                row = row._replace(cells={self.synonyms.get(k, k): v for k, v in row.cells.items()})
            yield row


def certainty(source: Source, request: Request) -> Certainty:
    return Certainty.SURE if source.suffix in SUFFIXES or looks_like_json(source) else Certainty.NO


def detect(source: Source, request: Request) -> Plan:
    texts = [*request.text_columns, *request.training.columns.text, *TEXT_NAMES, *TOKEN_NAMES]
    is_row = partial(_is_row, text_names=texts)
    sample = list(_sample(source, request, json_rows(source.name, source.peek(), is_row), is_row))
    table = Table(source.name, list(sound(sample)), {}, is_json=True)
    if not table.rows:
        cause = next((f" {each}" for each in sample if isinstance(each, DataWarning)), "")
        raise ValueError(f"{source.name} holds no row of JSON.{cause}")
    rows = JsonRows(is_row, _synonyms(table, request))
    table = replace(table, rows=list(sound(rows.renamed(table.rows))))
    return plan_rows(table, request, "JSON", rows)


def _is_row(cells: dict[str, Any], text_names: Sequence[str | int]) -> bool:
    """Whether it is one document. A list of tokens is, but a list of texts is a whole column."""
    data = cells.get("data")  # as some tools call the text, or what holds it
    texts = [cells[name] for name in among(cells, [*text_names, "annotation_id"])]
    texts += list(data.values()) if isinstance(data, dict) else [data]
    if any(isinstance(text, str | int) for text in texts):
        return True
    has_tags = any(isinstance(tags, list) and "O" in tags for tags in cells.values())
    tokens = among(cells, TOKEN_NAMES if has_tags else TOKEN_NAMES[:3])
    return any(are_strings(cells[name]) for name in tokens)


def _sample(
    source: Source, request: Request, rows: Rows, is_row: Callable[[dict[str, Any]], bool]
) -> Iterator[NamedRow | DataWarning]:
    """Without labels, the first rows will do, once they have shown each key that is asked for. A
    pipe may wait for the answer to its first line."""
    texts = request.text_columns
    wanted = [*texts, *request.feature_columns, *as_list(request.options.id_column)]
    for n_rows, row in enumerate(rows, start=1):
        yield row
        if isinstance(row, NamedRow) and not request.needs_labels:
            wanted = [name for name in wanted if not among(row.cells, [name])]
            is_enough = n_rows >= HEAD_LINES or (source.is_piped and is_row(row.cells))
            if is_enough and not wanted:
                return


def _synonyms(table: Table, request: Request) -> dict[str, str]:
    """Files that were joined may call a column differently. Such keys never share a row."""
    options = request.options
    synonyms: dict[str, str] = {}
    for usual, given in (TEXT_NAMES, request.text_columns), (LABEL_NAMES, options.label_column):
        found = among(table.names, (*usual, "cats") if usual is LABEL_NAMES else usual)
        names = [name for name in found if not holds_spans(table, name)]
        shares_row = any(len(row.cells.keys() & names) > 1 for row in table.rows)
        if not (given or request.feature_columns or shares_row):
            synonyms |= dict.fromkeys(names[1:], next(iter(names), ""))
    return synonyms


FORMATS = [Format(("json", "jsonl"), "JSON", certainty, detect, SUFFIXES, OPTIONS)]
