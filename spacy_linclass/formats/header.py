"""Finding a table's header, and telling it from a first row of data."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median

from spacy_linclass.data.faults import DOUBTS, warn
from spacy_linclass.data.origin import Origin
from spacy_linclass.formats.cells import Row, count_columns, usual_width
from spacy_linclass.formats.columns import (
    LABEL_NAMES,
    ROW_NUMBER,
    ROWS_ABOVE_HEADER,
    TEXT_NAMES,
    as_list,
    column_number,
    matches,
    named,
    plain_name,
)
from spacy_linclass.formats.label_cells import holds_flags, truth
from spacy_linclass.formats.source import Source

NO_DELIMITER = "\x1f"
"""For a table of one column, whose commas are text."""

OTHER_NAMES = {
    *("question", "answer", "query", "prompt", "response", "completion", "input", "output"),
    *("title", "subject", "data", "type", "name", "value", "v1", "v2"),
}
"""A row of these is a header, though they do not tell the text from the label."""

NAME = re.compile(r"[^\W\d]\w*([ .-]\w+){0,2}")


def find_header(source: Source, heads: dict[str, list[Row]]) -> tuple[str, Row | None]:
    """The delimiter, and the header if there is one."""
    delimiter, rows = next(iter(heads.items()))
    if not rows:
        raise ValueError(f"{source.name} is empty.")
    if source.options.header is False:
        return delimiter, None
    for each, head in heads.items():
        for row in head[:ROWS_ABOVE_HEADER]:
            if _names_all(row, source) or (_names_text(row, source) and _names_label(row, source)):
                return each, row
    first = first_full_row(rows)
    # One known name could be a label, but then it would stand in later rows too.
    below = [row for row in rows if row.line > first.line and row.cells != first.cells]
    later = {cell for row in rows if row.cells != first.cells for cell in enumerate(row.cells)}
    later = {(column, cell) for column, cell in later if cell}
    has_names = (
        _names_text(first, source)
        or _names_label(first, source)
        or all(
            plain_name(cell) in OTHER_NAMES or ROW_NUMBER.fullmatch(cell) for cell in first.cells
        )
        or _names_flags(first, below)
    )
    if source.options.header or (has_names and later.isdisjoint(enumerate(first.cells))):
        return delimiter, first
    if len(rows[0].cells) == 1 and _names_text(rows[0], source):
        return NO_DELIMITER, rows[0]
    # Rows whose commas lack quotes are wider than their header.
    is_named = len(rows[0].cells) > 1 and OTHER_NAMES.issuperset(map(plain_name, rows[0].cells))
    return delimiter, rows[0] if is_named and rows[0] is not first else None


def first_full_row(rows: Sequence[Row]) -> Row:
    """A title above the header is narrower than the table."""
    width = usual_width(rows)
    return next(row for row in rows if len(row.cells) >= width)


def check_first_row(source: Source, rows: Sequence[Row], text: int, label: int) -> None:
    """Where no header was found, one with unknown names must not become an example."""
    first = first_full_row(rows)
    below = [row for row in rows if row.line > first.line]
    name, labels = first.cell(label), Counter(row.cell(label) for row in below)
    if source.options.header is False or not below or any(name in other for other in labels):
        return
    if not (NAME.fullmatch(name) and NAME.fullmatch(first.cell(text))):
        return
    is_short = len(first.cell(text).split()) < median(len(row.cell(text).split()) for row in below)
    is_lone = min(labels.values()) > 1 or all(map(str.isdigit, labels))
    origin = Origin(source.name, first.line)
    problem = f"{first.cell(text)!r} and {name!r} may be the names of columns"
    advice = "Give --header if they are, or --no-header if they are an example"
    if is_lone:
        raise ValueError(f"{origin}: {problem}. {advice}.")
    if is_short:
        warn(origin, DOUBTS, f"{problem}, but are read as an example. {advice}")


def _names_text(row: Row, source: Source) -> bool:
    if source.text_columns:
        return any(_names(row, given, TEXT_NAMES) for given in source.text_columns)
    return any(_names(row, given, TEXT_NAMES) for given in (None, *source.known_text))


def _names_all(row: Row, source: Source) -> bool:
    """Two names that were asked for do not stand in one row by chance."""
    wanted = {*source.text_columns, *source.feature_columns, *as_list(source.options.id_column)}
    return len(wanted) > 1 and all(column_number(x) is None and named(row.cells, x) for x in wanted)


def _names_label(row: Row, source: Source) -> bool:
    return _names(row, source.options.label_column, LABEL_NAMES)


def _names(row: Row, given: str | int | None, usual: Sequence[str]) -> bool:
    if (number := column_number(given)) is not None:
        return bool(matches([row.cell(number)], None, usual))
    return bool(matches(row.cells, given, usual))


def _names_flags(row: Row, below: Sequence[Row]) -> bool:
    """Whether words stand above several columns of true and false."""
    names = [row.cell(i) for i, values in count_columns(below).items() if holds_flags(values)]
    return sum(bool(name) and truth(name) is None for name in names) > 1
