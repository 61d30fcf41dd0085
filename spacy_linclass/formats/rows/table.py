"""Named rows: what a table, a sheet and JSON all are, and what a tool may add to them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

from spacy_linclass.data.faults import DataWarning
from spacy_linclass.data.origin import Origin
from spacy_linclass.formats.offsets import Unit
from spacy_linclass.formats.options import Request
from spacy_linclass.formats.rows.cells import is_filled, value_of
from spacy_linclass.formats.source import Source

OPTIONS = (
    "text_column",
    "label_column",
    "feature_column",
    "id_column",
    "label_separator",
    "offsets",
)
"""Those that all formats of named rows heed."""


class NamedRow(NamedTuple):
    """A row's cells by their names. JSON may leave some out."""

    origin: Origin
    cells: dict[str, Any]
    is_partial: bool = False
    """Whether only its spans were judged, and not the rest of its text."""
    is_annotated: bool = True
    """If not, whatever stands in the columns of its gold came in with the text."""


Rows = Iterable[NamedRow | DataWarning]
"""A fault stands where it was found, so that detection can pass over it in silence."""


class BadRow(Exception):
    """Why a row is left out."""


def sound(rows: Rows) -> Iterator[NamedRow]:
    return (row for row in rows if isinstance(row, NamedRow))


@dataclass(frozen=True)
class Table:
    """What detection sees of a file: all rows if labels are wanted, and else the first."""

    file: str
    rows: Sequence[NamedRow]
    headings: Mapping[str, str]
    """Each column's distinct name, and what the header says there, which may be nothing."""
    is_json: bool = False
    has_header: bool = True
    line: int | None = None
    """Of the header, or else of the first full row."""

    @cached_property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.headings, *self._cells]))

    def heading(self, name: str) -> str:
        return self.headings.get(name, name)

    def values(self, name: str) -> list[Any]:
        """A column's cells that are not empty, with lists and objects taken apart."""
        if name not in self._values:
            self._values[name] = list(filter(is_filled, map(value_of, self._cells.get(name, ()))))
        return self._values[name]

    def counts(self, name: str) -> Counter[str]:
        """Of its plain values. A list or an object counts as an ellipsis."""
        return Counter("…" if isinstance(x, list | dict) else str(x) for x in self.values(name))

    def holds(self, name: str, kind: Callable[[Any], object]) -> bool:
        """Whether most of its values are of that kind."""
        return 2 * sum(bool(kind(value)) for value in self.values(name)) > len(self.values(name))

    @cached_property
    def _cells(self) -> dict[str, list[Any]]:
        cells = defaultdict(list)
        for row in self.rows:
            for name, cell in row.cells.items():
                cells[name].append(cell)
        return cells

    @cached_property
    def _values(self) -> dict[str, list[Any]]:
        return {}


ReadRows = Callable[[Source], Rows]


@dataclass(frozen=True, kw_only=True)
class Tool:
    """The program that wrote the rows. This one stands for any that is not known."""

    name: ClassVar[str] = ""
    picks_answers: ClassVar[bool] = False
    """Whether it exports imported columns again, so that a usual name says nothing."""
    text_names: ClassVar[tuple[str, ...]] = ()
    """What it calls the text, besides the usual names."""
    is_in_browser: ClassVar[bool] = False
    """If so, its offsets may count UTF-16."""
    label_separator: ClassVar[str | None] = None

    bookkeeping: tuple[str, ...] = ()
    """Its own fields, which are neither a text, a label nor a feature."""
    unit: Unit | None = None
    """What its offsets count, if that is known."""
    asks_each_label: bool = False

    @classmethod
    def recognised(cls, table: Table, request: Request) -> "Tool | None":
        return None

    def plain(self, rows: Rows, needs_labels: bool) -> Rows:
        """One row for each document, with its gold in cells of the usual kinds.

        Without labels, this must be a stream.
        """
        return rows

    def answers(self, table: Table, free: Sequence[str]) -> list[str] | None:
        """Which of the free columns hold what was annotated. None leaves it to their names."""
        return None
