"""Where in the user's data something came from, and how a Doc keeps that."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from spacy.tokens import Doc

from spacy_linclass.data.keys import ORIGIN, SPREADSHEET_ROW, USER_ID

STANDARD_STREAM = Path("-")
"""Standard input, or standard output."""


class ArrayName(str):
    """The name of a file that is one array, whose places are its items and not its lines."""


class Origin(NamedTuple):
    """A place in a file."""

    file: str
    """Empty for a Doc that was not read from a file."""
    line: int | None = None
    """From 1. None for a whole file."""
    own_id: str | None = None
    """What the file, or the user, calls the text that stands there."""
    row: int | None = None
    """What a spreadsheet shows in place of the line, if an earlier cell has a line break."""

    @property
    def id(self) -> str:
        return self.own_id or (self.file if self.line is None else f"{self.file}:{self.line}")

    @property
    def unit(self) -> str:
        return "item" if isinstance(self.file, ArrayName) else "line"

    def __str__(self) -> str:
        row = f" (row {self.row})" if self.row else ""
        return f"{self.file}, {self.unit} {self.line}{row}" if self.line else self.file


def set_origin(doc: Doc, origin: Origin, text_cells: Sequence[str]) -> None:
    ORIGIN.set(doc, (str(origin.id), str(origin.file), origin.line, tuple(text_cells)))
    SPREADSHEET_ROW.set(doc, origin.row)


def origin_of(doc: Doc, number: int) -> Origin:
    """A Doc that was not read from a file goes by the user's id for it, or else by `number`."""
    if stored := ORIGIN.get(doc):
        own_id, file, line, _ = stored
        return Origin(file, line, own_id, SPREADSHEET_ROW.get(doc))
    return Origin("", None, str(number if (given := USER_ID.get(doc)) is None else given))


def text_cells_of(doc: Doc) -> Sequence[str]:
    """The cells that its text was joined from, if there were several."""
    return stored[3] if (stored := ORIGIN.get(doc)) else ()
