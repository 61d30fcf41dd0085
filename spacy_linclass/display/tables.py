"""Tables in which users' text stays text: nothing in it is markup, or moves a terminal's cursor."""

from collections.abc import Iterable, Sequence

from spacy_linclass.display.html import render
from spacy_linclass.display.words import visible

Row = Sequence[str]


def text_table(header: Row, rows: Sequence[Row], aligns: str) -> str:
    """`aligns` has a < or a > for each column."""
    cells = [list(map(visible, row)) for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    formats = [f"{align}{width}" for align, width in zip(aligns, widths, strict=True)]
    return "\n".join("  ".join(map(format, row, formats)).rstrip() for row in cells)


def html_table(header: Row, rows: Sequence[Row], aligns: str) -> str:
    header, *cells = (list(map(visible, row)) for row in (header, *rows))
    return str(render("table", header=header, rows=cells, aligns=aligns))


def first_few(names: Iterable[str], most: int = 5) -> str:
    """In sorted order, for a message. Dots stand for the rest."""
    ordered = sorted(names)
    return ", ".join(ordered[:most]) + ", ..." * (len(ordered) > most)
