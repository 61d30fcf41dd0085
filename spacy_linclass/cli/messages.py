"""All that is not a result goes to standard error."""

import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import groupby

from spacy_linclass.display.words import visible
from spacy_linclass.formats.data_warnings import DataWarning, Place

SPELLED_OUT = 5
LOCATED = 1000
"""Of each kind of warning, so many are printed whole, and so many more are only located."""


@dataclass
class Tally:
    """How many warnings of one kind there were, and where those that were not printed are."""

    count: int = 0
    further_places: list[Place] = field(default_factory=list)


_tallies: dict[str, Tally] = defaultdict(Tally)


def say(message: str) -> None:
    print(visible(message), file=sys.stderr)


def say_ignored(option: str, reason: str) -> None:
    say(f"Warning: {option} is ignored: {reason}.")


@contextmanager
def grouped_warnings() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.simplefilter("always", DataWarning)
        warnings.showwarning = _show
        try:
            yield
        finally:
            sum_up_warnings()


def sum_up_warnings() -> None:
    for kind, tally in _tallies.items():
        places = "; ".join(
            _lines_of(file, [place.line for place in group if place.line])
            for file, group in groupby(tally.further_places, lambda place: place.file)
        )
        further = f" The others are at {places}{' ...' * (tally.count > SPELLED_OUT + LOCATED)}"
        say(f"Warning: {kind}: {tally.count:,} in all.{further * bool(places)}")
    _tallies.clear()


def _show(message: Warning | str, *_: object, **__: object) -> None:
    if isinstance(message, DataWarning):
        tally = _tallies[message.kind]
        tally.count += 1
        if tally.count > SPELLED_OUT:
            tally.further_places += [message.place] * (tally.count <= SPELLED_OUT + LOCATED)
            return
    say(f"Warning: {message}")


def _lines_of(file: str, lines: list[int]) -> str:
    return f"{file}, {Place(file).unit} {', '.join(map(str, lines))}" if lines else file
