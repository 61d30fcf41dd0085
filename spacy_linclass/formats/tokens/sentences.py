"""What ends a sentence, where each row holds a token."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from spacy_linclass.formats.rows.grid import Row

SENTENCE_NAME, DOCUMENT_NAME = re.compile(r"(?i)sent(?!im)"), re.compile(r"(?i)doc")
NUMBER = re.compile(r"([0-9]{1,9})(?:\.0)?[^\w\s]?$")
"""At the end of an id such as 7, 7.0, (7), t7 or 2-7."""

IsToken = Callable[[Row], bool]


class Break(NamedTuple):
    """A sign that a sentence starts: an empty line, or else a change in a column."""

    column: int | None = None
    counts_tokens: bool = False
    """If so, a sentence starts where the count does. If not, the column names the sentence."""

    def starts(self, rows: Sequence[Row], is_token: IsToken) -> list[int]:
        if self.column is None:
            pairs = enumerate(pairwise(rows), start=1)
            return [i for i, (a, b) in pairs if b.line > a.line + a.n_lines]
        ids = [(i, row.cell(self.column)) for i, row in enumerate(rows) if is_token(row)]
        if self.counts_tokens:
            return [i for i, step in _steps(ids).items() if step < 1]
        return [i for (_, last), (i, own) in pairwise(x for x in ids if x[1]) if own != last]


def find_breaks(
    names: Sequence[str], rows: Sequence[Row], is_token: IsToken, id_columns: Sequence[int]
) -> tuple[Break, ...]:
    """A column of sentences, else empty lines, else the ids before the token; and documents."""
    sentence, document = (
        next(([Break(i)] for i, name in enumerate(names) if pattern.search(name)), [])
        for pattern in (SENTENCE_NAME, DOCUMENT_NAME)
    )
    breaks = [each for each in (*sentence, Break()) if each.starts(rows, is_token)][:1]
    breaks += [each for each in document if each.starts(rows, is_token)]
    for column in () if breaks or sentence else id_columns:
        ids = [(i, row.cell(column)) for i, row in enumerate(rows) if is_token(row)]
        steps = list(_steps(ids).values())
        each = Break(column, counts_tokens=2 * steps.count(1) > len(steps))
        # A column that changes at most rows names no sentence.
        n_starts = len(each.starts(rows, is_token))
        breaks += [each] * (n_starts > 0 and (each.counts_tokens or 2 * n_starts <= len(ids)))
    return tuple(breaks)


def sentences(
    rows: Sequence[Row], breaks: Sequence[Break], is_token: IsToken
) -> list[Sequence[Row]]:
    edges = {0, len(rows), *(start for each in breaks for start in each.starts(rows, is_token))}
    return [rows[start:end] for start, end in pairwise(sorted(edges))]


def _steps(ids: Sequence[tuple[int, str]]) -> dict[int, int]:
    """By how much each id is above the one before, if all are numbers."""
    numbers = [(i, int(number[1])) for i, own in ids if (number := NUMBER.search(own))]
    pairs = pairwise(numbers if len(numbers) == len(ids) else ())
    return {i: own - last for (_, last), (i, own) in pairs}
