"""Excel workbooks: a sheet is a table."""

import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime, time
from typing import Any
from zipfile import ZipFile

from spacy_linclass.data.record import Record
from spacy_linclass.formats.cells import Row, usual_width
from spacy_linclass.formats.columns import positions
from spacy_linclass.formats.files import check_size
from spacy_linclass.formats.format import ROW_COLUMNS, Certainty, Format
from spacy_linclass.formats.header import NO_DELIMITER, find_header
from spacy_linclass.formats.layout import Layout, find_layout
from spacy_linclass.formats.source import HEAD_LINES, Source
from spacy_linclass.formats.table_rows import read_rows
from spacy_linclass.formats.token_layout import holds_tokens
from spacy_linclass.formats.token_rows import TokenReader

SUFFIXES = (".xlsx", ".xlsm")
ROW_BYTES, CELL_BYTES = 256, 8
"""About what an empty one takes in memory."""


def read_workbook(source: Source) -> Iterator[Record]:
    sheets = _sheets(source)
    name = _chosen_sheet(source, sheets)
    source.details, rows = f"(sheet {name!r})", sheets[name]
    if holds_tokens(source, rows[:HEAD_LINES], is_table=True):
        return TokenReader(source, rows, is_table=True).records()
    layout = _layout(source, rows)
    # Unlike a line of CSV, a row with a note beside the table has its cells in their places.
    rows = [row._replace(cells=Row.of(row.line, row.cells[: layout.width]).cells) for row in rows]
    return read_rows(source, layout, (row for row in rows if row.cells), NO_DELIMITER)


def _layout(source: Source, rows: list[Row]) -> Layout:
    _, header = find_header(source, {NO_DELIMITER: rows[:HEAD_LINES]})
    width = len(header.cells) if header else usual_width(rows)
    return find_layout(source, header, [row._replace(cells=row.cells[:width]) for row in rows])


def _chosen_sheet(source: Source, sheets: dict[str, list[Row]]) -> str:
    """Notes and lists of choices often have sheets beside the data."""
    names = list(sheets)
    if (given := source.options.sheet) is not None:
        found = [names.index(given)] if given in names else positions(names, len(names), given)
        if not found:
            raise ValueError(f"{source.name} has no sheet {given!r}. It has {names}.")
        return names[found[0]]
    filled = [name for name in names if sheets[name]]
    if not filled:
        raise ValueError(f"{source.name} is empty.")
    readable = [name for name in filled if _is_readable(source, sheets[name])] or filled
    if readable[1:]:
        choices = " or ".join(f"--sheet {name!r}" for name in readable)
        raise ValueError(f"{source.name} has several sheets. Say which: {choices}.")
    return readable[0]


def _is_readable(source: Source, rows: list[Row]) -> bool:
    with suppress(ValueError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return holds_tokens(source, rows[:HEAD_LINES], is_table=True) or bool(_layout(source, rows))
    return False


def _sheets(source: Source) -> dict[str, list[Row]]:
    """A formula gives the value that it had when the workbook was saved."""
    try:
        import openpyxl
    except ImportError:
        raise ValueError(
            f"{source.name} is a workbook. Run `pip install openpyxl`, or save it as CSV."
        ) from None
    with source.path.open("rb") as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # of styles and the like
        with _as_damage(source), ZipFile(file) as archive:
            n_bytes = sum(member.file_size for member in archive.infolist())
        check_size(source.name, n_bytes)
        with _as_damage(source):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        sheets: dict[str, list[Row]] = {}
        n_bytes = 0
        with closing(book):
            for sheet in book.worksheets:
                rows = sheets[sheet.title] = []
                for row in _rows(source, sheet):
                    # A string is stored once, however many cells hold it.
                    check_size(source.name, n_bytes := n_bytes + _size(row))
                    rows += [row] * bool(row.cells)
    return sheets


def _rows(source: Source, sheet: Any) -> Iterator[Row]:
    with _as_damage(source):
        sheet.reset_dimensions()  # some programs state them wrongly
        for line, values in enumerate(sheet.iter_rows(values_only=True), start=1):
            yield Row.of(line, [_as_text(value) for value in values])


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


OPTIONS = (*ROW_COLUMNS, "header", "label_separator", "offsets", "sheet")
FORMATS = [
    Format(
        "xlsx",
        "a workbook",
        read_workbook,
        lambda _: Certainty.NO,
        SUFFIXES,
        OPTIONS,
        is_text=False,
    )
]
