"""What is wrong at some place in the data, while the rest can still be read."""

import warnings
from typing import NamedTuple

SKIPPED = "skipped rows or files"
BROKEN_TAGS = "broken tags or spans"
MISALIGNED = "misaligned spans"
OVERLAPPING = "nested or overlapping spans"
DOUBTS = "doubts about labels"
IDLE_OPTIONS = "ignored options"
QUOTES = "doubtful quote marks"


class ArrayName(str):
    """The name of a file that is one array, whose places are its items and not its lines."""


class Place(NamedTuple):
    """Where something stands in the user's data."""

    file: str
    line: int | None = None

    @property
    def unit(self) -> str:
        return "item" if isinstance(self.file, ArrayName) else "line"

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}, {self.unit} {self.line}"


class NoLabelsError(ValueError):
    """Labels were asked for, and nothing in the data says where they are."""


class DataWarning(UserWarning):
    """A fault at one place. The command groups these by their kind."""

    def __init__(self, place: Place, kind: str, problem: str) -> None:
        super().__init__(place, kind, problem)
        self.place, self.kind, self.problem = place, kind, problem

    def __str__(self) -> str:
        return f"{self.place}: {self.problem}."


def warn(place: Place, kind: str, problem: str) -> None:
    warnings.warn(DataWarning(place, kind, problem), stacklevel=3)


def leave_out(place: Place, kind: str, problem: str) -> None:
    warn(place, kind, f"{problem}, and is left out")
