"""Tables in which users' text stays text: nothing in it is markup, or moves a terminal's cursor."""

import unicodedata
from collections.abc import Sequence
from html import escape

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
    def line(tag: str, row: Row) -> str:
        sides = ("left" if align == "<" else "right" for align in aligns)
        cells = (
            f'<{tag} style="text-align: {side}; padding: .1em .6em">{escape(visible(cell))}</{tag}>'
            for cell, side in zip(row, sides, strict=True)
        )
        return f"<tr>{''.join(cells)}</tr>"

    return f"<table>{line('th', header)}{''.join(line('td', row) for row in rows)}</table>"


def html_page(title: str) -> tuple[str, str]:
    """What stands before and after the content of a whole page."""
    head = f'<head><meta charset="utf-8"><title>{escape(title)}</title></head>'
    style = "font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto"
    return f'<!DOCTYPE html>\n<html>\n{head}\n<body style="{style}">\n', "</body>\n</html>\n"
