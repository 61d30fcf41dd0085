"""CSV and TSV: a text and a label in each row."""

from collections.abc import Iterator
from dataclasses import replace

from spacy_linclass.formats.cells import split_rows
from spacy_linclass.formats.columns import LABEL_NAMES, TEXT_NAMES, find_layout, matches
from spacy_linclass.formats.problems import DOUBTS, SKIPPED, Place, leave_out, warn
from spacy_linclass.formats.records import Record, as_cats, clean_label
from spacy_linclass.formats.source import Source

LABEL_SEPARATORS = ",;|"


def looks_like_table(source: Source) -> bool:
    lines = [line.strip() for line in source.head() if line.strip()]
    if 2 * sum("\t" in line for line in lines) > len(lines):
        return True
    names = lines[0].replace(";", ",").replace('"', "").split(",") if lines else []
    return bool(matches(names, None, TEXT_NAMES) and matches(names, None, LABEL_NAMES))


def read_table(source: Source) -> Iterator[Record]:
    rows = _texts_and_labels(source)
    if not source.needs_labels:
        yield from (record for record, _ in rows)
        return
    all_rows, separator = list(rows), source.options.label_separator
    # Only a user who says that cells hold lists makes an empty cell an empty list.
    no_labels: dict[str, float] | None = {} if separator else None
    if separator is None:
        separator = _label_separator({cell: record.place for record, cell in reversed(all_rows)})
    for record, cell in all_rows:
        labels = cell.split(separator) if separator else [cell]
        yield replace(record, cats=as_cats(labels) or no_labels)


def _texts_and_labels(source: Source) -> Iterator[tuple[Record, str]]:
    layout = find_layout(source)
    header = layout.header
    for line, cells in split_rows(source.lines(), layout.delimiter):
        place = Place(source.name, line)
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
