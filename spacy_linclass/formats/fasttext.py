"""fastText's lines: `__label__spam Win a prize`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from spacy_linclass.data.categories import as_cats
from spacy_linclass.data.origin import Origin
from spacy_linclass.data.record import Record
from spacy_linclass.formats.options import Request
from spacy_linclass.formats.plan import Certainty, Format, Plan
from spacy_linclass.formats.rows.grid import unwrapped
from spacy_linclass.formats.source import Source

LABEL = re.compile(r"(?<!\S)__label__(\S*)\s*(?:[,;]\s*(?=__label__))?")
JOINED = re.compile(r"[,;]__label__")
COMMENTS = re.compile(r"(?<!\S)__comment__.*")
"""doccano appends its annotators' comments, and quotes a line as CSV does."""


@dataclass(frozen=True, kw_only=True)
class FastTextPlan(Plan):
    """A document on each line."""

    def read(self, source: Source) -> Iterator[Record]:
        for number, line in source.lines():
            if line := COMMENTS.sub("", _unquoted(line)):
                labels = [x.rstrip(",;") for y in LABEL.findall(line) for x in JOINED.split(y)]
                text = LABEL.sub("", line).strip()
                yield Record(Origin(source.name, number), text, as_cats(labels) or None)


def _unquoted(line: str) -> str:
    return unwrapped(line.strip()) if line.startswith('"__label__') else line.strip()


def certainty(source: Source, request: Request) -> Certainty:
    lines = [_unquoted(line) for line in source.head() if line.strip()]
    is_labelled = 2 * sum(bool(LABEL.search(line)) for line in lines) > len(lines)
    # In a .csv or .tsv file, __label__ may just be how the cells of one column begin.
    return Certainty.SURE if is_labelled and source.suffix not in (".csv", ".tsv") else Certainty.NO


def detect(source: Source, request: Request) -> Plan:
    return FastTextPlan(description="fastText's lines", request=request)


FORMATS = [Format(("fasttext",), "fastText's lines", certainty, detect)]
