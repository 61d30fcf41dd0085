"""All that is not a result goes to standard error: the package's log, and its warnings."""

import logging
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import groupby

from spacy_linclass.data.faults import DataWarning
from spacy_linclass.data.origin import Origin
from spacy_linclass.messages import logger, visible

SPELLED_OUT = 5
LOCATED = 1000
"""Of each kind of warning, so many are printed whole, and so many more are only located."""


@dataclass
class Tally:
    """How many warnings of one kind there were, and where those that were not printed are."""

    count: int = 0
    further: list[Origin] = field(default_factory=list)


def say(message: str) -> None:
    print(visible(message), file=sys.stderr)


class Messages(logging.Handler):
    """Prints the log, and the first few warnings of each kind. It sums up the others."""

    def __init__(self) -> None:
        super().__init__()
        self._tallies: dict[str, Tally] = defaultdict(Tally)

    def emit(self, record: logging.LogRecord) -> None:
        self.sum_up()
        say(record.getMessage())

    def warn(self, message: Warning | str, *_: object, **__: object) -> None:
        if isinstance(message, DataWarning):
            tally = self._tallies[message.kind]
            tally.count += 1
            if tally.count > SPELLED_OUT:
                tally.further += [message.origin] * (tally.count <= SPELLED_OUT + LOCATED)
                return
        say(f"Warning: {message}")

    def sum_up(self) -> None:
        for kind, tally in self._tallies.items():
            places = "; ".join(
                _lines_of(file, [origin.line for origin in group if origin.line])
                for file, group in groupby(tally.further, lambda origin: origin.file)
            )
            further = f" The others are at {places}{' ...' * (tally.count > SPELLED_OUT + LOCATED)}"
            say(f"Warning: {kind}: {tally.count:,} in all.{further * bool(places)}")
        self._tallies.clear()


@contextmanager
def printed_messages() -> Iterator[None]:
    messages, level = Messages(), logger.level
    logger.addHandler(messages)
    logger.setLevel(logging.INFO)
    with warnings.catch_warnings():
        # Our warnings are the command's own words, whatever Python's filters are.
        warnings.filterwarnings("default", category=UserWarning, module="spacy_linclass")
        warnings.simplefilter("always", DataWarning)
        warnings.showwarning = messages.warn
        try:
            yield
        finally:
            messages.sum_up()
            logger.removeHandler(messages)
            logger.setLevel(level)


def _lines_of(file: str, lines: list[int]) -> str:
    return f"{file}, {Origin(file).unit} {', '.join(map(str, lines))}" if lines else file
