"""Whether a file is a sheet of ours that holds someone's work.

A sheet counts as untouched only if it reads as we wrote it, with nothing in any column but those
that we fill. So one that a spreadsheet has saved with other delimiters counts as filled in.
"""

import csv
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from spacy_linclass.corrections.sheet import NOT_LABELLED, has_edited_tags
from spacy_linclass.formats.spreadsheet import GUESS, KEY, TAGGED
from spacy_linclass.reviewing.lists import FILLED_BY_US

MARKS = ({"gold", "suspicion"}, {"gold", "conflict", "line"}, {"gold", "correction"})
"""Columns by which the lists of suspects and of conflicts are known."""
HEAD_LINES = 5
"""The header is among these, even under a title."""
BLANKS = ("", None, NOT_LABELLED)


def is_filled_in(file: Path) -> bool:
    if not _is_sheet(file):
        return False
    blanks = defaultdict(set)
    try:
        for row in _rows(file):
            if has_edited_tags(row):
                return True
            for column in _open_columns(list(row)):
                if row[column] not in BLANKS:
                    return True
                blanks[column].add(row[column])
    except (ValueError, TypeError, csv.Error):
        return True
    # Among cells that say "not labelled", an empty one says that no label is true.
    return any(map({"", NOT_LABELLED}.issubset, blanks.values()))


def _is_sheet(file: Path) -> bool:
    """Whatever its delimiter and its encoding. In UTF-16, ASCII only gains zero bytes."""
    with file.open("rb") as stream:
        head = b"".join(islice(stream, HEAD_LINES)).replace(b"\0", b"").decode("ascii", "ignore")
    names = set(re.split(r'[,;|"\t\r\n]', head))
    return any(name.startswith(GUESS) for name in names) or any(map(names.issuperset, MARKS))


def _rows(file: Path) -> Iterator[Mapping[str, Any]]:
    with file.open(encoding="utf-8-sig", newline="") as stream:
        is_json = stream.read(1) == "{"
        stream.seek(0)
        yield from map(json.loads, stream) if is_json else csv.DictReader(stream, restkey="")


def _open_columns(header: Sequence[str]) -> list[str]:
    """Those that are there to be filled in, and those that someone has added."""
    guesses = [i for i, name in enumerate(header) if name.startswith(GUESS)]
    if not guesses:
        return [name for name in header if name not in FILLED_BY_US]
    # As `LabelSheet` lays them out: the inputs, a label for each guess, the guesses, a confidence.
    inputs = header[: max(guesses[0] - len(guesses), 0)]
    results = [
        name for name in header[guesses[0] :] if name.startswith((GUESS, "confidence", KEY, TAGGED))
    ]
    ours = {*inputs, *results} - {"label", "entities"}
    return [name for name in header if name not in ours]
