"""The texts of a regular CSV file, read by columns: three times as fast as a record at a time.

It knows none of the rules for odd rows. At the first batch that may hold one, it stops, and leaves
the rest of the file to the usual reader.
"""

import csv
from collections.abc import Iterator
from itertools import islice, tee
from operator import itemgetter
from typing import NamedTuple

from spacy_linclass.data.origin import Origin
from spacy_linclass.data.record import Record
from spacy_linclass.formats.plan import Plan, Role
from spacy_linclass.formats.rows.grid import dialect_of
from spacy_linclass.formats.rows.grid_rows import GridRows
from spacy_linclass.formats.rows.reading import RowPlan
from spacy_linclass.formats.rows.table import Tool
from spacy_linclass.formats.source import Source


class TextColumns(NamedTuple):
    """Some rows of a table, without their other cells."""

    file: str
    lines: list[int]
    ids: list[str]
    texts: list[str]

    def records(self) -> list[Record]:
        rows = zip(self.lines, self.ids, self.texts, strict=True)
        return [Record(Origin(self.file, line, own_id), text) for line, own_id, text in rows]


def regular_batches(
    source: Source, plan: Plan, most_rows: int, most_characters: int
) -> Iterator[TextColumns]:
    """Afterwards, the source's lines are those that are left."""
    if not (isinstance(plan, RowPlan) and isinstance(grid := plan.rows, GridRows)):
        return
    is_plain = plan.format == "csv" and type(plan.tool) is Tool and not plan.names(Role.FEATURE)
    if source.is_piped or not is_plain or len(plan.names(Role.TEXT)) != 1:
        return
    if grid.header and (grid.header.line, grid.header.n_lines) != (1, 1):
        return
    text, *own = map(grid.names.index, plan.names(Role.TEXT) + plan.names(Role.ID))
    heading, n_skipped = grid.header.cell(text) if grid.header else "", int(bool(grid.header))
    lines, unread = tee(islice(source.lines(), n_skipped, None))
    reader = csv.reader(map(itemgetter(1), lines), dialect_of(grid.delimiter))
    while True:
        rows, starts, size = [], [reader.line_num + n_skipped + 1], 0
        try:
            for row in islice(reader, most_rows):
                rows.append(row)
                starts.append(reader.line_num + n_skipped + 1)
                if (size := size + len(row[text])) >= most_characters:
                    break
        except (csv.Error, IndexError):
            break
        n_lines, written = starts.pop() - starts[0] if rows else 0, [row[text] for row in rows]
        texts = list(map(str.strip, written))
        if set(map(len, rows)) != {len(grid.names)} or "" in texts or heading in texts:
            break
        if grid.delimiter == "\t" and n_lines > len(rows):  # two stray quote marks may join rows
            break
        given = [row[own[0]].strip() for row in rows] if own else [""] * len(rows)
        ids = [x or Origin(source.name, line).id for x, line in zip(given, starts, strict=True)]
        next(islice(unread, n_lines - 1, None))
        source.n_breaks_passed += n_lines - len(rows)
        yield TextColumns(source.name, starts, ids, written if plan.keeps_spaces else texts)
    source.go_on_with(unread)
