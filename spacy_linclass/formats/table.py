"""CSV and TSV: a text and a label in each row."""

import re
from collections.abc import Container, Iterator
from dataclasses import replace

from spacy_linclass.formats.cells import split_rows
from spacy_linclass.formats.columns import LABEL_NAMES, TEXT_NAMES, Layout, find_layout, matches
from spacy_linclass.formats.data_warnings import DOUBTS, QUOTES, SKIPPED, Place, leave_out, warn
from spacy_linclass.formats.format import COLUMNS, Certainty, Format
from spacy_linclass.formats.records import Record, as_cats, clean_label
from spacy_linclass.formats.source import Source

LABEL_SEPARATORS = ",;|"

ITEM = re.compile(r"""(['"])((?:(?!\1).)*)\1""")
WRITTEN_LIST = re.compile(rf"\[\s*(?:{ITEM.pattern}[,\s]*)*\]")
"""As pandas writes a list into a cell."""


def looks_like_table(source: Source) -> bool:
    lines = [line.strip() for line in source.head() if line.strip()]
    if 2 * sum("\t" in line for line in lines) > len(lines):
        return True
    names = lines[0].replace(";", ",").replace('"', "").split(",") if lines else []
    return bool(matches(names, None, TEXT_NAMES) and matches(names, None, LABEL_NAMES))


def read_table(source: Source) -> Iterator[Record]:
    layout = find_layout(source)
    source.details = f"with {layout}"
    rows = _texts_and_labels(source, layout)
    if not source.needs_labels:
        yield from (record for record, _ in rows)
        return
    all_rows, separator = list(rows), source.options.label_separator
    first_places = {cell: record.place for record, cell in reversed(all_rows)}
    # Only a user who says that cells hold lists makes an empty cell an empty list.
    no_labels: dict[str, float] | None = {} if separator else None
    if separator is None:
        separator = source.label_separator = _label_separator(first_places)
    for record, cell in all_rows:
        if _holds_rows(record.text, layout.delimiter, first_places):
            warn(record.place, QUOTES, "the quoted text seems to hold further rows")
        if WRITTEN_LIST.fullmatch(cell):
            yield replace(record, cats=as_cats([label for _, label in ITEM.findall(cell)]))
        else:
            labels = cell.split(separator) if separator else [cell]
            yield replace(record, cats=as_cats(labels) or no_labels)


def _holds_rows(text: str, delimiter: str, labels: Container[str]) -> bool:
    """Whether a label stands where one row would end, or the next begin."""
    first, *others = (line.split(delimiter) for line in text.split("\n"))
    edges = (first[-1], others[0][0]) if others and first[1:] + others[0][1:] else ()
    return any(edge.strip() and edge.strip() in labels for edge in edges)


def _texts_and_labels(source: Source, layout: Layout) -> Iterator[tuple[Record, str]]:
    header = layout.header
    for line, cells, is_doubtful in split_rows(source.lines(), layout.delimiter):
        place = Place(source.name, line)
        if is_doubtful:
            warn(place, QUOTES, "a quote mark is read as text, since the line is a whole row")
        if header and line <= header.line:
            if line < header.line:
                leave_out(place, SKIPPED, "the row stands above the header")
        elif header and cells == header.cells:
            leave_out(place, SKIPPED, "the row repeats the header")
        elif len(cells) > layout.width:
            problem = f"the row has {len(cells)} cells and not {layout.width}"
            leave_out(place, SKIPPED, f"{problem} (a cell with {layout.delimiter!r} needs quotes)")
        else:
            cell: dict[int | None, str] = dict(enumerate(cells))
            text, label, own_id = (cell.get(i, "") for i in (layout.text, layout.label, layout.id))
            yield Record(place, text, own_id=own_id), label


def _label_separator(cells: dict[str, Place]) -> str:
    """A sign parts labels if what it parts mostly stands alone in other cells."""
    alone = set(map(clean_label, cells))
    for sign in LABEL_SEPARATORS:
        lists = {cell: set(as_cats(cell.split(sign))) for cell in cells if sign in cell}
        if overlapping := [cell for cell, labels in lists.items() if labels & alone]:
            cell = min(overlapping, key=cells.__getitem__)
            if 2 * sum(labels <= alone for labels in lists.values()) > len(lists):
                advice = "--label-separator '' keeps it whole"
                warn(cells[cell], DOUBTS, f"{cell!r} is read as several labels; {advice}")
                return sign
            advice = f"--label-separator '{sign}' splits it"
            warn(cells[cell], DOUBTS, f"{cell!r} is read as one label; {advice}")
    return ""


def read_tsv(source: Source) -> Iterator[Record]:
    if source.options.format and source.options.delimiter is None:
        source.options = replace(source.options, delimiter="\t")
    return read_table(source)


def csv_certainty(source: Source) -> Certainty:
    if source.suffix == ".csv":
        return Certainty.SURE
    if source.suffix == ".tsv":
        return Certainty.NO
    if looks_like_table(source):
        return Certainty.LIKELY
    return Certainty.POSSIBLE if source.has_column_flags else Certainty.NO


def tsv_certainty(source: Source) -> Certainty:
    return Certainty.LIKELY if source.suffix == ".tsv" else Certainty.NO


FORMATS = [
    Format(
        "csv",
        "a table",
        read_table,
        csv_certainty,
        (".csv",),
        (*COLUMNS, "header", "delimiter", "label_separator"),
    ),
    Format(
        "tsv",
        "a table",
        read_tsv,
        tsv_certainty,
        (".tsv",),
        (*COLUMNS, "header", "delimiter", "label_separator"),
    ),
]
