"""Lines of CSV or TSV to rows of cells."""

import csv
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spacy_linclass.formats.files import MAX_LINE

Line = tuple[int, str]


class Row(NamedTuple):
    """A table's row, and the line on which it starts."""

    line: int
    cells: list[str]
    """Without the white space around each, and without empty ones at the end."""
    is_doubtful: bool = False
    """Whether a quote mark was taken as literal that could also open a cell of several lines."""


def split_rows(lines: Iterator[Line], delimiter: str) -> Iterator[Row]:
    """The rows that are not empty. A quote mark is literal unless it wraps a whole cell."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    waiting: deque[Line] = deque()
    taken: list[Line] = []

    def feed() -> Iterator[str]:
        while line := waiting.popleft() if waiting else next(lines, None):
            taken.append(line)
            yield line[1]

    while True:
        taken.clear()
        reader = csv.reader(feed(), delimiter=delimiter, strict=True, skipinitialspace=True)
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = None
        is_doubtful = cells is not None and delimiter == "\t" and _are_whole_rows(taken, len(cells))
        if cells is None or is_doubtful:
            cells = [_unwrapped(cell.strip()) for cell in taken[0][1].split(delimiter)]
            waiting.extendleft(reversed(taken[1:]))
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Row(taken[0][0], cells, is_doubtful)


def usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _are_whole_rows(lines: list[Line], width: int) -> bool:
    """Whether two stray quote marks have joined rows. A true cell's lines lack tabs."""
    return len(lines) > 1 and all(
        text.count("\t") == width - 1 > 0 for _, text in (lines[0], lines[-1])
    )


def _unwrapped(cell: str) -> str:
    inside = cell[1:-1]
    is_wrapped = (
        len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in inside.replace('""', "")
    )
    return inside.replace('""', '"') if is_wrapped else cell
