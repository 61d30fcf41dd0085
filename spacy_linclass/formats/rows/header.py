"""Finding a table's header, and telling it from a first row of data."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median

from spacy_linclass.data.faults import DOUBTS, DataWarning
from spacy_linclass.data.origin import Origin
from spacy_linclass.formats.columns import (
    ENTITY_TAG_NAMES,
    LABEL_NAMES,
    ROW_NUMBER,
    ROWS_ABOVE_HEADER,
    SPAN_NAMES,
    TEXT_NAMES,
    among,
    as_list,
    column_number,
    matches,
    named,
    plain_name,
)
from spacy_linclass.formats.options import Request
from spacy_linclass.formats.rows.cells import holds_flags, truth
from spacy_linclass.formats.rows.grid import NO_DELIMITER, Row, count_columns, usual_width

TELLING_NAMES = (*ENTITY_TAG_NAMES, *SPAN_NAMES, "cats", "annotation_id", "_input_hash")
"""Besides the usual names of a text and a label, these are known for those of columns."""
OTHER_NAMES = {
    *("question", "answer", "query", "prompt", "response", "completion", "input", "output"),
    *("title", "subject", "data", "type", "name", "value", "v1", "v2"),
}
"""A row of these is a header, though they do not tell the text from the label."""

NAME = re.compile(r"[^\W\d]\w*([ .-]\w+){0,2}")


def find_header(file: str, request: Request, heads: dict[str, list[Row]]) -> tuple[str, Row | None]:
    """The delimiter, and the header if there is one."""
    delimiter, rows = next(iter(heads.items()))
    if not rows:
        raise ValueError(f"{file} is empty.")
    if request.options.header is False:
        return delimiter, None
    for each, head in heads.items():
        for row in head[:ROWS_ABOVE_HEADER]:
            if _names_all(row, request) or (
                names_text(row, request) and _names_label(row, request)
            ):
                return each, row
    first = first_full_row(rows)
    # One known name could be a label, but then it would stand in later rows too.
    below = [row for row in rows if row.line > first.line and row.cells != first.cells]
    later = {cell for row in rows if row.cells != first.cells for cell in enumerate(row.cells)}
    later = {(column, cell) for column, cell in later if cell}
    has_names = (
        names_text(first, request)
        or _names_label(first, request)
        or all(
            plain_name(cell) in OTHER_NAMES or ROW_NUMBER.fullmatch(cell) for cell in first.cells
        )
        or among(first.cells, TELLING_NAMES)
        or _names_flags(first, below)
    )
    if request.options.header or (has_names and later.isdisjoint(enumerate(first.cells))):
        return delimiter, first
    if len(rows[0].cells) == 1 and names_text(rows[0], request):
        return NO_DELIMITER, rows[0]
    # Rows whose commas lack quotes are wider than their header.
    is_named = len(rows[0].cells) > 1 and OTHER_NAMES.issuperset(map(plain_name, rows[0].cells))
    return delimiter, rows[0] if is_named and rows[0] is not first else None


def first_full_row(rows: Sequence[Row]) -> Row:
    """A title above the header is narrower than the table."""
    width = usual_width(rows)
    return next(row for row in rows if len(row.cells) >= width)


def first_row_doubts(file: str, rows: Sequence[Row], text: int, label: int) -> list[DataWarning]:
    """Where no header was found, one with unknown names must not become an example."""
    first = first_full_row(rows)
    below = [row for row in rows if row.line > first.line]
    name, labels = first.cell(label), Counter(row.cell(label) for row in below)
    if not below or any(name in other for other in labels):
        return []
    if not (NAME.fullmatch(name) and NAME.fullmatch(first.cell(text))):
        return []
    is_short = len(first.cell(text).split()) < median(len(row.cell(text).split()) for row in below)
    is_lone = min(labels.values()) > 1 or all(map(str.isdigit, labels))
    origin = Origin(file, first.line)
    problem = f"{first.cell(text)!r} and {name!r} may be the names of columns"
    advice = "Give --header if they are, or --no-header if they are an example"
    if is_lone:
        raise ValueError(f"{origin}: {problem}. {advice}.")
    doubt = DataWarning(origin, DOUBTS, f"{problem}, but are read as an example. {advice}")
    return [doubt] * is_short


def names_text(row: Row, request: Request) -> bool:
    if request.text_columns:
        return any(_names(row, given, TEXT_NAMES) for given in request.text_columns)
    return any(
        _names(row, given, TEXT_NAMES) for given in (None, *request.training.columns.text[:1])
    )


def _names_all(row: Row, request: Request) -> bool:
    """Two names that were asked for do not stand in one row by chance."""
    wanted = {*request.text_columns, *request.feature_columns, *as_list(request.options.id_column)}
    return len(wanted) > 1 and all(column_number(x) is None and named(row.cells, x) for x in wanted)


def _names_label(row: Row, request: Request) -> bool:
    return _names(row, request.options.label_column, LABEL_NAMES)


def _names(row: Row, given: str | int | None, usual: Sequence[str]) -> bool:
    if (number := column_number(given)) is not None:
        return bool(matches([row.cell(number)], None, usual))
    return bool(matches(row.cells, given, usual))


def _names_flags(row: Row, below: Sequence[Row]) -> bool:
    """Whether words stand above several columns of true and false."""
    names = [row.cell(i) for i, values in count_columns(below).items() if holds_flags(values)]
    return sum(bool(name) and truth(name) is None for name in names) > 1
