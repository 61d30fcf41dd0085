"""The formats by name, and the one place that chooses among them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath

from spacy_linclass.data.faults import IDLE_OPTIONS, warn
from spacy_linclass.data.origin import STANDARD_STREAM, Origin
from spacy_linclass.data.record import Record
from spacy_linclass.formats import (
    brat,
    conll,
    docbin,
    fasttext,
    inline,
    jsonl,
    plain,
    table,
    workbook,
)
from spacy_linclass.formats.files import file_names
from spacy_linclass.formats.format import Certainty, Format
from spacy_linclass.formats.source import Source, as_flag

MODULES = (table, workbook, jsonl, fasttext, conll, brat, plain, inline, docbin)
FORMATS: dict[str, Format] = {each.name: each for module in MODULES for each in module.FORMATS}
BY_SUFFIX = {suffix: each for each in FORMATS.values() for suffix in each.suffixes}


def recognise(source: Source) -> str:
    """The format that the user named, else the one that is surest of the data."""
    if (given := source.options.format) is not None:
        if given.lower() not in FORMATS:
            raise ValueError(f"Unknown --format {given!r}. Use: {', '.join(FORMATS)}.")
        return given.lower()
    if told := _told_by_endings(source):
        return told.name
    certainties = {each.name: each.certainty(source) for each in _candidates(source)}
    highest = max(certainties.values())
    surest = [FORMATS[name] for name, certainty in certainties.items() if certainty == highest]
    if len(surest) > 1 and highest > Certainty.POSSIBLE:
        raise ValueError(
            f"{source.name} could be {' or '.join(each.description for each in surest)}. Say "
            f"which: {' or '.join(f'--format {each.name}' for each in surest)}."
        )
    return surest[0].name


def read_records(source: Source, name: str) -> Iterator[Record]:
    each = FORMATS[name]
    _warn_of_idle_options(source, each)
    if each.reads_folders or not source.is_collection:
        yield from _read_file(source, each)
    elif source.path.is_dir():
        for file in file_names(source.path, "*" if each.is_text else f"*{each.suffixes[0]}"):
            yield from _read_file(replace(source, path=source.path / file), each)
    else:
        raise ValueError(f"{source.name} is an archive. Unpack it to read {each.description}.")


def _read_file(source: Source, chosen: Format) -> Iterator[Record]:
    """WebAnno's TSV would pass for columns, with `PER[1]` and `PER[2]` as two labels."""
    has_columns = source.needs_labels and chosen.is_text and chosen.has_columns
    if has_columns and "".join(source.head(1)).startswith("#FORMAT=WebAnno"):
        raise ValueError(
            f"{source.name} is WebAnno TSV, which is not read. Export it from WebAnno or "
            "INCEpTION as CoNLL 2002."
        )
    return chosen.read(source)


def _warn_of_idle_options(source: Source, chosen: Format) -> None:
    for name in sorted({name for each in FORMATS.values() for name in each.options}):
        if getattr(source.options, name) is not None and name not in (
            *chosen.options,
            *source.recalled,
        ):
            problem = f"{as_flag(name)} does not apply to {chosen.description}"
            warn(Origin(source.name), IDLE_OPTIONS, f"{problem}, and is ignored")


def _candidates(source: Source) -> list[Format]:
    """Flags, or an ending such as .tsv, say that the data has columns."""
    formats = [each for each in FORMATS.values() if each.is_text]
    if source.is_collection:
        return [each for each in formats if each.reads_folders]
    if source.suffix in jsonl.SUFFIXES:
        return [FORMATS["jsonl"]]
    if source.has_column_flags or source.suffix in BY_SUFFIX:
        return [each for each in formats if each.has_columns]
    if source.path == STANDARD_STREAM and not source.needs_labels:
        # To look further would hold back the answer to the first line.
        return [FORMATS["jsonl"], FORMATS["text"]]
    return formats


def _told_by_endings(source: Source) -> Format | None:
    """A format that is not text, for a file or for a folder of such files."""
    if not source.is_collection:
        named = BY_SUFFIX.get(source.suffix)
        return named if named and not named.is_text else None
    names = file_names(source.path, warns=False) if source.path.is_dir() else []
    kinds = Counter(BY_SUFFIX.get(PurePath(name).suffix.lower()) for name in names)
    commonest = max(kinds, key=kinds.__getitem__, default=None)
    if commonest is None or commonest.reads_folders:
        return None
    if commonest.name != "spacy":
        raise ValueError(
            f"{source.name} holds {commonest.name} files. Give one of them, or --format "
            f"{commonest.name} for all."
        )
    return commonest
