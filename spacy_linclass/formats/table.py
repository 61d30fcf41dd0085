"""CSV and TSV: a text and its labels in each row."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

from spacy_linclass.data.record import Record
from spacy_linclass.formats.cells import Row, split_head, split_rows
from spacy_linclass.formats.columns import LABEL_NAMES, ROWS_ABOVE_HEADER, TEXT_NAMES, matches
from spacy_linclass.formats.format import ROW_COLUMNS, Certainty, Format
from spacy_linclass.formats.header import find_header
from spacy_linclass.formats.json_columns import needed_columns, with_columns
from spacy_linclass.formats.label_studio_table import is_export, read_export
from spacy_linclass.formats.layout import find_layout
from spacy_linclass.formats.named_rows import check_columns
from spacy_linclass.formats.source import Source
from spacy_linclass.formats.table_rows import cells_by_name, read_rows


def read_table(source: Source) -> Iterator[Record]:
    heads = split_head(source)
    for delimiter, head in heads.items():
        if names := next(filter(is_export, head[:ROWS_ABOVE_HEADER]), None):
            return _read_label_studio(source, names, delimiter)
    delimiter, header = find_header(source, heads)
    rows: Iterable[Row] = split_rows(source.lines(), delimiter)
    if source.needs_labels:
        rows = sample = list(rows)
    else:
        sample = heads.get(delimiter) or list(split_rows(enumerate(source.head(), 1), delimiter))
    return read_rows(source, find_layout(source, header, sample), rows, delimiter)


def _read_label_studio(source: Source, header: Row, delimiter: str) -> Iterator[Record]:
    """Its reader finds the answers beside one text. The other columns are added here."""
    rows = list(split_rows(source.lines(), delimiter))
    by_line = {row.line: cells_by_name(row, header.cells) for row in rows}
    names = dict.fromkeys(header.cells, "")
    check_columns(names, needed_columns(source), source.name)
    known = (name for name in source.known_text if name in names)
    first_text = next(chain(source.text_columns, known), None)
    single = replace(source, options=replace(source.options, text_column=first_text))
    records = read_export(single, header, rows, delimiter)
    for record in records:
        yield with_columns(record, by_line[record.origin.line or 0], source)
    source.details = single.details


def read_tsv(source: Source) -> Iterator[Record]:
    if source.options.format and source.options.delimiter is None:
        source.options = replace(source.options, delimiter="\t")
    return read_table(source)


def looks_like_table(source: Source) -> bool:
    lines = [line.strip() for line in source.head() if line.strip()]
    if 2 * sum("\t" in line for line in lines) > len(lines):
        return True
    names = lines[0].replace(";", ",").replace('"', "").split(",") if lines else []
    return bool(matches(names, None, TEXT_NAMES) and matches(names, None, LABEL_NAMES))


def csv_certainty(source: Source) -> Certainty:
    """Never sure, since rows of tokens and tags have the same endings and delimiters."""
    if source.suffix == ".tsv":
        return Certainty.NO
    if source.suffix == ".csv" or looks_like_table(source):
        return Certainty.LIKELY
    return Certainty.POSSIBLE if source.has_column_flags else Certainty.NO


def tsv_certainty(source: Source) -> Certainty:
    return Certainty.LIKELY if source.suffix == ".tsv" else Certainty.NO


OPTIONS = (*ROW_COLUMNS, "header", "delimiter", "label_separator", "offsets")
FORMATS = [
    Format("csv", "a table", read_table, csv_certainty, (".csv",), OPTIONS),
    Format("tsv", "a table", read_tsv, tsv_certainty, (".tsv",), OPTIONS),
]
