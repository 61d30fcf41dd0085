"""From a user's files to Docs: with their gold labels for training, or bare for prediction."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.data.cells import Cells, Columns, with_cells
from spacy_linclass.data.faults import SKIPPED, NoLabelsError, leave_out
from spacy_linclass.data.gold import gold_key, set_mentions
from spacy_linclass.data.keys import LOST_MENTIONS, TEXT_COLUMNS
from spacy_linclass.data.origin import STANDARD_STREAM, set_origin
from spacy_linclass.data.record import Record
from spacy_linclass.formats.catalog import FORMATS, read_records, recognise
from spacy_linclass.formats.combining import completed_cats, warn_of_unmarked_fields
from spacy_linclass.formats.data_checks import check_features, check_labels
from spacy_linclass.formats.files import check_size, file_names
from spacy_linclass.formats.format import Format
from spacy_linclass.formats.named_rows import cell_named, cell_text
from spacy_linclass.formats.source import ReadOptions, Source, as_flag


class Reading(NamedTuple):
    """One file's gold, and how it was read."""

    name: str
    format: Format
    records: list[Record]
    description: str
    unused: list[str]
    """The columns that were left."""
    options: ReadOptions
    """The given ones, with any label separator and spans key that the reader has found."""


def read_labelled(
    path: str | Path,
    nlp: Language,
    options: ReadOptions,
    columns: Columns,
    recalled: tuple[str, ...] = (),
) -> Reading:
    source = Source(Path(path), options, nlp.vocab, True, recalled, columns)
    _check_total_size(source)
    name = recognise(source)
    if name == "text":
        raise NoLabelsError(
            f"{source.name} holds no labels in a format that is recognised. Name it with --format: "
            f"{', '.join(each for each in FORMATS if each != name)}."
        )
    records = [record for record in read_records(source, name) if _is_usable(record, options)]
    if not records:
        raise ValueError(
            f"{source.name}, read as {FORMATS[name].description}, holds no text with a label. See "
            "--format, --text-column and --label-column."
        )
    if FORMATS[name].has_columns and any(record.mentions for record in records):
        source.check_offsets_have_one_text()
    key = options.spans_key or gold_key([r.doc for r in records if r.doc is not None], None)
    options = replace(options, spans_key=key)
    if source.label_separator and options.label_separator is None:
        options = replace(options, label_separator=source.label_separator)
    description = f"{FORMATS[name].description} {source.details}".strip()
    if flags := [
        as_flag(each) for each in recalled if each in ("fields", "format", *FORMATS[name].options)
    ]:
        description += f", with the {' and '.join(flags)} of training"
    return Reading(source.name, FORMATS[name], records, description, source.unused, options)


def as_docs(readings: Sequence[Reading], nlp: Language, keep_tokens: bool = False) -> list[Doc]:
    """The files as one data set."""
    name = " with ".join(reading.name for reading in readings)
    files = [_with_fields_only(reading.records, reading.options.fields) for reading in readings]
    records = [record for file in files for record in file]
    check_labels(records, name)
    check_features(records, name)
    warn_of_unmarked_fields({r.name: file for r, file in zip(readings, files, strict=True)})
    key = next(filter(None, (reading.options.spans_key for reading in readings)), None)
    docs = [_with_entities(record, nlp, keep_tokens, key) for record in records]
    for doc, record, cats in zip(docs, records, completed_cats(files), strict=True):
        _with_origin(doc, record).cats = cats
    return docs


def check_fields(readings: Sequence[Reading], fields: Sequence[str] | None) -> None:
    """Refuse an entity label in --fields that no file marks."""
    found = {m.label for each in readings for r in each.records for m in r.mentions or ()}
    if unknown := set(fields or ()) - found:
        name = " with ".join(reading.name for reading in readings)
        raise ValueError(f"--fields names {sorted(unknown)}, which {name} does not mark.")


def read_unlabelled(source: Source, name: str, nlp: Language) -> Iterator[tuple[Doc, Cells]]:
    """Stream each text as a Doc, with its row but for the `id` and `text` that the Doc holds."""
    for record in read_records(source, name):
        cells = dict(record.cells)
        if source.options.id_column in (None, "id") and record.origin.own_id is not None:
            cells.pop("id", None)
        if record.text_columns == ("text",):
            cells.pop("text", None)
        yield _with_origin(_tokenized(record, nlp), record), cells


def _with_origin(doc: Doc, record: Record) -> Doc:
    joined = record.text_columns if record.text_columns[1:] else ()
    set_origin(doc, record.origin, [cell_text(cell_named(record.cells, name)) for name in joined])
    return doc


def _check_total_size(source: Source) -> None:
    if source.path != STANDARD_STREAM:
        is_folder = source.is_collection and source.path.is_dir()
        names = file_names(source.path, warns=False) if is_folder else [""]
        check_size(source.name, sum((source.path / name).stat().st_size for name in names))


def _is_usable(record: Record, options: ReadOptions) -> bool:
    has_label = options.keep_unlabelled or record.cats is not None or record.mentions is not None
    if not (record.text.strip() and has_label):
        what = "file" if record.origin.line is None else "row"
        leave_out(record.origin, SKIPPED, f"the {what} has no {'text' if has_label else 'label'}")
        return False
    return True


def _with_fields_only(records: list[Record], fields: Sequence[str] | None) -> list[Record]:
    if fields is None:
        return records
    for record in records:
        if record.doc is not None:
            others = [entity for entity in record.doc.ents if entity.label_ not in fields]
            record.doc.set_ents([], outside=others, default="unmodified")
            lost = LOST_MENTIONS.get(record.doc)
            LOST_MENTIONS.set(record.doc, [each for each in lost if each[2] in fields])
    return [
        replace(r, mentions=r.mentions and tuple(m for m in r.mentions if m.label in fields))
        for r in records
    ]


def _with_entities(record: Record, nlp: Language, keep_tokens: bool, spans_key: str | None) -> Doc:
    doc = record.doc if keep_tokens and record.doc is not None else _tokenized(record, nlp)
    if record.mentions is None or (doc is record.doc and spans_key is None):
        return doc
    return set_mentions(doc, record.mentions, record.origin.file, record.unknown, spans_key)


def _tokenized(record: Record, nlp: Language) -> Doc:
    if len(record.text) > nlp.max_length:
        raise ValueError(
            f"{record.origin}: the text has {len(record.text):,} characters, and spaCy's limit is "
            f"{nlp.max_length:,}. Split it, or give --lines if each line is a document."
        )
    doc = with_cells(nlp.make_doc(record.text), record.features)
    TEXT_COLUMNS.set(doc, list(record.text_columns))
    return doc
