"""The formats by name, and how each is recognised."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import PurePath

from spacy_linclass.formats.conll import looks_like_conll, read_conll
from spacy_linclass.formats.docbin import read_docbin
from spacy_linclass.formats.fasttext import looks_like_fasttext, read_fasttext
from spacy_linclass.formats.files import file_names
from spacy_linclass.formats.inline import fields_in, looks_like_inline, read_tagged
from spacy_linclass.formats.jsonl import looks_like_jsonl, read_jsonl
from spacy_linclass.formats.plain import folders_of, read_folders, read_plain
from spacy_linclass.formats.records import Record
from spacy_linclass.formats.source import STANDARD_INPUT, Source
from spacy_linclass.formats.table import looks_like_table, read_table


@dataclass(frozen=True)
class Format:
    """A reader, and how to tell its files."""

    description: str
    read: Callable[[Source], Iterator[Record]]
    suffixes: tuple[str, ...] = ()
    looks_like: Callable[[Source], bool] = lambda source: False
    """Asked, in the order of the catalog, where the suffix does not tell."""
    reads_folders: bool = False


FORMATS = {
    "spacy": Format("spaCy's Docs", read_docbin, (".spacy",)),
    "jsonl": Format("JSON lines", read_jsonl, (".jsonl", ".ndjson", ".json"), looks_like_jsonl),
    "fasttext": Format("fastText's lines", read_fasttext, (), looks_like_fasttext),
    "conll": Format("CoNLL columns", read_conll, (".conll", ".iob", ".iob2"), looks_like_conll),
    "inline": Format("inline tags", read_tagged, (), looks_like_inline, reads_folders=True),
    "csv": Format("a table", read_table, (".csv",), looks_like_table),
    "tsv": Format("a table", read_table, (".tsv",)),
    "folders": Format("a folder for each label", read_folders, reads_folders=True),
    "text": Format("plain text", read_plain, reads_folders=True),
}
BY_SUFFIX = {suffix: name for name, each in FORMATS.items() for suffix in each.suffixes}


def recognise(source: Source) -> str:
    options = source.options
    if options.format is not None:
        if options.format.lower() not in FORMATS:
            raise ValueError(f"Unknown --format {options.format!r}. Use: {', '.join(FORMATS)}.")
        return options.format.lower()
    if source.is_collection:
        return _recognise_collection(source)
    if name := BY_SUFFIX.get(source.path.suffix.lower()):
        return "conll" if name == "tsv" and looks_like_conll(source) else name
    has_columns = options.text_column is not None or options.delimiter is not None
    if source.path == STANDARD_INPUT and not (source.needs_labels or has_columns):
        # To look further would hold back the answer to the first line.
        return "jsonl" if looks_like_jsonl(source) else "text"
    found = (name for name, each in FORMATS.items() if each.looks_like(source))
    return next(found, "csv" if has_columns else "text")


def read_records(source: Source, name: str) -> Iterator[Record]:
    each = FORMATS[name]
    if name == "tsv" and source.options.format and source.options.delimiter is None:
        source.options = replace(source.options, delimiter="\t")
    if each.reads_folders or not source.is_collection:
        yield from each.read(source)
    elif source.path.is_dir():
        for file in file_names(source.path, "*.spacy" if name == "spacy" else "*"):
            yield from each.read(replace(source, path=source.path / file))
    else:
        raise ValueError(f"{source.name} is an archive. Unpack it to read {each.description}.")


def _recognise_collection(source: Source) -> str:
    names = file_names(source.path, warns=False) if source.path.is_dir() else []
    kinds = Counter(BY_SUFFIX.get(PurePath(name).suffix.lower()) for name in names)
    if (kind := max(kinds, key=kinds.__getitem__, default=None)) == "spacy":
        return "spacy"
    if kind:
        raise ValueError(
            f"{source.name} holds {kind} files. Give one of them, or --format {kind} for all."
        )
    if not source.needs_labels:
        return "text"
    n_tagged = sum(bool(fields_in(text)) for text in source.all_texts.values())
    has_folders = len({folders[0] for folders in folders_of(source).values() if folders}) > 1
    if has_folders and n_tagged and source.options.fields is None:
        raise ValueError(
            f"{source.name} has subfolders, and {n_tagged} of its files hold tags. Say which are "
            "the labels: --format folders or --format inline."
        )
    return "inline" if n_tagged else "folders" if has_folders else "text"
