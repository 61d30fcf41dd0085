"""CoNLL columns: a token on each line, with its tag."""

import re
from collections.abc import Iterable, Iterator

from spacy_linclass.data.record import Record
from spacy_linclass.formats.cells import Line, Row, split_head, split_rows, unwrapped, usual_width
from spacy_linclass.formats.format import COLUMNS, Certainty, Format
from spacy_linclass.formats.source import Source
from spacy_linclass.formats.token_layout import holds_tokens, without_comments
from spacy_linclass.formats.token_rows import TokenReader

SUFFIXES = (".conll", ".conllu", ".conllup", ".iob", ".iob2")
DOCUMENT_START = "-DOCSTART-"
LONGEST_LINE = 10_000
"""Characters. Longer lines are prose or JSON, and slow to take apart into columns."""
WORD = re.compile(r"[^ ]+")


def read_conll(source: Source) -> Iterator[Record]:
    return TokenReader(source, *_table(source, source.lines())).records()


def certainty(source: Source) -> Certainty:
    if source.suffix in SUFFIXES:
        return Certainty.SURE
    if all(len(line) > LONGEST_LINE for line in source.head() if line.strip()):
        return Certainty.NO
    rows, is_table = _table(source, enumerate(source.head(), start=1))
    return Certainty.SURE if holds_tokens(source, rows, is_table) else Certainty.NO


def _table(source: Source, numbered: Iterable[Line]) -> tuple[list[Row], bool]:
    """The rows, and whether they are quoted as in CSV."""
    lines = list(numbered)
    if delimiter := _delimiter(source):
        return _csv_rows(lines, delimiter), True
    rows = _plain_rows(lines)
    return (_csv_rows(lines, "\t"), True) if _is_quoted(rows, lines) else (rows, False)


def _delimiter(source: Source) -> str | None:
    """The delimiter of CSV, or None where tabs or spaces part the columns."""
    spaced = without_comments(_plain_rows(enumerate(source.head(), start=1)), is_table=False)
    if source.suffix != ".csv" and source.options.delimiter is None and usual_width(spaced) > 1:
        return None
    delimiter, rows = next(iter(split_head(source).items()))
    is_csv = usual_width(rows) > 1 and delimiter != "\t"
    return delimiter if is_csv or source.suffix == ".csv" else None


def _is_quoted(rows: list[Row], lines: list[Line]) -> bool:
    """Whether a writer of CSV has parted the columns with tabs. If not, quote marks are tokens."""
    body = without_comments(rows, is_table=False)
    if 2 * sum("\t" in row.written[0] for row in body) <= len(body):
        return False
    if 2 * sum(any(unwrapped(cell) != cell for cell in row.cells) for row in body) > len(body):
        return True
    # A quoted line break cuts its row short.
    uneven = _uneven(body)
    if not any(row.cells[-1].startswith('"') for row in uneven):
        return False
    return len(_uneven(without_comments(_csv_rows(lines, "\t"), is_table=True))) < len(uneven)


def _uneven(rows: list[Row]) -> list[Row]:
    width = usual_width(rows)
    return [row for row in rows if len(row.cells) != width]


def _csv_rows(lines: list[Line], delimiter: str) -> list[Row]:
    rows = split_rows(iter(lines), delimiter, holds_prose=False)
    return [row for row in rows if row.cells[0] != DOCUMENT_START]


def _plain_rows(lines: Iterable[Line]) -> list[Row]:
    stripped = ((number, line.rstrip(" \t\n")) for number, line in lines)
    return [Row(n, _cells(line), written=[line]) for n, line in stripped if not _is_break(line)]


def _is_break(line: str) -> bool:
    return not line.strip() or line.lstrip().startswith(DOCUMENT_START)


def _cells(line: str) -> list[str]:
    # Not str.split, since a token may hold a no-break space.
    return [cell.strip(" ") for cell in line.split("\t")] if "\t" in line else WORD.findall(line)


OPTIONS = (*COLUMNS, "header", "delimiter")
FORMATS = [Format("conll", "CoNLL columns", read_conll, certainty, SUFFIXES, OPTIONS)]
