"""A row as a mapping from names to cells, from JSON or from Python: its text and its features."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from spacy_linclass.formats.columns import named
from spacy_linclass.formats.label_cells import MISSING

NO_VALUE = {*MISSING, "NaT"}
DECIMAL = re.compile(r"(-?)0*([0-9]+?)(?:\.0+|(\.[0-9]*?[1-9])0*)?")
MIDNIGHT = re.compile(r"([0-9]{4}-[0-9]{2}-[0-9]{2})[ T]00:00:00(\.0+)?")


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
    keys = list(row)
    return name if name in row else next((keys[i] for i in named(keys, name)), None)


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
