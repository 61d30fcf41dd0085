"""What a column says of each row's labels: a name, several, a list, or true and false."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from spacy_linclass.data.categories import Cats, as_cats, clean_label
from spacy_linclass.data.faults import DOUBTS, warn
from spacy_linclass.data.origin import Origin
from spacy_linclass.formats.source import Source

Cell = tuple[Origin, str]

LABEL_SEPARATORS = ",;|#"
JOINING_HASH = re.compile(r"(?<=.)#(?=[^#])")
"""Not the one in C# or #news."""
FOUND_SEPARATOR = "found_separator"
"""Among a model's reading options: training found the separator, and the user did not give it."""

MISSING = {"NaN", "nan", "<NA>", "#N/A", "#VALUE!", "#REF!", "#NAME?", "#DIV/0!", "#NUM!"}
"""What pandas and spreadsheets write for no value. NA and None are often true labels."""

TRUTHS = {"true": 1.0, "yes": 1.0, "y": 1.0, "x": 1.0, "false": 0.0, "no": 0.0, "n": 0.0}

ITEM = re.compile(r"""'([^']*)'|"([^"]*)"|(-?\d+(?:\.\d*)?|[Tt]rue|[Ff]alse)(?![\w.])""")
WRITTEN_LIST = re.compile(rf"\[\s*(?:(?:{ITEM.pattern})[,\s]*)*\]")
"""As pandas writes a list or an array into a cell."""
NUMPY_SCALAR = re.compile(r"np\.\w+\(([^()]*)\)")


def truth(cell: str) -> float | None:
    with suppress(ValueError):
        return number if (number := float(cell.replace(",", "."))) in (0, 1) else None
    return TRUTHS.get(cell.lower())


def holds_flags(values: Counter[str], share: float = 0.9) -> bool:
    """Whether a column is one of true and false, but for some slips."""
    n_flags = sum(n for value, n in values.items() if truth(value) is not None)
    return n_flags > share * sum(n for value, n in values.items() if value not in MISSING)


def cats_of_flags(label: str, cells: Sequence[Cell]) -> list[Cats | None]:
    """An empty cell is false in a column that only marks what is true, and else unknown."""
    has_false = any(truth(cell) == 0 for _, cell in cells)
    values = [truth(cell) if cell or has_false else 0.0 for _, cell in cells]
    for (origin, cell), value in zip(cells, values, strict=True):
        if value is None:
            warn(origin, DOUBTS, f"{label!r} is {cell!r}, not true or false, so it is unknown")
    return [None if value is None else {clean_label(label): value} for value in values]


def cats_of_names(source: Source, cells: Sequence[Cell], is_doccano: bool) -> list[Cats | None]:
    origins = {cell: origin for origin, cell in reversed(cells)}
    # Among many codes of languages, nan is Min Nan.
    n_codes = sum(len(cell) == 3 and cell.islower() for cell in origins)
    missing = MISSING - {"nan"} if n_codes > 20 else MISSING
    lists = {cell: items for cell in origins if (items := items_of(cell)) is not None}
    names = {c: origin for c, origin in origins.items() if c not in lists and c not in missing}
    separator = source.options.label_separator
    # Only a user who says that cells hold lists makes an empty cell an empty list.
    no_labels: Cats | None = {} if separator and FOUND_SEPARATOR not in source.recalled else None
    if separator is None:
        separator = _label_separator(names, is_doccano)
        source.label_separator = separator or source.label_separator
    cats: dict[str, Cats | None] = {
        cell: as_cats(_split(cell, separator)) or no_labels for cell in names
    }
    _check_not_by_word(source, lists)
    cats |= _cats_of_lists(lists)
    return [cats.get(cell) for _, cell in cells]


def items_of(cell: str) -> list[str] | None:
    """None if the cell is not a written list."""
    if not WRITTEN_LIST.fullmatch(cell := NUMPY_SCALAR.sub(r"\1", cell)):
        return None
    return ["".join(groups) for groups in ITEM.findall(cell)]


def _check_not_by_word(source: Source, lists: dict[str, list[str]]) -> None:
    """Lists of labels seldom repeat a number, and one-hot lists have one length."""
    numbers = [items for items in lists.values() if all(map(str.isdecimal, items))]
    n_repeating = sum(len(set(items)) < len(items) for items in numbers)
    if 2 * n_repeating > len(lists) and len(set(map(len, numbers)) - {0}) > 1:
        raise ValueError(
            f"{source.name} has lists of numbers that repeat and differ in length, as if there "
            "were one for each word. For entities, save tags by name, such as B-PER."
        )


def _cats_of_lists(lists: dict[str, list[str]]) -> dict[str, Cats | None]:
    """Lists of 0 and 1 that have one length are one-hot, and each label is a position from 0."""
    lengths = {len(items) for items in lists.values()}
    are_flags = all(truth(item) is not None for items in lists.values() for item in items)
    are_quoted = any("'" in cell or '"' in cell for cell in lists)
    if are_flags and not are_quoted and len(lengths) == 1 and min(lengths) > 1:
        return {
            cell: {str(position): truth(item) or 0.0 for position, item in enumerate(items)}
            for cell, items in lists.items()
        }
    return {cell: as_cats(items) for cell, items in lists.items()}


def _split(cell: str, separator: str) -> list[str]:
    if separator == "#":
        return JOINING_HASH.split(cell)
    return cell.split(separator) if separator else [cell]


def _label_separator(cells: dict[str, Origin], is_doccano: bool) -> str:
    """A sign parts labels if what it parts mostly stands alone in other cells."""
    alone = set(map(clean_label, cells))
    if is_doccano and any(map(JOINING_HASH.search, cells)):
        return "#"
    for sign in LABEL_SEPARATORS:
        parts = {cell: _split(cell, sign) for cell in cells}
        lists = {cell: set(as_cats(labels)) for cell, labels in parts.items() if labels[1:]}
        if overlapping := [cell for cell, labels in lists.items() if labels & alone]:
            cell = min(overlapping, key=cells.__getitem__)
            if 2 * sum(labels <= alone for labels in lists.values()) > len(lists):
                advice = "--label-separator '' keeps it whole"
                warn(cells[cell], DOUBTS, f"{cell!r} is read as several labels; {advice}")
                return sign
            advice = f"--label-separator '{sign}' splits it"
            warn(cells[cell], DOUBTS, f"{cell!r} is read as one label; {advice}")
    return ""
