"""Tables in which users' text stays text: nothing in it is markup, or moves a terminal's cursor."""

import unicodedata
from collections.abc import Sequence

from spacy_linclass.display.html import render

Row = Sequence[str]


def visible(text: str) -> str:
    """The text with line breaks and other invisible characters escaped, as Python writes them."""
    return "".join(ascii(sign)[1:-1] if _is_invisible(sign) else sign for sign in text)


def _is_invisible(sign: str) -> bool:
    # Python takes variation selectors and fillers for printable, but they leave no ink.
    name = unicodedata.name(sign, "")
    return not sign.isprintable() or "VARIATION SELECTOR" in name or name.endswith("FILLER")


def text_table(header: Row, rows: Sequence[Row], aligns: str) -> str:
    """`aligns` has a < or a > for each column."""
    cells = [list(map(visible, row)) for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    formats = [f"{align}{width}" for align, width in zip(aligns, widths, strict=True)]
    return "\n".join("  ".join(map(format, row, formats)).rstrip() for row in cells)


def html_table(header: Row, rows: Sequence[Row], aligns: str) -> str:
    header, *cells = (list(map(visible, row)) for row in (header, *rows))
    return render("table", header=header, rows=cells, aligns=aligns)
