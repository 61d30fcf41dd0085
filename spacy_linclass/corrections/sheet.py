"""Reading the decisions in a review's sheet, and the key by which each finds its text."""

from collections.abc import Collection, Iterator, Mapping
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
from spacy_linclass.formats.rows.table import NamedRow
from spacy_linclass.formats.source import Source
from spacy_linclass.formats.spreadsheet import (
    BESIDE,
    CORRECTION,
    GUESS,
    KEY,
    SHEET_COLUMNS,
    TAGGED,
    data_column,
    unescaped,
)

NOT_LABELLED = "#N/A"
"""Where a cell lists labels, an empty one may mean that none is true."""

Cell = str | list[Any]


class Unfit(Exception):
    """Why a correction is not applied."""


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

    def data_cell(self, name: str) -> str | None:
        """That of a text or feature column, if the sheet has it."""
        names = data_column(name.lower()), name.lower()
        return next((self.cell(x) for x in names if x in self.cells), None)

    def labels_cell(self, name: str) -> Cell:
        return value if isinstance(value := self.cells.get(name), list) else self.cell(name).strip()

    def number(self, name: str) -> str:
        """pandas writes 3.0 for 3 in a column that has an empty cell."""
        return self.cell(name).strip().removesuffix(".0")

    @property
    def is_about_span(self) -> bool:
        return bool(self.number("start") and self.number("end")) and not self.was_unlabelled

    def stretch(self, prefix: str = "") -> Stretch | None:
        start, end = self.number(f"{prefix}start"), self.number(f"{prefix}end")
        if not (self.is_about_span and (start or end)):
            return None
        if not (start.isdecimal() and end.isdecimal()):
            raise Unfit(f"{start!r} and {end!r} are not the offsets of a span")
        return int(start), int(end)

    @property
    def key(self) -> str:
        """Of the text. A sheet of someone's own may have only the text, or only an id."""
        if given := self.cell(KEY).strip():
            return given.partition("-")[0]
        return key_of(self.cell("text")) if self.cell("text") and not self.is_about_span else ""

    @property
    def answers(self) -> list[Cell]:
        """The model's, if the sheet has them. In a sheet of texts to label, each categorizer's."""
        if not (guesses := [self.labels_cell(name) for name in self._guess_columns]):
            return [self.labels_cell("answer")] if "answer" in self.cells else []
        ends_with_entities = TAGGED in self.cells and _are_spans(guesses[-1])
        return guesses[:-1] if ends_with_entities else guesses

    @property
    def was_unlabelled(self) -> bool:
        return bool(self._guess_columns) or self.cell("kind") == "unlabelled"

    @property
    def _guess_columns(self) -> list[str]:
        return [name for name in self.cells if name.startswith(GUESS)]


def _are_spans(guess: Cell) -> bool:
    return guess in ("", "[]", []) or str(guess).startswith("[{")


def read_sheet(path: Path, label_columns: Collection[str]) -> Iterator[Correction | DataWarning]:
    """From CSV, a workbook or JSONL. Rows without a decision are passed over. A text that had no
    label may have got it in a column that is named as the data's `label_columns`."""
    for row in _rows(path):
        if isinstance(row, DataWarning):
            yield row
            continue
        each = Correction(row.origin, _by_usual_names(row.cells), "")
        names = [CORRECTION, "label", *label_columns] if each.was_unlabelled else [CORRECTION]
        cells = (each.labels_cell(name.lower()) for name in names)
        decision = next((x for x in cells if x not in ("", NOT_LABELLED)), None)
        if decision is not None:
            yield replace(each, decision=decision)
        if has_edited_tags(each.cells) and (decision is None or not each.is_about_span):
            yield replace(each, decision=each.cell(TAGGED))


def _by_usual_names(row: Mapping[str, Any]) -> dict[str, Any]:
    """In a sheet of texts to label, the data's columns keep their names, and ours give way."""
    cells = {name.strip().lower(): cell for name, cell in row.items()}
    for name in SHEET_COLUMNS:
        if name in cells and name + BESIDE in cells:
            cells[data_column(name)], cells[name] = cells[name], cells.pop(name + BESIDE)
    return cells


def _rows(path: Path) -> list[NamedRow | DataWarning]:
    try:
        source = Source(path, "utf-8", Vocab())
        # With both names, the header is known by itself, however irregular the rows below it look.
        options = ReadOptions(text_column=CORRECTION, label_column=CORRECTION, header=True)
        plan = detect(source, Request(options, needs_labels=False))
        if isinstance(plan, RowPlan):
            return list(plan.rows(source))
    except ValueError as error:
        if isinstance(error.__cause__, UnicodeError):
            raise ValueError(f'--corrections: save {path} as "CSV UTF-8".') from error
        cause = str(error).partition(" Give --")[0]  # the flags for DATA do not apply to a sheet
        raise ValueError(f"--corrections takes a sheet of a review. {cause}") from error
    raise ValueError(f"--corrections takes a table with the column {CORRECTION!r}, not {path}.")
