"""CoNLL columns: a token on each line, with its tag."""

import re
from collections.abc import Iterable
from functools import partial
from itertools import islice

from spacy_linclass.formats.options import Request
from spacy_linclass.formats.plan import Certainty, Format, Plan
from spacy_linclass.formats.rows.grid import Row, split_head, split_rows, unwrapped, usual_width
from spacy_linclass.formats.source import HEAD_LINES, Line, Source
from spacy_linclass.formats.tokens.roles import holds_tokens, plan_tokens, without_comments

SUFFIXES = (".conll", ".conllu", ".conllup", ".iob", ".iob2")
DOCUMENT_START = "-DOCSTART-"
LONGEST_LINE = 10_000
"""Characters. Longer lines are prose or JSON, and slow to take apart into columns."""
WORD = re.compile(r"[^ ]+")


def certainty(source: Source, request: Request) -> Certainty:
    if source.suffix in SUFFIXES:
        return Certainty.SURE
    if all(len(line) > LONGEST_LINE for line in source.head() if line.strip()):
        return Certainty.NO
    head = list(islice(source.peek(), HEAD_LINES))
    delimiter = _delimiter(source, request, head)
    is_sure = holds_tokens(_rows(head, delimiter), request, is_table=bool(delimiter))
    return Certainty.SURE if is_sure else Certainty.NO


def detect(source: Source, request: Request) -> Plan:
    delimiter = _delimiter(source, request, list(source.peek()))
    grid = partial(_all_rows, delimiter=delimiter)
    return plan_tokens(source, request, "CoNLL columns", grid, is_table=bool(delimiter))


def _all_rows(source: Source, delimiter: str | None) -> list[Row]:
    return _rows(source.peek(), delimiter)


def _rows(lines: Iterable[Line], delimiter: str | None) -> list[Row]:
    return _csv_rows(lines, delimiter) if delimiter else _plain_rows(lines)


def _delimiter(source: Source, request: Request, lines: list[Line]) -> str | None:
    """The delimiter of CSV, or None where tabs or spaces part the columns without quotes."""
    head, given = lines[:HEAD_LINES], request.options.delimiter
    spaced = without_comments(_plain_rows(head), is_table=False)
    if source.suffix == ".csv" or given is not None or usual_width(spaced) < 2:
        delimiter, rows = next(iter(split_head(head, given).items()))
        if source.suffix == ".csv" or (usual_width(rows) > 1 and delimiter != "\t"):
            return delimiter
    return "\t" if _is_quoted(_plain_rows(lines), lines) else None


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


def _csv_rows(lines: Iterable[Line], delimiter: str) -> list[Row]:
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


OPTIONS = ("text_column", "label_column", "header", "delimiter")
FORMATS = [Format(("conll",), "CoNLL columns", certainty, detect, SUFFIXES, OPTIONS)]
