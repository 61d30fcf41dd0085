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
"""`text` and `label` win over the other names."""

ROW_NUMBER = re.compile(r"(?i)|(.*[\s_-])?(id|index|nr|no|number)\.?|#|unnamed.*")
"""The names of columns that are neither a text nor a label."""

ROWS_ABOVE_HEADER = 20


def as_list(given: str | int | Sequence[str | int] | None) -> list[str | int]:
    if isinstance(given, str | int):
        return [given]
    return [] if given is None else list(dict.fromkeys(given))


def plain_name(cell: object) -> str:
    return re.sub(r"[\s_-]+", "", str(cell).casefold())


def matches(names: Sequence[str], given: str | int | None, usual: Sequence[str]) -> list[int]:
    """The positions of the name that was given, or else of the usual names."""
    for wanted in [[plain_name(given)]] if given is not None else [usual[:1], usual]:
        if found := [i for i, name in enumerate(names) if plain_name(name) in wanted]:
            return found
    return []


def named(names: Sequence[str], name: str | int) -> list[int]:
    """The positions of this very name, or else of those that differ in case and spacing."""
    return [i for i, each in enumerate(names) if each == str(name)] or matches(names, name, ())


def distinct_names(names: Sequence[str], width: int) -> list[str]:
    """A column that has no name gets its number, and one that repeats a name gets it as well."""
    result: list[str] = []
    for i, name in enumerate([*names, *[""] * (width - len(names))]):
        name = name or str(i + 1)
        result.append(f"{name} ({i + 1})" if name in result else name)
    return result


def describe_columns(
    noun: str, text: Sequence[str], labels: Sequence[str], features: Sequence[str]
) -> str:
    roles = [("text", "text", text), ("label", "labels", labels), ("feature", "features", features)]
    return " and ".join(
        f"the {several} in the {noun}s {', '.join(names)}"
        if names[1:]
        else f"the {one} in {noun} {names[0]}"
        for one, several, names in roles
        if names
    )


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
    """The positions of the columns that a number or a name points to."""
    number = column_number(given)
    return matches(names, given, usual) if number is None else [number] * (number < width)
