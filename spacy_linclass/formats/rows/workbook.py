"""Excel workbooks: a sheet is a table."""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import datetime, time
from functools import partial
from typing import IO, Any
from zipfile import ZipFile

from spacy_linclass.formats.columns import positions
from spacy_linclass.formats.files import check_size
from spacy_linclass.formats.options import Request
from spacy_linclass.formats.plan import Format, Plan, by_suffix
from spacy_linclass.formats.rows.grid import NO_DELIMITER, Row, count_columns, usual_width
from spacy_linclass.formats.rows.grid_rows import plan_grid
from spacy_linclass.formats.rows.header import find_header
from spacy_linclass.formats.rows.table import OPTIONS
from spacy_linclass.formats.source import HEAD_LINES, Source
from spacy_linclass.formats.tokens.roles import holds_tokens, plan_tokens

SUFFIXES = (".xlsx", ".xlsm")
MERGED = re.compile(rb"<(?:\w+:)?mergeCell [^>]*ref=.([A-Z]+[0-9]+:[A-Z]+[0-9]+)")
ROW_BYTES, CELL_BYTES = 256, 8
"""About what an empty one takes in memory."""


def detect(source: Source, request: Request) -> Plan:
    """Notes and lists of choices often have sheets beside the data."""
    sheets = source.once(_sheets)
    names = list(sheets)
    if (given := request.options.sheet) is not None:
        found = [names.index(given)] if given in names else positions(names, len(names), given)
        if found:
            return _plan(source, request, names[found[0]])
        if request.is_given("sheet"):
            raise ValueError(f"{source.name} has no sheet {given!r}. It has {names}.")
    if not (filled := [name for name in names if sheets[name]]):
        raise ValueError(f"{source.name} is empty.")
    plans = {}
    for name in filled if filled[1:] else ():
        with suppress(ValueError):
            plans[name] = _plan(source, request, name)
    fitting = [name for name in plans if plans[name].has_gold] or list(plans) or filled
    if fitting[1:]:
        choices = " or ".join(f"--sheet {name!r}" for name in fitting)
        raise ValueError(f"{source.name} has several sheets. Say which: {choices}.")
    return plans.get(fitting[0]) or _plan(source, request, fitting[0])


def _plan(source: Source, request: Request, sheet: str) -> Plan:
    description, rows = f"a workbook (sheet {sheet!r})", _grid(source, sheet)
    if holds_tokens(rows[:HEAD_LINES], request, is_table=True):
        return plan_tokens(source, request, description, partial(_grid, sheet=sheet), is_table=True)
    _, header = find_header(source.name, request, {NO_DELIMITER: rows[:HEAD_LINES]})
    grid = partial(_grid, sheet=sheet, width=len(header.cells) if header else usual_width(rows))
    return plan_grid(source, request, description, grid, grid(source), header, NO_DELIMITER)


def _grid(source: Source, sheet: str, width: int | None = None) -> list[Row]:
    """Unlike a line of CSV, a row with a note beside the table has its cells in their places."""
    rows = (Row.of(row.line, row.written[:width]) for row in source.once(_sheets)[sheet])
    return [row for row in rows if row.cells]


def _sheets(source: Source) -> dict[str, list[Row]]:
    """A formula gives the value that it had when the workbook was saved."""
    try:
        import openpyxl  # noqa: F401
    except ImportError:
        raise ValueError(
            f"{source.name} is a workbook. Run `pip install openpyxl`, or save it as CSV."
        ) from None
    with source.open() as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # of styles and the like
        with _as_damage(source), ZipFile(file) as archive:
            n_bytes = sum(member.file_size for member in archive.infolist())
        check_size(source.name, n_bytes)
        with _as_damage(source):
            reader = _loaded(file)
            paths = {sheet.name: part.target for sheet, part in reader.parser.find_sheets()}
        sheets: dict[str, list[Row]] = {}
        n_bytes = 0
        with closing(reader.wb):
            for sheet in reader.wb.worksheets:
                rows = []
                for row in _rows(source, sheet):
                    # A string is stored once, however many cells hold it.
                    check_size(source.name, n_bytes := n_bytes + _size(row))
                    rows += [row] * bool(row.cells)
                with _as_damage(source):
                    merged = MERGED.findall(reader.archive.read(paths[sheet.title]))
                    sheets[sheet.title] = _filled(rows, [each.decode() for each in merged])
    return sheets


def _loaded(file: IO[bytes]) -> Any:
    from openpyxl.cell.text import Text
    from openpyxl.reader.excel import ExcelReader
    from openpyxl.xml.constants import SHARED_STRINGS
    from openpyxl.xml.functions import iterparse

    def read_strings() -> None:
        """openpyxl's own drops the `_x005F` that protects a literal `_x0020_`."""
        if (part := reader.package.find(SHARED_STRINGS)) is not None:
            with reader.archive.open(part.PartName[1:]) as strings:
                for node in (node for _, node in iterparse(strings) if node.tag.endswith("}si")):
                    reader.shared_strings.append(Text.from_tree(node).content)
                    node.clear()

    reader = ExcelReader(file, read_only=True, data_only=True)
    reader.read_strings = read_strings
    reader.read()
    return reader


def _rows(source: Source, sheet: Any) -> Iterator[Row]:
    with _as_damage(source):
        sheet.reset_dimensions()  # some programs state them wrongly
        for line, values in enumerate(sheet.iter_rows(values_only=True), start=1):
            yield Row.of(line, [_as_text(value) for value in values])


def _filled(rows: list[Row], merged: Sequence[str]) -> list[Row]:
    """A merged cell fills its range. But a title stays one cell, and a column or a row that holds
    nothing of its own, as where a cell is merged to make it larger, stays empty."""
    from openpyxl.utils import range_boundaries

    grid, used = {row.line: list(row.written) for row in rows}, set(count_columns(rows))
    for left, top, right, bottom in map(range_boundaries, merged):
        if not (value := "".join(grid.get(top, [])[left - 1 : left])):
            continue
        is_title = sum(map(bool, grid[top])) == 1 and top == bottom
        for line in () if is_title else range(top, min(bottom, rows[-1].line) + 1):
            for column in (x for x in used if line in grid and left - 1 <= x < right):
                grid[line] += [""] * (column + 1 - len(grid[line]))
                grid[line][column] = value
    return [Row.of(line, cells) for line, cells in grid.items()]


def _size(row: Row) -> int:
    return ROW_BYTES + sum(CELL_BYTES + len(cell) for cell in row.written)


def _as_text(value: object) -> str:
    """As the cell is shown: 1 and not 1.0."""
    from openpyxl.utils.escape import unescape

    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case float() if value.is_integer():
            return str(int(value))
        case datetime() if value.time() == time():
            return value.date().isoformat()
    text: str = unescape(str(value)).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def _as_damage(source: Source) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise ValueError(
            f"{source.name} is not a workbook, or is damaged or locked with a password. Save it "
            "again as .xlsx or CSV."
        ) from error


FORMATS = [
    Format(
        ("xlsx",),
        "a workbook",
        by_suffix(*SUFFIXES),
        detect,
        SUFFIXES,
        (*OPTIONS, "header", "sheet"),
        is_text=False,
    )
]
