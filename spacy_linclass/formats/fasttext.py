"""fastText's lines: `__label__spam Win a prize`."""

import re
from collections.abc import Iterator

from spacy_linclass.data.categories import as_cats
from spacy_linclass.data.origin import Origin
from spacy_linclass.data.record import Record
from spacy_linclass.formats.format import Certainty, Format
from spacy_linclass.formats.source import Source

LABEL = re.compile(r"(?<!\S)__label__(\S*)\s*")


def read_fasttext(source: Source) -> Iterator[Record]:
    for number, line in source.lines():
        if line.strip():
            text, cats = LABEL.sub("", line).strip(), as_cats(LABEL.findall(line))
            yield Record(Origin(source.name, number), text, cats or None)


def certainty(source: Source) -> Certainty:
    lines = [line for line in source.head() if line.strip()]
    is_labelled = 2 * sum(bool(LABEL.search(line)) for line in lines) > len(lines)
    # In a .csv or .tsv file, __label__ may just be how the cells of one column begin.
    return Certainty.SURE if is_labelled and source.suffix not in (".csv", ".tsv") else Certainty.NO


FORMATS = [Format("fasttext", "fastText's lines", read_fasttext, certainty)]
