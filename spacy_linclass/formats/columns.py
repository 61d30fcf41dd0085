"""The names of columns, and how a user points to one."""

import re
from collections.abc import Sequence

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


def positions(
    names: Sequence[str], width: int, given: str | int | None, usual: Sequence[str] = ()
) -> list[int]:
    """Of the columns that a number or a name points to."""
    number = column_number(given)
    return matches(names, given, usual) if number is None else [number] * (number < width)
