"""Rows of answers with the input's own columns beside them, and how they are written as CSV."""

import csv
import io
import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

from spacy_linclass.formats.formula_guard import not_a_formula

CsvRow = tuple[list[str], Mapping[str, Any] | None]
"""Our cells, and the input's by name if they are kept."""

NEGATIVE_NUMBER = re.compile(r"-[0-9]+([.,][0-9]+)?")


def names_beside(ours: Collection[str], theirs: Collection[str]) -> list[str]:
    """Where we have a `label` too, the input's becomes `label (input)`."""
    names: list[str] = []
    for name in theirs:
        if name in ours:
            while name in ours or name in theirs or name in names:
                name += " (input)"
        names.append(name)
    return names


def csv_lines(table: Iterator[CsvRow]) -> Iterator[str]:
    """The first row is our header. A row of JSON may bring a new column at any time, so if columns
    are kept, all rows are read before any is written."""
    header, _ = next(table)
    rows = list(islice(table, 1))
    rows += table if any(cells is not None for _, cells in rows) else ()
    kept = dict.fromkeys(name for _, cells in rows for name in cells or ())
    yield csv_line(map(not_a_formula, [*header, *names_beside(header, kept)]))
    for ours, cells in chain(rows, table):
        yield csv_line([*map(not_a_formula, ours), *map(_kept, map((cells or {}).get, kept))])


def _kept(value: Any) -> str:
    if value is None:
        return ""
    cell = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return cell if NEGATIVE_NUMBER.fullmatch(cell) else not_a_formula(cell)


def csv_line(cells: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue()
