"""Rows of cells by position, and how lines of CSV or TSV are split into them."""

import csv
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from spacy_linclass.formats.files import MAX_LINE
from spacy_linclass.formats.source import Line

DELIMITERS = ("\t", ";", ",", "|")
NO_DELIMITER = "\x1f"
"""For a table of one column, whose commas are text."""


class Row(NamedTuple):
    """A table's row, and the line on which it starts."""

    line: int
    cells: list[str]
    """Without the white space around each, and without empty ones at the end."""
    is_doubtful: bool = False
    """Whether a quote mark was taken as literal that could also open a cell of several lines."""
    written: Sequence[str] = ()
    """The cells with their white space, which character offsets count."""
    n_lines: int = 1

    @classmethod
    def of(cls, line: int, written: Sequence[str]) -> "Row":
        cells = list(map(str.strip, written))
        while cells and not cells[-1]:
            cells.pop()
        return cls(line, cells, False, written)

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


def split_rows(lines: Iterator[Line], delimiter: str, holds_prose: bool = True) -> Iterator[Row]:
    """The rows that are not empty. A quote mark is literal unless it wraps a whole cell."""
    is_rare_sign = delimiter == "\t" or not holds_prose
    dialect = dialect_of(delimiter)
    waiting: deque[Line] = deque()
    taken: list[Line] = []

    def feed() -> Iterator[str]:
        while line := waiting.popleft() if waiting else next(lines, None):
            taken.append(line)
            yield line[1]

    while line := waiting.popleft() if waiting else next(lines, None):
        number, text = line
        if '"' not in text:
            written = text.removesuffix("\n").split(delimiter)
            if text[0:1] == " " or f"{delimiter} " in text:
                written = [cell.lstrip(" ") for cell in written]
            row = Row.of(number, written)
        else:
            waiting.appendleft(line)
            taken.clear()
            try:
                cells = next(csv.reader(feed(), dialect))
            except csv.Error:
                cells = None
            is_doubtful = is_rare_sign and _are_whole_rows(taken, delimiter, len(cells or ()))
            if cells is None or is_doubtful:
                cells = [unwrapped(cell.strip()) for cell in text.split(delimiter)]
                waiting.extendleft(reversed(taken[1:]))
                del taken[1:]
            row = Row.of(number, cells)
            if is_doubtful or taken[1:]:
                row = row._replace(is_doubtful=is_doubtful, n_lines=len(taken))
        if row.cells:
            yield row


def dialect_of(delimiter: str) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    return csv.reader([], delimiter=delimiter, strict=True, skipinitialspace=True).dialect


def split_head(head: Sequence[Line], given: str | None) -> dict[str, list[Row]]:
    """The first rows under each delimiter that is possible, the most regular first."""
    delimiters = DELIMITERS if given is None else [_checked(given)]
    heads = {delimiter: list(split_rows(iter(head), delimiter)) for delimiter in delimiters}
    return dict(sorted(heads.items(), key=lambda item: -_regularity(item[1])))


def usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def count_columns(rows: Iterable[Row]) -> dict[int, Counter[str]]:
    """How often each column holds each value that is not empty."""
    columns: dict[int, Counter[str]] = defaultdict(Counter)
    for row in rows:
        for column, cell in enumerate(row.cells):
            if cell:
                columns[column][cell] += 1
    return columns


def _regularity(rows: Sequence[Row]) -> float:
    """The share of rows that have the usual width, if that is more than one column."""
    width = usual_width(rows)
    return sum(len(row.cells) == width for row in rows) / len(rows) if width > 1 else 0


def _checked(delimiter: str) -> str:
    delimiter = "\t" if delimiter.lower() in ("tab", "\\t") else delimiter
    if len(delimiter) != 1 or delimiter in '"\r\n ':
        raise ValueError(f"--delimiter must be one sign, such as ; or tab, not {delimiter!r}.")
    return delimiter


def run_ons(line: str, delimiter: str) -> Sequence[int]:
    """The cells whose delimiter has a space after it, as in prose, while others have none."""
    if delimiter not in ",;" or '"' in line:
        return ()
    following = line.rstrip(f"{delimiter} \n").split(delimiter)[1:]
    spaced = [column for column, cell in enumerate(following) if cell.startswith(" ")]
    return spaced if 0 < len(spaced) < len(following) else ()


def _are_whole_rows(lines: list[Line], delimiter: str, width: int) -> bool:
    """Whether two stray quote marks have joined rows. A true cell's lines lack the delimiter."""
    return len(lines) > 1 and all(
        text.count(delimiter) == width - 1 > 0 for _, text in (lines[0], lines[-1])
    )


def unwrapped(cell: str) -> str:
    inside = cell[1:-1]
    is_wrapped = (
        len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in inside.replace('""', "")
    )
    return inside.replace('""', '"') if is_wrapped else cell
