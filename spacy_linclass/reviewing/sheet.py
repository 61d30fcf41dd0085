"""Reading the decisions in a review's sheet, and the key by which each finds its text."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from hashlib import blake2b
from pathlib import Path
from typing import Any

from spacy.vocab import Vocab

from spacy_linclass.data.faults import DataWarning
from spacy_linclass.data.mention import Stretch
from spacy_linclass.data.origin import Origin
from spacy_linclass.formats.catalog import detect
from spacy_linclass.formats.options import ReadOptions, Request
from spacy_linclass.formats.rows.cells import cell_text
from spacy_linclass.formats.rows.reading import RowPlan
from spacy_linclass.formats.source import Source
from spacy_linclass.formats.spreadsheet import CORRECTION, GUESS, KEY, TAGGED, unescaped

NOT_LABELLED = "#N/A"
"""Where a cell lists labels, an empty one may mean that none is true."""

Cell = str | list[Any]


def key_of(text: str, tagged: str | None = None) -> str:
    """A checksum of the text and, after a dash, of the tags, which shows if they were edited.

    It opens with a letter, so that no spreadsheet takes it for a number.
    """
    return f"k{_checksum(text.strip(), 6)}" + (f"-{_tags_checksum(tagged)}" if tagged else "")


def has_edited_tags(cells: Mapping[str, Any]) -> bool:
    written = cell_text(cells.get(KEY)).partition("-")[2]
    tagged = cell_text(cells.get(TAGGED))
    return bool(written and tagged.strip()) and _tags_checksum(tagged) != written


def _tags_checksum(tagged: str) -> str:
    return _checksum("".join(tagged.split()).lstrip("'"), 3)


def _checksum(text: str, n_bytes: int) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=n_bytes).hexdigest()


@dataclass(frozen=True)
class Correction:
    """One decision, with the row of the sheet that says what it is about."""

    origin: Origin
    cells: Mapping[str, Any]
    decision: Cell

    def cell(self, name: str) -> str:
        return unescaped(cell_text(self.cells.get(name)))

    def labels_cell(self, name: str) -> Cell:
        return value if isinstance(value := self.cells.get(name), list) else self.cell(name).strip()

    def stretch(self, prefix: str = "") -> Stretch | None:
        start, end = (self.cell(prefix + name).strip() for name in ("start", "end"))
        return (int(start), int(end)) if start.isdecimal() and end.isdecimal() else None

    @property
    def key(self) -> str:
        """Of the text. A sheet of someone's own may have only the text, or only an id."""
        if given := self.cell(KEY).strip():
            return given.partition("-")[0]
        return key_of(self.cell("text")) if self.cell("text") and not self.stretch() else ""

    @property
    def guesses(self) -> list[Cell]:
        """The model's answer, in a sheet of texts to label."""
        return [self.labels_cell(name) for name in self.cells if name.startswith(GUESS)]

    @property
    def was_unlabelled(self) -> bool:
        return bool(self.guesses) or self.cell("kind") == "unlabelled"


def read_sheet(path: Path) -> Iterator[Correction | DataWarning]:
    """From CSV, a workbook or JSONL. Rows without a decision are passed over."""
    try:
        source = Source(path, "utf-8", Vocab())
        options = ReadOptions(text_column=CORRECTION, header=True)
        plan = detect(source, Request(options, needs_labels=False))
        rows = list(plan.rows(source)) if isinstance(plan, RowPlan) else None
    except ValueError as error:
        if isinstance(error.__cause__, UnicodeError):
            raise ValueError(f'--corrections: save {path} as "CSV UTF-8".') from error
        raise ValueError(f"--corrections takes a sheet of a review. {error}") from error
    if rows is None:
        raise ValueError(f"--corrections takes a table with the column {CORRECTION!r}, not {path}.")
    for row in rows:
        if isinstance(row, DataWarning):
            yield row
            continue
        each = Correction(row.origin, {k.strip().lower(): x for k, x in row.cells.items()}, "")
        names = [CORRECTION, *["label"] * bool(each.guesses)]
        given = (x for x in map(each.labels_cell, names) if x not in ("", NOT_LABELLED))
        decision, is_edited = next(given, None), has_edited_tags(each.cells)
        if decision is not None:
            yield replace(each, decision=decision)
        if is_edited and (decision is None or not each.stretch()):
            yield replace(each, decision=each.cell(TAGGED))
