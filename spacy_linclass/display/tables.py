"""Tables in which users' text stays text: nothing in it is markup, or moves a terminal's cursor."""

from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from spacy_linclass.display.html import render
from spacy_linclass.messages import visible


class Table(NamedTuple):
    """A header and rows of strings."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    aligns: str
    """A < or a > for each column."""

    def to_text(self) -> str:
        cells = self._cells()
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        cells.insert(1, ["-" * width for width in widths])
        formats = [f"{align}{width}" for align, width in zip(self.aligns, widths, strict=True)]
        return "\n".join("  ".join(map(format, row, formats)).rstrip() for row in cells)

    def to_html(self) -> str:
        header, *rows = self._cells()
        return str(render("table", header=header, rows=rows, aligns=self.aligns))

    def _cells(self) -> list[list[str]]:
        return [list(map(visible, row)) for row in (self.header, *self.rows)]


Report = Sequence[Table | str]
"""Tables and paragraphs."""


def report_text(report: Report) -> str:
    return "\n\n".join(part.to_text() if isinstance(part, Table) else part for part in report)


def report_html(report: Report) -> str:
    parts = [
        Markup(x.to_html()) if isinstance(x, Table) else list(map(visible, x.split("\n")))
        for x in report
    ]
    return str(render("report", parts=parts))
