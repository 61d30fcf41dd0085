"""The rows of a JSON file: one on each line, or all in one array or object."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

from spacy_linclass.data.faults import DataWarning, left_out
from spacy_linclass.data.origin import ArrayName, Origin
from spacy_linclass.formats.files import check_size
from spacy_linclass.formats.rows.cells import DECODER
from spacy_linclass.formats.rows.entities import is_span
from spacy_linclass.formats.rows.table import NamedRow, Rows
from spacy_linclass.formats.source import HEAD_LINES, Line, Source

SURROGATE = re.compile("[\ud800-\udfff]")
OPENING = re.compile(r'[\[\s]*\{\s*"|\s*\[\s*\[\s*"|\s*\[\s*".*\}\s*\]$')
SPACE = re.compile(r"\s*")
DEEPEST = 3
"""How many objects may be wrapped round the rows."""

Values = Iterator[tuple[Origin, Any, str] | DataWarning]
"""Each with the text that it was decoded from."""


def looks_like_json(source: Source) -> bool:
    """Reads no further than it must, as a stream may wait for the answer to its first line."""
    n_lines = 1
    while n_lines < HEAD_LINES and re.fullmatch(r"[\[{\s]+", "".join(source.head(n_lines)[-1:])):
        n_lines += 1
    return bool(OPENING.match("".join(source.head(n_lines))))


def json_rows(file: str, lines: Iterable[Line], is_row: Callable[[dict[str, Any]], bool]) -> Rows:
    for item in _unpacked(file, lines, is_row):
        if isinstance(item, DataWarning):
            yield item
            continue
        origin, value, text = item
        if (cells := _as_object(value)) is None:
            yield left_out(origin, "the row is not a JSON object")
        elif ("\\ud" in text or "\\uD" in text) and _has_surrogate(cells):
            yield left_out(origin, "the row holds half of a surrogate pair, which is no character")
        else:
            yield NamedRow(origin, cells)


def _unpacked(file: str, lines: Iterable[Line], is_row: Callable[[dict[str, Any]], bool]) -> Values:
    """The file's values, or the rows inside its only value if that is not itself a row."""

    def is_a_row(value: Any) -> bool:
        return (cells := _as_object(value)) is not None and is_row(cells)

    values, held = _values(file, lines), []
    for item in values:
        if isinstance(item, DataWarning):
            yield item
            continue
        held.append(item)
        if held[1:] or is_a_row(item[1]):
            yield from chain(held, values)
            return
    for origin, value, text in held:
        if (rows := _rows_in(value, is_a_row, file)) is None:
            yield origin, value, text
        escape, name = "\\ud" * ("\\ud" in text or "\\uD" in text), ArrayName(file)
        numbered = enumerate(rows or (), start=1)
        yield from ((Origin(name, n), row, escape) for n, row in numbered if row is not None)


def _as_object(value: Any) -> dict[str, Any] | None:
    match value:
        case dict():
            return value
        case [str(text), dict(annotations)]:
            return {"text": text, **annotations}
    return None


def _has_surrogate(cells: dict[str, Any]) -> bool:
    try:
        return bool(SURROGATE.search(json.dumps(cells, ensure_ascii=False)))
    except RecursionError:
        return True


def _values(file: str, all_lines: Iterable[Line]) -> Values:
    lines = (line for line in all_lines if line[1].strip())
    for number, line in lines:
        if _goes_on(line):
            yield from _indented(list(_limited(chain([(number, line)], lines), file)), file)
        elif line.lstrip().startswith(("[", "{")):
            yield from _each(chain([(number, line)], lines), file)
        else:
            yield left_out(Origin(file, number), "the line is not JSON")


def _goes_on(line: str) -> bool:
    """Whether a value begins well, and is not finished on this line."""
    try:
        DECODER.decode(line)
    except (ValueError, RecursionError) as error:
        return getattr(error, "pos", 0) == len(line)
    return False


def _limited(lines: Iterable[Line], file: str) -> Iterator[Line]:
    size = 0
    for number, line in lines:
        check_size(file, size := size + len(line))
        yield number, line


def _each(lines: Iterable[Line], file: str) -> Values:
    for number, line in lines:
        origin = Origin(file, number)
        try:
            yield origin, DECODER.decode(line), line
        except (ValueError, RecursionError) as error:
            yield left_out(origin, f"the line is not JSON ({getattr(error, 'msg', 'too large')})")


def _indented(lines: list[Line], file: str) -> Values:
    """Values that take several lines each."""
    text = "".join(line for _, line in lines)
    values, start, end, n_breaks = [], 0, 0, 0
    try:
        while (space := SPACE.match(text, end)) and space.end() < len(text):
            n_breaks += text.count("\n", start, start := space.end())
            value, end = DECODER.raw_decode(text, start)
            values.append((Origin(file, lines[n_breaks][0]), value, text[start:end]))
    except (ValueError, RecursionError) as error:
        n_whole = sum(line.startswith("{") and line.rstrip().endswith("}") for _, line in lines)
        if text.startswith("{") and 2 * n_whole >= len(lines):  # JSON lines, the first cut short
            return _each(lines, file)
        number = lines[min(getattr(error, "lineno", 1), len(lines)) - 1][0]
        raise ValueError(
            f"{Origin(file, number)}: the file is not valid JSON "
            f"({getattr(error, 'msg', 'too large')}). Mend it there, or export it again."
        ) from None
    return iter(values)


def _rows_in(
    value: Any, is_row: Callable[[Any], bool], name: str, depth: int = 0
) -> list[Any] | None:
    if isinstance(value, list):
        # Inside an object, a list of strings or of spans is something else, such as the classes.
        holds_rows = any(
            is_row(item) and not (isinstance(item, dict) and is_span(item)) for item in value
        )
        return list(map(_as_row, value)) if depth == 0 or holds_rows else None
    if not isinstance(value, dict) or depth == DEEPEST:
        return None
    if (table := _transposed(value)) and any(map(is_row, table)):
        return table
    if any(map(is_row, value.values())):
        return list(value.values())
    inner = {key: _rows_in(each, is_row, name, depth + 1) for key, each in value.items()}
    found = {key: rows for key, rows in inner.items() if rows}
    if len(found) > 1:
        raise ValueError(
            f"{name} holds several lists of texts: {', '.join(map(repr, found))}. Save each in a "
            "file of its own."
        )
    return next(iter(found.values()), None)


def _as_row(item: Any) -> Any:
    match item:
        case str():
            return {"text": item}
        case [str(text), str() | int() | list() as label]:
            return {"text": text, "label": label}
    return item


def _transposed(value: dict[str, Any]) -> list[dict[str, Any]]:
    """The rows of a table that is saved by its columns, as pandas and Hugging Face can."""
    match value:
        case {"columns": list(names), "data": list(rows)}:
            lists = (row for row in rows if isinstance(row, list))
            return [dict(zip(map(str, names), row, strict=False)) for row in lists]
    columns = list(value.values())
    if all(isinstance(each, list) and len(each) == len(columns[0]) for each in columns):
        return [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True)]
    if columns and all(isinstance(each, dict) for each in columns):
        return [{key: value[key].get(index) for key in value} for index in columns[0]]
    return []
