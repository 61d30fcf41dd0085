"""brat's standoff files: a text in `name.txt`, and its annotation in `name.ann`."""

import io
import re
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path

from spacy_linclass.data.categories import clean_label
from spacy_linclass.data.faults import BROKEN_TAGS, SKIPPED, leave_out, warn
from spacy_linclass.data.origin import Origin
from spacy_linclass.data.record import Record
from spacy_linclass.formats.files import archive_files, decoded_lines, file_names
from spacy_linclass.formats.format import Certainty, Format
from spacy_linclass.formats.offsets import (
    UNITS,
    Mark,
    as_mentions,
    doubled_in,
    given_unit,
    n_quoted,
    recounted,
)
from spacy_linclass.formats.source import Source

OFFSETS = r"\d{1,9}[ \xa0]\d{1,9}"
ENTITY = re.compile(rf"T\S*\s+([^\t]+?)[ \xa0]({OFFSETS}(?:; ?{OFFSETS})*)(?:\s(.*))?")
OTHER = re.compile(r"[REAMN#*]\S*\s")
"""Relations, events, attributes, normalizations, notes and equivalences."""


def read_brat(source: Source) -> Iterator[Record]:
    present, read = _files(source)
    for name in sorted(present):
        stem = name[: -len(".txt")]
        if name.endswith(".ann") and f"{stem}.txt" not in present:
            leave_out(Origin(name), SKIPPED, "the file has no .txt beside it")
        elif name.endswith(".txt") and source.needs_labels and f"{stem}.ann" in present:
            yield _annotated(read, name, f"{stem}.ann", source)
        elif name.endswith(".txt"):
            yield Record(Origin(name), "".join(_lines(read(name), name, source)))


def _files(source: Source) -> tuple[set[str], Callable[[str], bytes]]:
    """The files' names, and a reader of their bytes: offsets may count what decoding drops."""
    if not source.is_collection:
        pair = (source.path.with_suffix(ending) for ending in (".ann", ".txt"))
        return {str(file) for file in pair if file.is_file()}, lambda name: Path(name).read_bytes()
    if source.path.is_dir():
        return set(file_names(source.path)), lambda name: (source.path / name).read_bytes()
    contents = dict(archive_files(source.path))
    return set(contents), contents.__getitem__


def _lines(data: bytes, name: str, source: Source) -> Iterator[str]:
    return decoded_lines(io.BytesIO(data), name, source.options.encoding)


def _annotated(read: Callable[[str], bytes], name: str, ann_name: str, source: Source) -> Record:
    text = "".join(_lines(data := read(name), name, source))
    lines = enumerate(_lines(read(ann_name), ann_name, source), start=1)
    marks = [mark for number, line in lines for mark in _marks(line, Origin(ann_name, number))]
    saved = data.decode(source.options.encoding)
    readings = (recounted(marks, doubled) for doubled in _countings(text, saved, source))
    marks = max(readings, key=lambda reading: n_quoted(text, reading))
    return Record(Origin(name), text, mentions=as_mentions(text, _joined(marks, text), ann_name))


def _marks(line: str, origin: Origin) -> Iterator[Mark]:
    """A mark for each fragment of an entity. The line gives their texts, joined by spaces."""
    if entity := ENTITY.fullmatch(line.strip()):
        label, offsets, quote = entity.groups()
        fragments = [tuple(map(int, each.split())) for each in offsets.split(";")]
        for start, end in fragments:
            part = quote if len(fragments) == 1 else quote and quote[: end - start]
            yield Mark(start, end, clean_label(label), origin, part)
            quote = quote and quote[end - start + 1 :]
    elif line.strip() and not OTHER.match(line):
        leave_out(origin, BROKEN_TAGS, "the line is not an id, a label and offsets")


def _countings(text: str, saved: str, source: Source) -> Iterator[list[int]]:
    """The characters of `text` that may have counted as two, with brat's own way first.

    brat counts a CR and a byte-order mark, but the text may have gained or lost them since.
    """
    breaks = [match.start() for match in re.finditer("\n", text)]
    endings = re.findall(r"\r\n|\r|\n", saved)
    with_cr = [at for at, ending in zip(breaks, endings, strict=True) if ending == "\r\n"]
    unit = given_unit(source)
    for each, line_breaks, mark in product(
        [unit] if unit else UNITS,
        (with_cr, [], breaks),
        ([-1], []) if saved.startswith("\ufeff") else ([],),
    ):
        yield [*mark, *line_breaks, *doubled_in(text, each)]


def _joined(marks: list[Mark], text: str) -> list[Mark]:
    """brat cuts a span at each line break. Fragments with words between them stay apart."""
    result: list[Mark] = []
    for mark in marks:
        if result and (last := result[-1]).origin == mark.origin:
            if last.end <= mark.start and not text[last.end : mark.start].strip():
                result[-1] = last._replace(end=mark.end, quote=None)
                continue
            problem = f"the {mark.label} is discontinuous, so each of its parts is an entity"
            warn(mark.origin, BROKEN_TAGS, problem)
        result.append(mark)
    return result


def certainty(source: Source) -> Certainty:
    if not source.is_collection:
        is_text = source.suffix == ".txt" and source.needs_labels
        is_pair = source.suffix == ".ann" or (is_text and source.path.with_suffix(".ann").is_file())
        return Certainty.SURE if is_pair else Certainty.NO
    names = file_names(source.path, warns=False) if source.path.is_dir() else source.all_texts
    texts = {name.removesuffix(".txt") for name in names if name.endswith(".txt")}
    has_pair = any(name.endswith(".ann") and name.removesuffix(".ann") in texts for name in names)
    return Certainty.SURE if has_pair else Certainty.NO


FORMATS = [
    Format("brat", "brat standoff", read_brat, certainty, options=("offsets",), reads_folders=True)
]
