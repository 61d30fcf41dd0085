"""The keys of JSON rows as the columns of a table. A row may leave out one that is empty."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from spacy_linclass.data.origin import Origin
from spacy_linclass.data.record import Record
from spacy_linclass.formats import label_studio
from spacy_linclass.formats.columns import TEXT_NAMES, describe_columns
from spacy_linclass.formats.drafts import JsonRow, key_of
from spacy_linclass.formats.json_values import Values
from spacy_linclass.formats.named_rows import (
    cell_named,
    cell_text,
    check_columns,
    features_of,
    key_named,
    text_of,
)
from spacy_linclass.formats.source import Source


def cells_in(row: JsonRow) -> JsonRow:
    """Label Studio keeps a task's columns under `data`."""
    if not label_studio.is_task(row):
        return row
    cells: JsonRow = {key: row[key] for key in ["id"] if key in row} | row["data"]
    return cells


def with_all_columns(values: Values, source: Source) -> Values:
    """Hold the rows back until each column that is needed has been seen in one."""
    needed = needed_columns(source)
    held: list[tuple[Origin, Any]] = []
    seen: JsonRow = {}
    while any(key_named(seen, name) is None for name in needed) and (item := next(values, None)):
        held.append(item)
        seen |= cells_in(item[1]) if isinstance(item[1], dict) else {}
    if held:
        check_columns(seen, needed, source.name)
    return chain(held, values)


def text_key(row: JsonRow, source: Source) -> str | None:
    """Of a single text column: the one that was given, else the model's, else a usual one."""
    if source.text_columns:
        return key_of(row, source.text_columns[0], ())
    others = without(row, source.feature_columns)
    return key_of(row, None, source.known_text) or key_of(others, None, TEXT_NAMES)


def with_columns(record: Record, cells: JsonRow, source: Source) -> Record:
    if (id_column := source.options.id_column) is not None:
        record = record.with_id(cell_text(cell_named(cells, str(id_column))))
    features = features_of(cells, _names(source.feature_columns))
    if len(columns := _names(source.text_columns)) > 1:
        record = replace(record, text=text_of(cells, columns))
    else:
        columns = [key for key in [text_key(cells, source)] if key and isinstance(cells[key], str)]
    return replace(record, cells=cells, text_columns=tuple(columns), features=features)


def without(row: Mapping[str, Any], columns: Iterable[str | int]) -> JsonRow:
    keys = {key_named(row, name) for name in _names(columns)}
    return {key: value for key, value in row.items() if key not in keys}


def note_columns(records: Sequence[Record], label_keys: Iterable[str], source: Source) -> None:
    """Say which keys were read, and which others hold a plain value."""
    if not (records and records[0].text_columns):
        return
    labels = list(dict.fromkeys(label_keys))
    used = describe_columns(
        "key", *(list(map(repr, x)) for x in (records[0].text_columns, labels, records[0].features))
    )
    source.details = f"{source.details}{',' * bool(source.details)} with {used}".strip()
    taken = {name for record in records for name in (*record.text_columns, *record.features)}
    plain = dict.fromkeys(key for record in records for key in _plain_keys(record.cells))
    source.unused = list(without(plain, [*taken, *labels, *label_studio.BOOKKEEPING]))


def _plain_keys(cells: Mapping[str, Any]) -> Iterator[str]:
    return (k for k, v in cells.items() if isinstance(v, str | int | float) and k[:1] != "_")


def needed_columns(source: Source) -> list[str]:
    """A single text is looked for in each row."""
    texts = source.text_columns if source.text_columns[1:] or source.feature_columns else []
    ids = [] if source.options.id_column is None else [source.options.id_column]
    return _names([*texts, *source.feature_columns, *ids])


def _names(columns: Iterable[str | int]) -> list[str]:
    return list(map(str, columns))
