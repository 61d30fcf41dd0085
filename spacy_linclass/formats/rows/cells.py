"""What a cell holds, however CSV, a workbook, JSON or pandas spells it."""

import ast
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from spacy_linclass.formats.columns import named

MISSING = {"NaN", "nan", "<NA>", "#N/A", "#VALUE!", "#REF!", "#NAME?", "#DIV/0!", "#NUM!"}
"""What pandas and spreadsheets write for no value. NA and None are often true labels."""
NO_VALUE = {*MISSING, "NaT"}
TRUTHS = {"true": 1.0, "yes": 1.0, "y": 1.0, "x": 1.0, "false": 0.0, "no": 0.0, "n": 0.0}

DECODER = json.JSONDecoder(parse_constant=lambda _: None)
"""pandas writes NaN for a missing value."""
ITEM = re.compile(r"""'([^']*)'|"([^"]*)"|(-?\d{1,99}(?:\.\d*)?|[Tt]rue|[Ff]alse)(?![\w.])""")
WRITTEN_LIST = re.compile(rf"\[\s*(?:(?:{ITEM.pattern})[,\s]*)*\]")
"""As pandas writes an array into a cell, with or without commas."""
NUMPY_SCALAR = re.compile(r"np\.\w+\(([^()]*)\)")
DECIMAL = re.compile(r"(-?)0*([0-9]+?)(?:\.0+|(\.[0-9]*?[1-9])0*)?")
MIDNIGHT = re.compile(r"([0-9]{4}-[0-9]{2}-[0-9]{2})[ T]00:00:00(\.0+)?")


def value_of(cell: Any) -> Any:
    """A list or an object that is written into a cell, as JSON would give it. Or else the cell."""
    if not isinstance(cell, str):
        return cell
    if not (text := cell.strip()).startswith(("[", "{")):
        return text
    for parse in (DECODER.decode, _array, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if isinstance(value := parse(text), list | dict):
                return value
    return text


def _array(text: str) -> list[Any] | None:
    if not WRITTEN_LIST.fullmatch(text := NUMPY_SCALAR.sub(r"\1", text)):
        return None
    items = ITEM.findall(text)
    return [ast.literal_eval(bare.title()) if bare else one + two for one, two, bare in items]


def is_filled(value: Any) -> bool:
    return value is not None and not (isinstance(value, str) and (not value or value in MISSING))


def is_list(value: Any) -> bool:
    return isinstance(value, list)


def is_object(value: Any) -> bool:
    return isinstance(value, dict)


def is_number(value: Any) -> bool:
    is_written = isinstance(value, str) and re.fullmatch(r"-?[0-9][0-9.,]*", value)
    return isinstance(value, int | float) or bool(is_written)


def are_strings(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(x, str) for x in value)


def truth(cell: str) -> float | None:
    with suppress(ValueError):
        return number if (number := float(cell.replace(",", "."))) in (0, 1) else None
    return TRUTHS.get(cell.lower())


def holds_flags(values: Counter[str], share: float = 0.9) -> bool:
    """Whether a column is one of true and false, but for some slips."""
    n_flags = sum(n for value, n in values.items() if truth(value) is not None)
    return n_flags > share * sum(n for value, n in values.items() if value not in MISSING)


def holds_names(values: Counter[str]) -> bool:
    """Whether a few short names recur, as labels do."""
    are_names = all(len(value.split()) < 3 and value[0].isalpha() for value in values)
    return are_names and 2 <= len(values) <= min(values.total() / 2, 100)


def holds_prose(values: Counter[str]) -> bool:
    """Whether most cells are several words. In a script without spaces, they are long."""
    lengths = ((max(len(x.split()), len(x.encode()) - len(x) - 12), n) for x, n in values.items())
    return 2 * sum(n for n_words, n in lengths if n_words > 2) > values.total()


def cell_text(cell: Any) -> str:
    """As a spreadsheet shows it: 3 and not 3.0, and nothing for a missing value."""
    if isinstance(cell, str):
        return cell
    text = "" if cell is None else str(cell).removesuffix(".0")
    return "" if text in NO_VALUE else text


def joined_text(cells: Iterable[Any]) -> str:
    texts = (cell_text(cell).strip() for cell in cells)
    return "\n\n".join(text for text in texts if text and text not in NO_VALUE)


def feature_value(cell: Any) -> str:
    """One spelling for what CSV, a workbook, JSON and pandas each spell their own way."""
    text = " ".join(cell_text(cell).split())
    if match := DECIMAL.fullmatch(text):
        return "".join(match.groups(""))
    if match := MIDNIGHT.fullmatch(text):
        return match[1]
    if text.lower() in ("true", "false"):
        return text.lower()
    return "" if text in NO_VALUE else text


def key_named(row: Mapping[str, Any], name: str) -> str | None:
    if name in row:
        return name
    keys = list(row)
    return next((keys[i] for i in named(keys, name)), None)


def cell_named(row: Mapping[str, Any], name: str) -> Any:
    return None if (key := key_named(row, name)) is None else row[key]


def text_of(row: Mapping[str, Any], columns: Sequence[str]) -> str:
    cells = [cell_named(row, name) for name in columns]
    return joined_text(cells) if cells[1:] else cell_text(cells[0])


def features_of(row: Mapping[str, Any], columns: Sequence[str]) -> dict[str, str]:
    return {name: feature_value(cell_named(row, name)) for name in columns}


def check_columns(row: Mapping[str, Any], columns: Iterable[str], owner: str) -> None:
    if missing := [name for name in columns if key_named(row, name) is None]:
        raise ValueError(
            f"{owner} has no column {' or '.join(map(repr, missing))}, only "
            f"{', '.join(map(repr, list(row)[:20]))}. Add it, empty if its cells are not known."
        )
