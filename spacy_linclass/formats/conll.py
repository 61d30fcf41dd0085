"""CoNLL columns: a token on each line, with its tag."""

import re
from collections.abc import Iterator

from spacy_linclass.formats.cells import Line, Row, split_head, split_rows, usual_width
from spacy_linclass.formats.format import COLUMNS, Certainty, Format
from spacy_linclass.formats.records import Record
from spacy_linclass.formats.source import Source
from spacy_linclass.formats.token_layout import holds_tokens, without_comments
from spacy_linclass.formats.token_rows import TokenReader

SUFFIXES = (".conll", ".conllu", ".conllup", ".iob", ".iob2")
WORD = re.compile(r"[^ ]+")


def read_conll(source: Source) -> Iterator[Record]:
    delimiter = _delimiter(source)
    return TokenReader(source, _rows(source.lines(), delimiter), bool(delimiter)).records()


def certainty(source: Source) -> Certainty:
    if source.suffix in SUFFIXES:
        return Certainty.SURE
    delimiter = _delimiter(source)
    rows = _rows(enumerate(source.head(), start=1), delimiter)
    return Certainty.SURE if holds_tokens(source, rows, bool(delimiter)) else Certainty.NO


def _delimiter(source: Source) -> str | None:
    """That of CSV, or None where tabs or spaces part the columns, and quote marks are tokens."""
    spaced = without_comments(_rows(enumerate(source.head(), start=1), None), is_table=False)
    if source.suffix != ".csv" and source.options.delimiter is None and usual_width(spaced) > 1:
        return None
    delimiter, rows = next(iter(split_head(source).items()))
    is_csv = usual_width(rows) > 1 and delimiter != "\t"
    return delimiter if is_csv or source.suffix == ".csv" else None


def _rows(lines: Iterator[Line], delimiter: str | None) -> list[Row]:
    if delimiter:
        return list(split_rows(lines, delimiter))
    stripped = ((number, line.rstrip(" \t\n")) for number, line in lines)
    return [Row(n, _cells(line), written=[line]) for n, line in stripped if not _is_break(line)]


def _is_break(line: str) -> bool:
    return not line.strip() or line.lstrip().startswith("-DOCSTART-")


def _cells(line: str) -> list[str]:
    # Not str.split, since a token may hold a no-break space.
    return [cell.strip(" ") for cell in line.split("\t")] if "\t" in line else WORD.findall(line)


OPTIONS = (*COLUMNS, "header", "delimiter")
FORMATS = [Format("conll", "CoNLL columns", read_conll, certainty, SUFFIXES, OPTIONS)]
