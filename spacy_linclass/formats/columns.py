"""The names of columns, and how a user points to one."""

import re
from collections.abc import Iterable, Sequence

TEXT_NAMES = (
    *("text", "sentence", "message", "body", "content", "description", "review", "comment"),
    *("tweet", "utterance"),
)
LABEL_NAMES = (
    *("label", "labels", "category", "categories", "class", "intent", "topic", "tag", "tags"),
    *("sentiment", "target"),
)
"""`text` and `label` win over the other names."""
TOKEN_NAMES = ("tokens", "words", "token", "text", "sentence")
ENTITY_TAG_NAMES = ("ner_tags", "ner", "ner_labels", "bio_tags")
TAG_NAMES = (*ENTITY_TAG_NAMES, "tags", "labels", "label")
SPAN_NAMES = ("entities", "ents", "spans", "annotations")

ROW_NUMBER = re.compile(r"(?i)|(.*[\s_-])?(id|index|nr|no|number)\.?|#|unnamed.*")
"""The names of columns that are neither a text nor a label."""

ROWS_ABOVE_HEADER = 20


def as_list(given: str | int | Sequence[str | int] | None) -> list[str | int]:
    if isinstance(given, str | int):
        return [given]
    return [] if given is None else list(dict.fromkeys(given))


def plain_name(cell: object) -> str:
    return re.sub(r"[\s_-]+", "", str(cell).casefold())


def among(names: Iterable[str], wanted: Iterable[str | int]) -> list[str]:
    """The names that are wanted but for case and spacing, in the order of the wanted ones."""
    ranks = {plain_name(name): rank for rank, name in enumerate(wanted)}
    found = [name for name in names if plain_name(name) in ranks]
    return sorted(found, key=lambda name: ranks[plain_name(name)])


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
