"""Our own output: predictions, and the texts to label that `review` writes."""

from dataclasses import dataclass

from spacy_linclass.data.faults import DOUBTS, DataWarning
from spacy_linclass.formats.options import Request
from spacy_linclass.formats.rows.table import NamedRow, Rows, Table, Tool
from spacy_linclass.formats.spreadsheet import CORRECTION, GUESS, SHEET_COLUMNS, unescaped


@dataclass(frozen=True, kw_only=True)
class Linclass(Tool):
    """Probabilities and guesses are no gold, so a `label` that is null leaves a row unlabelled."""

    name = "linclass"
    is_escaped: bool

    @classmethod
    def recognised(cls, table: Table, request: Request) -> Tool | None:
        if guesses := [name for name in table.names if name.startswith(GUESS)]:
            ours = "confidence (input)" if "confidence (input)" in table.names else "confidence"
            after = table.names[table.names.index(guesses[0]) :]
            last = [x for x in after if x in SHEET_COLUMNS and x not in request.text_columns]
            return cls(bookkeeping=(*guesses, ours, *last), is_escaped=not table.is_json)
        if {"label", "cats", "confidence"} <= set(table.names):
            return cls(bookkeeping=("cats", "confidence", "top"), is_escaped=False)
        return None

    def plain(self, rows: Rows, needs_labels: bool) -> Rows:
        for row in rows:
            if self.is_escaped and isinstance(row, NamedRow):
                row = row._replace(cells={name: unescaped(x) for name, x in row.cells.items()})
            is_corrected = isinstance(row, NamedRow) and row.cells.get(CORRECTION)
            if needs_labels and is_corrected and CORRECTION in self.bookkeeping:
                problem = "the correction counts only if this sheet is given as --corrections"
                yield DataWarning(row.origin, DOUBTS, problem)
            yield row
