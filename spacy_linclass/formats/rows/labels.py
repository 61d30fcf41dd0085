"""What a column says of each row's categories: names, true and false, or a one-hot list."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from spacy_linclass.data.categories import Cats, as_cats, clean_label
from spacy_linclass.data.faults import DOUBTS, DataWarning, warn
from spacy_linclass.data.origin import Origin
from spacy_linclass.formats.options import Request
from spacy_linclass.formats.rows.cells import MISSING, truth, value_of
from spacy_linclass.formats.rows.table import BadRow, Table, Tool

LABEL_SEPARATORS = ",;|#"
JOINING_HASH = re.compile(r"(?<=.)#(?=[^#])")
"""Not the one in C# or #news."""


@dataclass(frozen=True)
class Names:
    """A label, several with a sign between them, a list of them, or each one's value by name."""

    separator: str
    empty_is_none_of_them: bool
    missing: frozenset[str]

    def cats(self, value: Any, origin: Origin) -> Cats | None:
        if isinstance(value, dict):
            return _cats_of_values(value)
        if isinstance(value, list):
            if any(isinstance(label, list | tuple | dict) for label in value):
                raise BadRow("the row's labels are not names or numbers")
            names = [str(label) for label in value if label is not None]
            return as_cats(names) if names or not value else None
        if value is None or value in self.missing:
            return None
        cats = as_cats(_split(str(value), self.separator))
        return cats if cats or self.empty_is_none_of_them else None


@dataclass(frozen=True)
class Flag:
    """True or false, for one label."""

    label: str
    has_false: bool
    """An empty cell is false in a column that only marks what is true, and else unknown."""

    def cats(self, value: Any, origin: Origin) -> Cats | None:
        cell = "" if value is None else str(value)
        if (share := truth(cell) if cell or self.has_false else 0.0) is None:
            warn(origin, DOUBTS, f"{self.label!r} is {cell!r}, not true or false, so it is unknown")
            return None
        return {self.label: share}


@dataclass(frozen=True)
class OneHot:
    """A list of each label's value. The labels are the positions, from 0."""

    width: int

    def cats(self, value: Any, origin: Origin) -> Cats | None:
        if _are_numbers(value) and len(value) == self.width:
            return _cats_of_values(dict(enumerate(value)))
        return {} if value == [] else None


Spelling = Names | Flag | OneHot


def joined_cats(
    spellings: Mapping[str, Spelling], cells: Mapping[str, Any], origin: Origin
) -> Cats | None:
    """A label that is named twice is true if either says so."""
    all_cats = (each.cats(value_of(cells.get(name)), origin) for name, each in spellings.items())
    given = [cats for cats in all_cats if cats is not None]
    if len(given) < 2:
        return next(iter(given), None)
    return dict(sorted((pair for cats in given for pair in cats.items()), key=lambda x: x[1]))


def flag_of(table: Table, name: str) -> Flag:
    has_false = any(truth(value) == 0 for value in table.counts(name))
    return Flag(clean_label(table.heading(name) or name), has_false)


def spelling_of(
    table: Table, name: str, request: Request, tool: Tool
) -> tuple[Names | OneHot, list[DataWarning]]:
    if width := _one_hot_width(table, name, request):
        return OneHot(width), []
    cells = ((value_of(row.cells.get(name)), row.origin) for row in reversed(table.rows))
    origins = {cell: origin for cell, origin in cells if isinstance(cell, str)}
    # Among many codes of languages, nan is Min Nan.
    n_codes = sum(len(cell) == 3 and cell.islower() for cell in origins)
    missing = frozenset(MISSING - {"nan"} if n_codes > 20 else MISSING)
    if (given := request.options.label_separator) is not None:
        # Only a user who says that cells hold lists makes an empty cell an empty list.
        was_found = request.training.found_separator and "label_separator" in request.recalled
        return Names(given, bool(given) and not was_found, missing), []
    origins = {cell: origin for cell, origin in origins.items() if cell not in missing}
    if (sign := tool.label_separator) and any(_split(cell, sign)[1:] for cell in origins):
        return Names(sign, False, missing), []
    separator, doubts = _separator(origins, request.training.labels)
    return Names(separator, False, missing), doubts


def _cats_of_values(values: dict[Any, Any]) -> Cats | None:
    known = {clean_label(str(label)): x for label, x in values.items() if x is not None}
    for label, value in known.items():
        if not (label and isinstance(value, int | float) and 0 <= value <= 1):
            raise BadRow(f"the row gives {label!r} the value {value!r}, not one from 0 to 1")
    return {label: float(value) for label, value in known.items()} or None


def _are_numbers(value: Any) -> bool:
    return (
        isinstance(value, list) and bool(value) and all(isinstance(x, int | float) for x in value)
    )


def _one_hot_width(table: Table, name: str, request: Request) -> int:
    """Lists of numbers name labels, unless they have one length and hold only 0 and 1."""
    lists: list[Sequence[float]] = list(filter(_are_numbers, table.values(name)))
    if 2 * len(lists) <= sum(value != [] for value in table.values(name)):
        return 0
    numbers, widths = {x for each in lists for x in each}, Counter(map(len, lists))
    [(width, n_usual)] = widths.most_common(1)
    are_shares = all(0 <= number <= 1 for number in numbers)
    if are_shares and numbers - {0, 1} and request.options.label_column is None:
        raise ValueError(
            f"{table.file}: {name!r} holds lists of probabilities such as {lists[0]}, and no names "
            f"of labels. Save the names, or give --label-column {name!r} to call them 0, 1, ..."
        )
    if are_shares and (
        n_usual == len(lists) if width == 2 else width > 2 and n_usual > 0.8 * len(lists)
    ):
        return width
    # Lists of labels seldom repeat a number.
    if widths.keys() - {width} and 2 * sum(len(set(x)) < len(x) for x in lists) >= len(lists):
        raise ValueError(
            f"{table.file}: {name!r} seems to hold a number for each word. For entities, save "
            "tags by name, such as B-PER."
        )
    return 0


def _split(cell: str, separator: str) -> list[str]:
    if separator == "#":
        return JOINING_HASH.split(cell)
    return cell.split(separator) if separator else [cell]


def _separator(cells: dict[str, Origin], known: frozenset[str]) -> tuple[str, list[DataWarning]]:
    """A sign parts labels if what it parts mostly stands alone in other cells."""
    alone = set(map(clean_label, cells))
    doubts: list[DataWarning] = []
    for sign in LABEL_SEPARATORS:
        parts = {cell: _split(cell, sign) for cell in cells if cell not in known}
        lists = {cell: set(as_cats(labels)) for cell, labels in parts.items() if labels[1:]}
        if overlapping := [cell for cell, labels in lists.items() if labels & alone]:
            cell = min(overlapping, key=cells.__getitem__)
            if 2 * sum(labels <= alone for labels in lists.values()) > len(lists):
                problem = f"{cell!r} is read as several labels; --label-separator '' keeps it whole"
                return sign, [*doubts, DataWarning(cells[cell], DOUBTS, problem)]
            problem = f"{cell!r} is read as one label; --label-separator '{sign}' splits it"
            doubts.append(DataWarning(cells[cell], DOUBTS, problem))
    return "", doubts
