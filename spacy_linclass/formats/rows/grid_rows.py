"""A grid of cells, from CSV or a sheet, as named rows under its header."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from spacy_linclass.data.faults import QUOTES, DataWarning, left_out
from spacy_linclass.data.origin import Origin
from spacy_linclass.formats.columns import column_number, distinct_names
from spacy_linclass.formats.options import Request
from spacy_linclass.formats.plan import GOLD, Role
from spacy_linclass.formats.rows.cells import is_number
from spacy_linclass.formats.rows.detection import plan_rows
from spacy_linclass.formats.rows.grid import Row, run_ons, usual_width
from spacy_linclass.formats.rows.header import first_full_row, first_row_doubts
from spacy_linclass.formats.rows.reading import RowPlan
from spacy_linclass.formats.rows.table import NamedRow, Rows, Table, sound
from spacy_linclass.formats.source import Source

TOTAL = re.compile(r"(?i)((grand |sub)?totals?|sum|summe|gesamt|totale|totaal|合计|合計|итого):?")


@dataclass(frozen=True)
class GridRows:
    """Names the cells of each row that fits. The others are faults."""

    grid: Callable[[Source], Iterable[Row]]
    delimiter: str
    header: Row | None
    names: Sequence[str]
    total_line: int | None

    def __call__(self, source: Source) -> Rows:
        return self.named(source.name, self.grid(source), source.n_breaks_passed)

    def named(self, file: str, rows: Iterable[Row], n_breaks: int = 0) -> Rows:
        """`n_breaks` counts the line breaks inside the cells so far."""
        names, width = self.names, len(self.names)
        header_line, headings = (self.header.line, self.header.cells) if self.header else (0, None)
        for line, cells, is_doubtful, written, n_lines in rows:
            origin = Origin(file, line, None, line - n_breaks if n_breaks else None)
            n_breaks += n_lines - 1
            if is_doubtful:
                problem = "a quote mark is read as text, since the line is a whole row"
                yield DataWarning(origin, QUOTES, problem)
            if line <= header_line:
                if line < header_line:
                    yield left_out(origin, "the row stands above the header")
            elif cells == headings:
                yield left_out(origin, "the row repeats the header")
            elif line == self.total_line:
                yield left_out(origin, "the row is a total")
            elif len(cells) > width:
                advice = f"a cell with {self.delimiter!r} needs quotes"
                yield left_out(origin, f"the row has {len(cells)} cells and not {width} ({advice})")
            else:
                yield NamedRow(origin, dict(zip_longest(names, written[:width], fillvalue="")))


def plan_grid(
    source: Source,
    request: Request,
    description: str,
    grid: Callable[[Source], Iterable[Row]],
    sample: Sequence[Row],
    header: Row | None,
    delimiter: str,
) -> RowPlan:
    """The sample is all of the grid's rows if labels are wanted."""
    headings = header.cells if header else []
    body = [x for x in sample if not header or (x.line > header.line and x.cells != headings)]
    width = max(len(headings), usual_width([header, *body] if header else body))
    split = _run_ons(source, body, delimiter) if len(headings) < width else {}
    if header and len(headings) < width:
        _check_narrow_header(source.name, request, header, body, any(split.values()))
    names = distinct_names(headings, width)
    total_line = body[-1].line if request.needs_labels and _ends_in_total(body) else None
    rows = GridRows(grid, delimiter, header, names, total_line)
    table = Table(
        source.name,
        list(sound(rows.named(source.name, sample))),
        dict(zip_longest(names, headings, fillvalue="")),
        has_header=header is not None,
        line=(header or first_full_row(sample)).line,
    )
    plan = plan_rows(table, request, description, rows)
    texts, labels = (
        [names.index(name) for name in plan.names(*roles) if name in names]
        for roles in ([Role.TEXT], GOLD)
    )
    doubts = []
    for text in texts:
        _check_run_ons(source.name, body, split, text)
    if texts and labels:
        if not header and request.options.header is not False:
            doubts += first_row_doubts(source.name, sample, texts[0], labels[0])
        known = {row.cell(labels[0]) for row in body}
        doubts += _swallowed_rows(source.name, body, texts[0], delimiter, known)
    return replace(plan, doubts=(*plan.doubts, *doubts))


def _ends_in_total(body: Sequence[Row]) -> bool:
    """Whether the last row is a word such as Total, with nothing but numbers beside it."""
    first, *others = filter(None, body[-1].cells) if body[1:] else [""]
    is_new = all(first not in row.cells for row in body[:-1])
    return bool(TOTAL.fullmatch(first)) and is_new and all(map(is_number, others))


def _run_ons(source: Source, body: Sequence[Row], delimiter: str) -> dict[int, Sequence[int]]:
    lines = source.head(body[-1].line) if body and delimiter in ",;" else []
    return {row.line: run_ons(lines[row.line - 1], delimiter) for row in body if lines}


def _check_narrow_header(
    file: str, request: Request, header: Row, body: Sequence[Row], has_run_ons: bool
) -> None:
    """Refuse rows that are wider than their header, which unquoted commas are the usual cause of.

    Columns that were given by number pass if the rows are numbered, or regular with few labels.
    """
    width = usual_width(body)
    is_regular = all(len(row.cells) == width for row in body) and not has_run_ons
    if (label := column_number(request.options.label_column)) is not None:
        is_regular &= 2 * len({row.cell(label) for row in body}) <= len(body)
    is_numbered = all(row.cells[0].isdigit() for row in body)
    has_numbers = any(column_number(given) is not None for given in request.text_columns)
    if not (has_numbers and (is_regular or is_numbered)):
        numbers = " Or, as the rows are numbered, give --text-column and --label-column numbers."
        raise ValueError(
            f"{file}: most rows have {width} cells, but the header has {len(header.cells)}. Put "
            f"quotes round texts that hold the delimiter, or name every column."
            f"{numbers * is_numbered}"
        )


def _check_run_ons(
    file: str, body: Sequence[Row], run_ons: dict[int, Sequence[int]], text: int
) -> None:
    """Without a name for each column, the usual width may itself come from commas in texts."""
    width = usual_width(body)
    usual = [row for row in body if len(row.cells) == width]
    split = [row for row in usual if text in run_ons.get(row.line, ())]
    if 2 * len(split) > len(usual):
        first, rest = split[0].cell(text), split[0].cell(text + 1)
        raise ValueError(
            f"{file}, line {split[0].line}: the text {first[-30:]!r} seems to go on in the next "
            f"cell, {rest[:30]!r}. Put quotes round texts that hold the delimiter, or part the "
            "columns with tabs."
        )


def _swallowed_rows(
    file: str, body: Sequence[Row], text: int, delimiter: str, labels: Container[str]
) -> Iterator[DataWarning]:
    """In a text of several lines, a label may stand where one row would end, or the next begin."""
    for row in (row for row in body if row.n_lines > 1):
        first, *others = (line.split(delimiter) for line in row.cell(text).split("\n"))
        edges = (first[-1], others[0][0]) if others and first[1:] + others[0][1:] else ()
        if any(edge.strip() and edge.strip() in labels for edge in edges):
            problem = "the quoted text seems to hold further rows"
            yield DataWarning(Origin(file, row.line), QUOTES, problem)
