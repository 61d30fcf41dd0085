"""brat's standoff files: a text in `name.txt`, and its annotation in `name.ann`."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path

from spacy_linclass.data.categories import clean_label
from spacy_linclass.data.faults import BROKEN_TAGS, SKIPPED, leave_out, warn
from spacy_linclass.data.origin import Origin
from spacy_linclass.data.record import Record
from spacy_linclass.formats.files import decoded_lines
from spacy_linclass.formats.offsets import (
    CHARACTER_UNITS,
    Mark,
    Unit,
    as_mentions,
    doubled_in,
    given_unit,
    n_quoted,
    recounted,
)
from spacy_linclass.formats.options import Request
from spacy_linclass.formats.plan import Certainty, Format, Plan
from spacy_linclass.formats.source import Source

OFFSETS = r"\d{1,9}[ \xa0]\d{1,9}"
ENTITY = re.compile(rf"T\S*\s+([^\t]+?)[ \xa0]({OFFSETS}(?:; ?{OFFSETS})*)(?:\s(.*))?")
OTHER = re.compile(r"[REAMN#*]\S*\s")
"""Relations, events, attributes, normalizations, notes and equivalences."""


@dataclass(frozen=True, kw_only=True)
class BratPlan(Plan):
    """Pairs of a .txt and an .ann."""

    unit: Unit | None

    def read(self, source: Source) -> Iterator[Record]:
        present, read = _files(source)
        for name in sorted(present):
            stem = name[: -len(".txt")]
            if name.endswith(".ann") and f"{stem}.txt" not in present:
                leave_out(Origin(name), SKIPPED, "the file has no .txt beside it")
            elif name.endswith(".txt"):
                text = "".join(_lines(data := read(name), name, source))
                record, ann = Record(Origin(name), text), f"{stem}.ann"
                if self.request.needs_labels and ann in present:
                    lines = enumerate(_lines(read(ann), ann, source), start=1)
                    marks = [x for number, line in lines for x in _marks(line, Origin(ann, number))]
                    countings = _countings(text, data.decode(source.encoding), self.unit)
                    marks = max(
                        (recounted(marks, x) for x in countings), key=partial(n_quoted, text)
                    )
                    mentions = as_mentions(text, _joined(marks, text, ann), ann)
                    record = record._replace(mentions=mentions, mentions_file=ann)
                yield record


def _files(source: Source) -> tuple[set[str], Callable[[str], bytes]]:
    """The files' names, and a reader of their bytes: offsets may count what decoding drops."""
    if not source.is_collection:
        pair = (source.path.with_suffix(ending) for ending in (".ann", ".txt"))
        return {str(file) for file in pair if file.is_file()}, lambda name: Path(name).read_bytes()
    return set(source.files), source.read_bytes


def _lines(data: bytes, name: str, source: Source) -> Iterator[str]:
    return decoded_lines(io.BytesIO(data), name, source.encoding)


def _marks(line: str, origin: Origin) -> Iterator[Mark]:
    """A mark for each fragment of an entity. The line gives their texts, joined by spaces."""
    if entity := ENTITY.fullmatch(line.strip()):
        label, offsets, quote = entity.groups()
        fragments = [tuple(map(int, each.split())) for each in offsets.split(";")]
        for start, end in fragments:
            part = quote if len(fragments) == 1 else quote and quote[: end - start]
            yield Mark(start, end, clean_label(label), origin.line or 0, part)
            quote = quote and quote[end - start + 1 :]
    elif line.strip() and not OTHER.match(line):
        leave_out(origin, BROKEN_TAGS, "the line is not an id, a label and offsets")


def _countings(text: str, saved: str, unit: Unit | None) -> Iterator[list[int]]:
    """The characters of `text` that may have counted as two, with brat's own way first.

    brat counts a CR and a byte-order mark, but the text may have gained or lost them since.
    """
    breaks = [match.start() for match in re.finditer("\n", text)]
    endings = re.findall(r"\r\n|\r|\n", saved)
    with_cr = [at for at, ending in zip(breaks, endings, strict=True) if ending == "\r\n"]
    for each, line_breaks, mark in product(
        [unit] if unit else CHARACTER_UNITS,
        (with_cr, [], breaks),
        ([-1], []) if saved.startswith("\ufeff") else ([],),
    ):
        yield [*mark, *line_breaks, *doubled_in(text, each)]


def _joined(marks: list[Mark], text: str, file: str) -> list[Mark]:
    """brat cuts a span at each line break. Fragments with words between them stay apart."""
    result: list[Mark] = []
    for mark in marks:
        if result and (last := result[-1]).line == mark.line:
            if last.end <= mark.start and not text[last.end : mark.start].strip():
                result[-1] = replace(last, end=mark.end, quote=None)
                continue
            problem = f"the {mark.label} is discontinuous, so each of its parts is an entity"
            warn(Origin(file, mark.line), BROKEN_TAGS, problem)
        result.append(mark)
    return result


def certainty(source: Source, request: Request) -> Certainty:
    if not source.is_collection:
        is_text = source.suffix == ".txt" and request.needs_labels
        is_pair = source.suffix == ".ann" or (is_text and source.path.with_suffix(".ann").is_file())
        return Certainty.SURE if is_pair else Certainty.NO
    names, _ = _files(source)
    has_pair = any(name.endswith(".ann") and f"{name[:-4]}.txt" in names for name in names)
    return Certainty.SURE if has_pair else Certainty.NO


def detect(source: Source, request: Request) -> Plan:
    return BratPlan(description="brat standoff", request=request, unit=given_unit(request))


FORMATS = [
    Format(("brat",), "brat standoff", certainty, detect, options=("offsets",), reads_folders=True)
]
