"""What is wrong at some place in the data, while the rest can still be read."""

import warnings

from spacy_linclass.data.origin import Origin

SKIPPED = "skipped rows or files"
BROKEN_TAGS = "broken tags or spans"
MISALIGNED = "misaligned spans"
OVERLAPPING = "nested or overlapping spans"
DOUBTS = "doubts about labels"
IDLE_OPTIONS = "ignored options"
UNFIT = "corrections that do not fit"
QUOTES = "doubtful quote marks"


class NoLabelsError(ValueError):
    """Labels were asked for, and nothing in the data says where they are."""


class DataWarning(UserWarning):
    """A fault at one place. The command groups these by their kind."""

    def __init__(self, origin: Origin, kind: str, problem: str) -> None:
        super().__init__(origin, kind, problem)
        self.origin, self.kind, self.problem = origin, kind, problem

    def __str__(self) -> str:
        return f"{self.origin}: {self.problem}."


def left_out(origin: Origin, problem: str, kind: str = SKIPPED) -> DataWarning:
    return DataWarning(origin, kind, f"{problem}, and is left out")


def warn(origin: Origin, kind: str, problem: str) -> None:
    warnings.warn(DataWarning(origin, kind, problem), stacklevel=3)


def leave_out(origin: Origin, kind: str, problem: str) -> None:
    warnings.warn(left_out(origin, problem, kind), stacklevel=2)
