"""The roles that a table's columns have been given so far, and the questions about the rest."""

from collections.abc import Sequence

from spacy_linclass.data.faults import DOUBTS, DataWarning
from spacy_linclass.data.origin import Origin
from spacy_linclass.formats.columns import (
    ROW_NUMBER,
    among,
    as_list,
    column_number,
    matches,
    named,
    positions,
)
from spacy_linclass.formats.options import Request
from spacy_linclass.formats.plan import Column, Role
from spacy_linclass.formats.rows.cells import check_columns
from spacy_linclass.formats.rows.table import Table, Tool


class Assignment:
    """The resolver's working state."""

    def __init__(self, table: Table, request: Request, tool: Tool) -> None:
        self.table, self.request, self.tool = table, request, tool
        self.headings = list(map(table.heading, table.names))
        self.columns: list[Column] = []
        self.flags: list[str] = []
        """The columns of true and false, each of which is a label."""
        self.doubts: list[DataWarning] = []

    def give(self, role: Role, names: Sequence[str]) -> None:
        self.columns += [Column(name, role, self._known_as(name)) for name in dict.fromkeys(names)]

    def having(self, *roles: Role) -> list[str]:
        return [column.name for column in self.columns if column.role in roles]

    def free(self) -> list[str]:
        taken = {column.name for column in self.columns}
        return [name for name in self.table.names if name not in taken]

    def candidates(self) -> list[str]:
        """The free columns that could be a text or gold."""
        table = self.table
        free = (name for name in self.free() if not self.is_bookkeeping(name))
        return [
            x
            for x in free
            if not (table.has_header and ROW_NUMBER.fullmatch(table.heading(x).strip()))
        ]

    def is_bookkeeping(self, name: str) -> bool:
        return name.startswith("_") or bool(among([name], self.tool.bookkeeping))

    def usual(self, names: Sequence[str], usual: Sequence[str]) -> list[str]:
        return [names[i] for i in matches(list(map(self.table.heading, names)), None, usual)]

    def point(self, role: Role, wanted: Sequence[str | int]) -> None:
        """A column that is pointed at twice keeps its first name."""
        known: dict[str, str] = {}
        for given in wanted:
            for name in self.pointed_at(given, role.value):
                is_name = bool(among([self.table.heading(name)], [given]))
                is_trained = given in self.request.training.columns.features
                known.setdefault(
                    name, str(given) if is_name or is_trained else self._known_as(name)
                )
        self.columns += [Column(name, role, known_as) for name, known_as in known.items()]

    def pointed_at(self, given: str | int, role: str) -> list[str]:
        """A number is a position, unless it is a key of JSON, or the name of a model's column."""
        table, request, headings = self.table, self.request, self.headings
        is_trained = any(given in names for names in request.training.columns)
        is_flag = given in (*as_list(request.options.text_column), request.options.label_column)
        is_name = (table.is_json or (is_trained and not is_flag)) and str(given) in headings
        is_number = not is_name and column_number(given) is not None
        found = (positions([], len(headings), given) if is_number else []) or named(headings, given)
        if not found and f"{role}_column" not in request.recalled:
            if is_trained:
                check_columns(dict.fromkeys(self._shown()), [str(given)], table.file)
            raise self.question(f"there is no column {given!r}", role)
        return self.only([table.names[i] for i in found], role)

    def only(self, found: list[str], role: str) -> list[str]:
        if found[1:]:
            names = " or ".join(map(repr, found))
            raise self.question(f"several columns could be the {role}: {names}", role)
        return found

    def question(self, problem: str, *roles: str) -> ValueError:
        table, flags = self.table, " and ".join(f"--{role}-column" for role in roles)
        cells = ", ".join(repr(cell[:30]) for cell in self._shown()[:20])
        if table.is_json:
            return ValueError(f"{table.file}: {problem}. The keys are {cells}. Give {flags} a key.")
        caveat = " With numbers, add --header if that line names the columns."
        return ValueError(
            f"{table.file}: {problem}. Line {table.line} holds {cells}. Give {flags} a name, or a "
            f"number from 1.{'' if table.has_header else caveat}"
        )

    def doubt(self, problem: str) -> None:
        self.doubts.append(DataWarning(Origin(self.table.file), DOUBTS, problem))

    def _known_as(self, name: str) -> str:
        """Its number, if it has no name that tells it from the others."""
        heading = self.table.heading(name)
        is_named = heading and (self.table.is_json or self.headings.count(heading) == 1)
        return heading if is_named else str(self.table.names.index(name) + 1)

    def _shown(self) -> list[str]:
        first = (cell for row in self.table.rows[:1] for cell in row.cells.values())
        return self.headings if self.table.has_header else list(first)
