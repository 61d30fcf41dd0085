"""Finding a table's delimiter, its header, and the columns of the text and the label."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from spacy_linclass.formats.cells import Row, split_rows, usual_width
from spacy_linclass.formats.source import Source

DELIMITERS = ("\t", ";", ",", "|")
NO_DELIMITER = "\x1f"
"""For a table of one column, whose commas are text."""

TEXT_NAMES = (
    *("text", "sentence", "message", "body", "content", "description", "review", "comment"),
    *("tweet", "utterance"),
)
LABEL_NAMES = (
    *("label", "labels", "category", "categories", "class", "intent", "topic", "tag", "tags"),
    *("sentiment", "target"),
)
"""The first of each wins over the others."""

ROW_NUMBER = re.compile(r"(?i)|(.*[\s_-])?(id|index|nr|no|number)\.?|#|unnamed.*")
"""The names of columns that are neither a text nor a label."""

ROWS_ABOVE_HEADER = 20


@dataclass(frozen=True)
class Layout:
    """How a table is written, and which of its columns, from 0, hold what."""

    delimiter: str
    header: Row | None
    width: int
    text: int
    label: int | None
    id: int | None

    def __str__(self) -> str:
        names = dict(enumerate(map(repr, self.header.cells if self.header else ())))
        roles = {"text": self.text, "label": self.label}
        return " and ".join(
            f"the {role} in column {names.get(i, i + 1)}"
            for role, i in roles.items()
            if i is not None
        )


def plain_name(cell: object) -> str:
    return re.sub(r"[\s_-]+", "", str(cell).casefold())


def matches(names: Sequence[str], given: str | int | None, usual: Sequence[str]) -> list[int]:
    """The positions of the name that was given, or else of the usual names."""
    for wanted in [[plain_name(given)]] if given is not None else [usual[:1], usual]:
        if found := [i for i, name in enumerate(names) if plain_name(name) in wanted]:
            return found
    return []


def column_number(given: str | int | None) -> int | None:
    """The position, from 0, of a column that the user gave by its number, from 1."""
    if not re.fullmatch(r"-?[0-9]{1,9}", str(given)):
        return None
    if int(str(given)) < 1:
        raise ValueError(f"Columns are counted from 1, so there is no column {given}.")
    return int(str(given)) - 1


def find_layout(source: Source) -> Layout:
    options = source.options
    delimiters = DELIMITERS if options.delimiter is None else [_checked(options.delimiter)]
    heads = {d: list(split_rows(enumerate(source.head(), start=1), d)) for d in delimiters}
    delimiter = max(heads, key=lambda each: _regularity(heads[each]))
    rows = heads[delimiter]
    if not rows:
        raise ValueError(f"{source.name} is empty.")
    # A title above the header is narrower than the table.
    first = next(row for row in rows if len(row.cells) >= usual_width(rows))
    if options.header is not False:
        for each in dict.fromkeys([delimiter, *heads]):
            for row in islice(heads[each], ROWS_ABOVE_HEADER):
                if _names_text(row, source) and _names_label(row, source):
                    return _layout(source, each, row, heads[each])
        # One known name could be a label, but then it would stand in later rows too.
        later = {cell for row in rows if row.cells != first.cells for cell in enumerate(row.cells)}
        names_one = _names_text(first, source) or _names_label(first, source)
        if options.header or (names_one and later.isdisjoint(enumerate(first.cells))):
            return _layout(source, delimiter, first, rows)
        if len(rows[0].cells) == 1 and _names_text(rows[0], source):
            return _layout(source, NO_DELIMITER, rows[0], rows[:1])
    return _layout(source, delimiter, None, rows[rows.index(first) :])


def _names_text(row: Row, source: Source) -> bool:
    return _names(row, source.options.text_column, TEXT_NAMES)


def _names_label(row: Row, source: Source) -> bool:
    return _names(row, source.options.label_column, LABEL_NAMES)


def _names(row: Row, given: str | int | None, usual: Sequence[str]) -> bool:
    if (number := column_number(given)) is not None:
        return bool(matches(row.cells[number : number + 1], None, usual))
    return bool(matches(row.cells, given, usual))


def _layout(source: Source, delimiter: str, header: Row | None, rows: list[Row]) -> Layout:
    names, shown = (header.cells, header) if header else ([], rows[0])
    width = max(len(names), usual_width(rows))
    cells = ", ".join(repr(cell[:30]) for cell in shown.cells[:20])
    situation = f"Line {shown.line} holds {cells}"

    def column(role: str, given: str | int | None, usual: Sequence[str]) -> int | None:
        number = column_number(given)
        found = matches(names, given, usual) if number is None else [number] * (number < width)
        if len(found) > 1:
            problem = f"several columns could be the {role}"
        elif given is not None and not found:
            problem = f"there is no column {given!r}"
        else:
            return found[0] if found else None
        raise ValueError(
            f"{source.name}: {problem}. {situation}. Give --{role}-column a name, or a number "
            "from 1."
        )

    options = source.options
    if header and len(names) < width and column_number(options.text_column) is None:
        raise ValueError(
            f"{source.name}: most rows have {width} cells, but the header has {len(names)}. Put "
            f"quotes round cells that hold {delimiter!r}, or give --text-column and --label-column "
            "numbers from 1."
        )
    text = column("text", options.text_column, TEXT_NAMES)
    label = column("label", options.label_column, LABEL_NAMES) if source.needs_labels else None
    ids = matches(names, "id", ())
    numbering = [i for i, name in enumerate(names) if ROW_NUMBER.fullmatch(name)]
    labels = [label] if source.needs_labels else matches(names, None, LABEL_NAMES)
    others = [i for i in range(width) if i not in (text, *labels, *numbering)]
    if len(others) == 1 and (header or (text, label) != (None, None)):
        label = others[0] if label is None and text is not None else label
        text = others[0] if text is None else text
    if text is None or (label is None and source.needs_labels):
        roles = ["text"] * (text is None) + ["label"] * (label is None and source.needs_labels)
        raise ValueError(
            f"{source.name}: no header tells which column is the {' and which the '.join(roles)}. "
            f"{situation}. Give {' and '.join(f'--{role}-column' for role in roles)} a name, or a "
            "number from 1."
        )
    if text == label:
        raise ValueError(f"{source.name}: column {text + 1} cannot be both the text and the label.")
    label = label if source.needs_labels else None
    return Layout(delimiter, header, width, text, label, ids[0] if ids else None)


def _regularity(rows: Sequence[Row]) -> float:
    """The share of rows that have the usual width, if that is more than one column."""
    width = usual_width(rows)
    return sum(len(row.cells) == width for row in rows) / len(rows) if width > 1 else 0


def _checked(delimiter: str) -> str:
    delimiter = "\t" if delimiter.lower() in ("tab", "\\t") else delimiter
    if len(delimiter) != 1 or delimiter in '"\r\n ':
        raise ValueError(f"--delimiter must be one sign, such as ; or tab, not {delimiter!r}.")
    return delimiter
