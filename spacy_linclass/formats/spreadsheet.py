"""Writing CSV that a spreadsheet will not run: it takes what follows an apostrophe as text."""

import csv
import io
from collections.abc import Collection, Iterable

FORMULA_SIGNS = frozenset("=+-@＝＋－＠")

GUESS = "linclass guess"
"""The column by which a table of texts to label is known. Its cells are `escaped`."""
KEY, TAGGED, CORRECTION = SHEET_COLUMNS = "key", "tagged", "correction"
"""In any sheet of a review: how a row finds its text again, the model's entities as inline tags,
and what the user has decided."""
BESIDE = " (input)"
"""Added to a column's name that is taken."""


def not_a_formula(cell: str) -> str:
    return "'" + cell if cell.lstrip()[:1] in FORMULA_SIGNS or cell[:1] in ("\t", "\r") else cell


def escaped(cell: str) -> str:
    """Like `not_a_formula`, but `unescaped` undoes it. It keeps leading spaces, for offsets."""
    return "'" + cell if _needs_escape(cell) else cell


def unescaped(cell: str) -> str:
    return cell.removeprefix("'") if _needs_escape(cell) else cell


def _needs_escape(cell: str) -> bool:
    first = cell.lstrip("'")[:1]
    return first.isspace() or first in FORMULA_SIGNS


def csv_line(cells: Iterable[str]) -> str:
    return csv_lines([cells])


def csv_lines(rows: Iterable[Iterable[str]]) -> str:
    lines = io.StringIO()
    csv.writer(lines).writerows(rows)
    return lines.getvalue()


def data_column(name: str) -> str:
    """What a sheet calls a column of the data, which may be named like one of its own."""
    return f"{name} (data)"


def names_beside(ours: Collection[str], theirs: Collection[str]) -> list[str]:
    """Where we have a `label` too, the input's becomes `label (input)`."""
    names: list[str] = []
    for name in theirs:
        if name in ours:
            while name in ours or name in theirs or name in names:
                name += BESIDE
        names.append(name)
    return names
