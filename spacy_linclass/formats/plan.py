"""Reading is two steps. A format detects a plan, and the plan is followed without a guess."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, IntEnum
from typing import NamedTuple

from spacy_linclass.data.faults import DataWarning
from spacy_linclass.data.record import Record
from spacy_linclass.formats.options import Request
from spacy_linclass.formats.source import Source


class Role(Enum):
    """What a column, a key or a layer of tags is for."""

    TEXT = "text"
    TOKENS = "tokens"
    LABEL = "label"
    SPANS = "spans"
    TAGS = "tags"
    FEATURE = "feature"
    ID = "id"
    BOOKKEEPING = "bookkeeping"
    """A tool's own field."""
    LEFT_OUT = "left out"


GOLD = (Role.LABEL, Role.SPANS, Role.TAGS)
USED = (Role.TEXT, Role.TOKENS, *GOLD, Role.FEATURE)


class Column(NamedTuple):
    """A column, a key or a layer, with its role. One that has no name goes by its number."""

    name: str
    role: Role
    known_as: str = ""
    """What a model calls a text or a feature, if it spells the name differently."""


@dataclass(frozen=True, kw_only=True)
class Plan(ABC):
    """How one source is read. Each format adds what its reader must know."""

    description: str
    request: Request
    columns: tuple[Column, ...] = ()
    doubts: tuple[DataWarning, ...] = ()
    """Detection gives no warnings. These are given once the plan is followed."""
    format: str = ""
    """Its name, which the catalog fills in."""
    noun: str = "column"
    has_gold: bool = True
    label_separator: str | None = None
    """The one that was found, if none was given."""
    asks_each_label: bool = False
    """Whether each label was a question of its own, so that one without an answer is unknown."""

    @abstractmethod
    def read(self, source: Source) -> Iterator[Record]: ...

    def names(self, *roles: Role) -> list[str]:
        return [column.name for column in self.columns if column.role in roles]

    def __str__(self) -> str:
        parts = []
        for role in USED:
            names = [name if name.isdecimal() else repr(name) for name in self.names(role)]
            if names[1:]:
                what = role.value + "s" * (role in (Role.LABEL, Role.FEATURE))
                parts.append(f"the {what} in the {self.noun}s {', '.join(names)}")
            elif names:
                parts.append(f"the {role.value} in {self.noun} {names[0]}")
        return f"{self.description} with {' and '.join(parts)}" if parts else self.description


class Reading(NamedTuple):
    """The gold of one source, and how it was read."""

    name: str
    plan: Plan
    records: list[Record]


class Certainty(IntEnum):
    """The surest format reads the data. If several are the surest, the user must choose."""

    NO = 0
    POSSIBLE = 1
    """It could read the data, though nothing speaks for it."""
    LIKELY = 2
    """The content looks like it, or the file's ending names it."""
    SURE = 3
    """Both do, or the content could be nothing else."""


@dataclass(frozen=True)
class Format:
    """One kind of data."""

    names: tuple[str, ...]
    """For --format."""
    description: str
    certainty: Callable[[Source, Request], Certainty]
    """Looks at the ending and at `source.head()`, and takes linear time."""
    detect: Callable[[Source, Request], Plan]
    """Raises a ValueError that names the flag, where the data leaves a choice open."""
    suffixes: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    """The fields of `ReadOptions` that it heeds, besides those that all formats do."""
    reads_folders: bool = False
    """If not, it is recognised only in single files, and --format applies it to each file."""
    is_text: bool = True
    """If not, it is asked first, since the other formats would fail to decode the file."""

    @property
    def has_columns(self) -> bool:
        return "label_column" in self.options


def by_suffix(*suffixes: str) -> Callable[[Source, Request], Certainty]:
    return lambda source, _: Certainty.SURE if source.suffix in suffixes else Certainty.NO
