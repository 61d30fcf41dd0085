"""The rows of a JSON file: one on each line, or all in one array or object."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

from spacy_linclass.data.faults import SKIPPED, leave_out
from spacy_linclass.data.origin import ArrayName, Origin
from spacy_linclass.formats.drafts import is_span
from spacy_linclass.formats.files import check_size
from spacy_linclass.formats.source import HEAD_LINES, Source

DECODER = json.JSONDecoder(parse_constant=lambda _: None)
"""pandas writes NaN for a missing value."""
OPENING = re.compile(r'[\[\s]*\{\s*"|\s*\[\s*\[\s*"|\s*\[\s*".*\}\s*\]$')
SPACE = re.compile(r"\s*")
DEEPEST = 3
"""How many objects may be wrapped round the rows."""

Values = Iterator[tuple[Origin, Any]]


def looks_like_json(source: Source) -> bool:
    """Reads no further than it must, as a stream may wait for the answer to its first line."""
    n_lines = 1
    while n_lines < HEAD_LINES and re.fullmatch(r"[\[{\s]+", "".join(source.head(n_lines)[-1:])):
        n_lines += 1
    return bool(OPENING.match("".join(source.head(n_lines))))


def json_rows(source: Source, is_row: Callable[[Any], bool]) -> Values:
    """The file's values, or the rows inside its only value if that is not itself a row."""
    values = _values(source)
    if (first := next(values, None)) is None:
        return
    if is_row(first[1]):
        yield from chain([first], values)
    elif (second := next(values, None)) is not None:
        yield from chain([first, second], values)
    elif (rows := _rows_in(first[1], is_row, source.name)) is None:
        yield first
    else:
        name, numbered = ArrayName(source.name), enumerate(rows, start=1)
        yield from ((Origin(name, n), row) for n, row in numbered if row is not None)


def _values(source: Source) -> Values:
    lines = ((number, line) for number, line in source.lines() if line.strip())
    for number, line in lines:
        if _goes_on(line):
            yield from _indented(list(_limited(chain([(number, line)], lines), source)), source)
        elif line.lstrip().startswith(("[", "{")):
            yield from _each(chain([(number, line)], lines), source)
        else:
            leave_out(Origin(source.name, number), SKIPPED, "the line is not JSON")


def _goes_on(line: str) -> bool:
    """Whether a value begins well, and is not finished on this line."""
    try:
        DECODER.decode(line)
    except (ValueError, RecursionError) as error:
        return getattr(error, "pos", 0) == len(line)
    return False


def _limited(lines: Iterable[tuple[int, str]], source: Source) -> Iterator[tuple[int, str]]:
    size = 0
    for number, line in lines:
        check_size(source.name, size := size + len(line))
        yield number, line


def _each(lines: Iterable[tuple[int, str]], source: Source) -> Values:
    for number, line in lines:
        origin = Origin(source.name, number)
        try:
            yield origin, DECODER.decode(line)
        except (ValueError, RecursionError) as error:
            leave_out(
                origin, SKIPPED, f"the line is not JSON ({getattr(error, 'msg', 'too large')})"
            )


def _indented(lines: list[tuple[int, str]], source: Source) -> Values:
    """Values that take several lines each."""
    text = "".join(line for _, line in lines)
    values, start, end, n_breaks = [], 0, 0, 0
    try:
        while (space := SPACE.match(text, end)) and space.end() < len(text):
            n_breaks += text.count("\n", start, start := space.end())
            value, end = DECODER.raw_decode(text, start)
            values.append((Origin(source.name, lines[n_breaks][0]), value))
    except (ValueError, RecursionError) as error:
        n_whole = sum(line.startswith("{") and line.rstrip().endswith("}") for _, line in lines)
        if text.startswith("{") and 2 * n_whole >= len(lines):  # JSON lines, the first cut short
            return _each(lines, source)
        number = lines[min(getattr(error, "lineno", 1), len(lines)) - 1][0]
        raise ValueError(
            f"{Origin(source.name, number)}: the file is not valid JSON "
            f"({getattr(error, 'msg', 'too large')}). Mend it there, or export it again."
        ) from None
    return iter(values)


def _rows_in(
    value: Any, is_row: Callable[[Any], bool], name: str, depth: int = 0
) -> list[Any] | None:
    if isinstance(value, list):
        # Inside an object, a list of strings or of spans is something else, such as the classes.
        holds_rows = any(is_row(item) and not is_span(item) for item in value)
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
