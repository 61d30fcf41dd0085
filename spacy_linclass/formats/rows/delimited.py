"""CSV and TSV."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from spacy_linclass.formats.columns import LABEL_NAMES, TEXT_NAMES, as_list, matches, plain_name
from spacy_linclass.formats.options import COLUMN_OPTIONS, Request
from spacy_linclass.formats.plan import Certainty, Format, Plan
from spacy_linclass.formats.rows.grid import NO_DELIMITER, Row, split_head, split_rows
from spacy_linclass.formats.rows.grid_rows import plan_grid
from spacy_linclass.formats.rows.header import find_header, names_text
from spacy_linclass.formats.rows.table import OPTIONS
from spacy_linclass.formats.source import HEAD_LINES, Source

SUFFIXES = (".csv", ".tsv")


def certainty(source: Source, request: Request) -> Certainty:
    """Never sure, since rows of tokens and tags have the same endings and delimiters."""
    lines = [line.strip() for line in source.head(lines_to_see(source, request)) if line.strip()]
    names = lines[0].replace(";", ",").replace('"', "").split(",") if lines else []
    is_named = matches(names, None, TEXT_NAMES) and matches(names, None, LABEL_NAMES)
    if source.suffix in SUFFIXES or is_named or 2 * sum("\t" in x for x in lines) > len(lines):
        return Certainty.LIKELY
    has_flags = any(as_list(getattr(request.options, name)) for name in COLUMN_OPTIONS)
    is_possible = has_flags or names_trained_columns(source, request)
    return Certainty.POSSIBLE if is_possible else Certainty.NO


def detect(source: Source, request: Request) -> Plan:
    options, n_lines = request.options, lines_to_see(source, request)
    is_tsv = options.delimiter is None and (options.format or "").lower() == "tsv"
    head = list(islice(source.peek(), n_lines))
    heads = split_head(head, "\t" if is_tsv else options.delimiter)
    delimiter, header = find_header(source.name, request, heads)
    if header and n_lines == len(header.cells) == 1:
        delimiter = NO_DELIMITER
    sample = list(split_rows(source.peek() if request.needs_labels else iter(head), delimiter))
    grid = partial(_rows, delimiter=delimiter)
    return plan_grid(source, request, "a table", grid, sample, header, delimiter)


def lines_to_see(source: Source, request: Request) -> int:
    """A pipe may wait for the answer to its first row, so a header that names the text will do."""
    if source.is_piped and not request.needs_labels and request.options.header is not False:
        heads = split_head(list(islice(source.peek(), 1)), request.options.delimiter)
        if any(names_text(row, request) for rows in heads.values() for row in rows):
            return 1
    return HEAD_LINES


def names_trained_columns(source: Source, request: Request) -> bool:
    wanted = {plain_name(name) for names in request.training.columns for name in names}
    first = re.split(r'[\t;,|"]', "".join(source.head(1)))
    return len(wanted) > 1 and wanted <= set(map(plain_name, first))


def _rows(source: Source, delimiter: str) -> Iterator[Row]:
    return split_rows(source.lines(), delimiter)


FORMATS = [
    Format(
        ("csv", "tsv"), "a table", certainty, detect, SUFFIXES, (*OPTIONS, "header", "delimiter")
    )
]
