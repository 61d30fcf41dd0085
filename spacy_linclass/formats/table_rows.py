"""The rows of a table, from CSV or a workbook, to texts with their labels."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from spacy_linclass.data.categories import Cats
from spacy_linclass.data.faults import QUOTES, SKIPPED, leave_out, warn
from spacy_linclass.data.origin import Origin
from spacy_linclass.data.record import Record
from spacy_linclass.formats.cells import Row
from spacy_linclass.formats.entity_cells import (
    are_span_lists,
    are_tag_lists,
    read_span_lists,
    read_tag_lists,
)
from spacy_linclass.formats.label_cells import (
    Cell,
    cats_of_flags,
    cats_of_names,
    holds_flags,
)
from spacy_linclass.formats.layout import Layout
from spacy_linclass.formats.named_rows import feature_value, joined_text
from spacy_linclass.formats.source import Source
from spacy_linclass.formats.spreadsheet import GUESS, unescaped


def read_rows(
    source: Source, layout: Layout, rows: Iterable[Row], delimiter: str
) -> Iterator[Record]:
    """Texts are streamed. Labels are not, as a cell's meaning may hang on the other rows."""
    source.add_detail(f"with {layout}")
    source.unused, names = layout.unused, layout.names
    if any(name.startswith(GUESS) for name in names):
        rows = map(_unescaped, rows)
    fitting = (
        (_record(Origin(source.name, row.line), row, layout, names), row)
        for row in fitting_rows(source, layout.header, layout.width, rows, delimiter)
    )
    if not source.needs_labels:
        yield from (record for record, _ in fitting)
        return
    table = list(fitting)
    columns = {i: [(record.origin, row.cell(i)) for record, row in table] for i in layout.labels}
    records, first_column = [record for record, _ in table], columns[layout.labels[0]]
    if layout.labels[1:] and any(are_tag_lists(x) or are_span_lists(x) for x in columns.values()):
        raise ValueError(
            f"{source.name}: a column of entities cannot be read beside other label columns. Give "
            "--label-column just one, or save the data as JSONL, which holds both."
        )
    if are_tag_lists(first_column):
        source.check_offsets_have_one_text()
        yield from read_tag_lists(source, records, first_column)
        return
    if are_span_lists(first_column):
        source.check_offsets_have_one_text()
        [text] = layout.text.values()
        whole = [replace(r, text=r.text and row.written[text]) for r, row in table]
        yield from read_span_lists(source, whole, first_column)
        return
    labels = {cell for _, cell in first_column}
    all_cats = [_cats(source, layout, column, cells) for column, cells in columns.items()]
    for record, *cats in zip(records, *all_cats, strict=True):
        if _holds_rows(record.text, delimiter, labels):
            warn(record.origin, QUOTES, "the quoted text seems to hold further rows")
        yield replace(record, cats=_joined(cats))


def cells_by_name(row: Row, names: Sequence[str]) -> dict[str, str]:
    return dict(zip_longest(names, row.written[: len(names)], fillvalue=""))


def _unescaped(row: Row) -> Row:
    plain = Row.of(row.line, list(map(unescaped, row.written)))
    return row._replace(cells=plain.cells, written=plain.written)


def _record(origin: Origin, row: Row, layout: Layout, names: Sequence[str]) -> Record:
    texts = list(map(row.cell, layout.text.values()))
    return Record(
        origin._replace(own_id=row.cell(layout.id)),
        joined_text(texts) if texts[1:] else texts[0],
        cells=cells_by_name(row, names),
        text_columns=tuple(layout.text),
        features={name: feature_value(row.cell(i)) for name, i in layout.features.items()},
    )


def fitting_rows(
    source: Source, header: Row | None, width: int, rows: Iterable[Row], delimiter: str
) -> Iterator[Row]:
    """The rows below the header that are not too wide. The others are warnings."""
    for row in rows:
        origin = Origin(source.name, row.line)
        if row.is_doubtful:
            warn(origin, QUOTES, "a quote mark is read as text, since the line is a whole row")
        if header and row.line <= header.line:
            if row.line < header.line:
                leave_out(origin, SKIPPED, "the row stands above the header")
        elif header and row.cells == header.cells:
            leave_out(origin, SKIPPED, "the row repeats the header")
        elif len(row.cells) > width:
            problem = f"the row has {len(row.cells)} cells and not {width}"
            leave_out(origin, SKIPPED, f"{problem} (a cell with {delimiter!r} needs quotes)")
        else:
            yield row


def _cats(source: Source, layout: Layout, column: int, cells: Sequence[Cell]) -> list[Cats | None]:
    names = layout.header.cells if layout.header else []
    if layout.labels[1:] and holds_flags(Counter(cell for _, cell in cells if cell)):
        return cats_of_flags("".join(names[column : column + 1]) or str(column + 1), cells)
    return cats_of_names(source, cells, is_doccano={"id", "comments"} <= set(map(str.lower, names)))


def _joined(all_cats: Sequence[Cats | None]) -> Cats | None:
    """A label that is named twice is true if either says so."""
    given = [cats for cats in all_cats if cats is not None]
    pairs = sorted((pair for cats in given for pair in cats.items()), key=lambda pair: pair[1])
    return dict(pairs) if given else None


def _holds_rows(text: str, delimiter: str, labels: Container[str]) -> bool:
    """Whether a label stands where one row would end, or the next begin."""
    first, *others = (line.split(delimiter) for line in text.split("\n"))
    edges = (first[-1], others[0][0]) if others and first[1:] + others[0][1:] else ()
    return any(edge.strip() and edge.strip() in labels for edge in edges)
