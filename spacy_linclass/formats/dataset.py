"""From a user's files to Docs: with their gold labels for training, or bare for prediction."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.formats.catalog import FORMATS, read_records, recognise
from spacy_linclass.formats.data_warnings import DOUBTS, SKIPPED, Place, leave_out, warn
from spacy_linclass.formats.files import check_size, file_names
from spacy_linclass.formats.gold_spans import gold_key
from spacy_linclass.formats.mentions import LOST, set_mentions
from spacy_linclass.formats.records import Record
from spacy_linclass.formats.source import STANDARD_INPUT, ReadOptions, Source, as_flag
from spacy_linclass.textcat.labels import MAX_LABELS, true_labels


class Reading(NamedTuple):
    """Gold Docs, and how they were read."""

    docs: list[Doc]
    description: str
    options: ReadOptions
    """With the separator of labels that the reader has found, if it has."""


def read_docs(
    path: str | Path,
    nlp: Language,
    options: ReadOptions | None = None,
    *,
    keep_tokens: bool = False,
) -> list[Doc]:
    """Read labelled data in any format, as Docs with gold `cats` and `ents`.

    The pipeline tokenizes every text, unless `keep_tokens` is set and the file has its own tokens.
    """
    return read_labelled(path, nlp, options or ReadOptions(), keep_tokens).docs


def read_labelled(
    path: str | Path,
    nlp: Language,
    options: ReadOptions,
    keep_tokens: bool = False,
    recalled: tuple[str, ...] = (),
) -> Reading:
    source = Source(Path(path), options, nlp.vocab, needs_labels=True, recalled=recalled)
    _check_total_size(source)
    name = recognise(source)
    if name == "text":
        raise ValueError(
            f"{source.name} holds no labels in a format that is recognised. Name it with --format: "
            f"{', '.join(each for each in FORMATS if each != name)}."
        )
    records = [record for record in read_records(source, name) if _is_usable(record)]
    if not records:
        raise ValueError(
            f"{source.name}, read as {FORMATS[name].description}, holds no text with a label. See "
            "--format, --text-column and --label-column."
        )
    key = options.spans_key or gold_key([r.doc for r in records if r.doc is not None], None)
    options = replace(options, spans_key=key)
    records = _with_fields_only(records, source)
    _check_labels(records, source)
    docs = [_with_entities(record, nlp, keep_tokens, key) for record in records]
    for doc, cats in zip(docs, _completed([record.cats for record in records]), strict=True):
        doc.cats = cats
    if source.label_separator and options.label_separator is None:
        options = replace(options, label_separator=source.label_separator)
    description = f"{FORMATS[name].description} {source.details}".strip()
    if flags := [
        as_flag(each) for each in recalled if each in ("fields", "format", *FORMATS[name].options)
    ]:
        description += f", with the {' and '.join(flags)} of training"
    return Reading(docs, description, options)


def read_unlabelled(source: Source, name: str, nlp: Language) -> Iterator[tuple[Doc, str]]:
    """Stream each text as a Doc, with its id."""
    for record in read_records(source, name):
        yield _tokenized(record, nlp), record.id


def _check_total_size(source: Source) -> None:
    if source.path != STANDARD_INPUT:
        is_folder = source.is_collection and source.path.is_dir()
        names = file_names(source.path, warns=False) if is_folder else [""]
        check_size(source.name, sum((source.path / name).stat().st_size for name in names))


def _is_usable(record: Record) -> bool:
    has_label = record.cats is not None or record.mentions is not None
    if not (record.text.strip() and has_label):
        what = "file" if record.place.line is None else "row"
        leave_out(record.place, SKIPPED, f"the {what} has no {'text' if has_label else 'label'}")
        return False
    return True


def _with_fields_only(records: list[Record], source: Source) -> list[Record]:
    if (fields := source.options.fields) is None:
        return records
    found = {mention.label for record in records for mention in record.mentions or ()}
    if (strangers := set(fields) - found) and "fields" not in source.recalled:
        raise ValueError(f"--fields names {sorted(strangers)}, which {source.name} does not mark.")
    for record in records:
        if record.doc is not None:
            others = [entity for entity in record.doc.ents if entity.label_ not in fields]
            record.doc.set_ents([], outside=others, default="unmodified")
            if LOST in record.doc.user_data:
                record.doc.user_data[LOST] = [
                    m for m in record.doc.user_data[LOST] if m[2] in fields
                ]
    return [
        replace(r, mentions=r.mentions and tuple(m for m in r.mentions if m.label in fields))
        for r in records
    ]


def _check_labels(records: Sequence[Record], source: Source) -> None:
    first_seen: dict[str, Place] = {}
    sizes: Counter[str] = Counter()
    for record in records:
        sizes.update(true_labels(record.cats or {}))
        for label in (*(record.cats or ()), *(m.label for m in record.mentions or ())):
            first_seen.setdefault(label, record.place)
    if len(first_seen) > MAX_LABELS:
        raise ValueError(
            f"{source.name} has {len(first_seen):,} labels, and the limit is {MAX_LABELS:,}. Is "
            "--label-column right?"
        )
    if len(sizes) >= 5 and 10 * len(sizes) > 9 * len(records):
        warn(Place(source.name), DOUBTS, "nearly every label differs, so check --label-column")
    spelled: dict[str, str] = {}
    for label, place in first_seen.items():
        if (other := spelled.setdefault(_likeness(label), label)) != label:
            what = "case" if other.casefold() == label.casefold() else "spelling"
            warn(place, DOUBTS, f"the labels {other!r} and {label!r} differ only in {what}")
        elif sizes[label] == 1 and sizes.total() > 5 * len(sizes):
            warn(place, DOUBTS, f"no other document has the label {label!r}")


def _likeness(label: str) -> str:
    """The same for `Lost card`, `lost_card.` and its full-width letters, or for 1 and 1.0."""
    plain = unicodedata.normalize("NFKC", label).casefold().removesuffix(".0").rstrip(".")
    return re.sub(r"(?<=\w)[ _-](?=\w)", "", plain)


def _completed(all_cats: Sequence[dict[str, float] | None]) -> Iterator[dict[str, float]]:
    """A label that a row does not name is false, unless the data is multi-label and says "false"
    elsewhere: then it is unknown."""
    given = [cats for cats in all_cats if cats is not None]
    n_true = [len(true_labels(cats)) for cats in given]
    lists_true_only = sum(n_true) == sum(map(len, given))
    labels = sorted({label for cats in given for label in cats})
    rest = dict.fromkeys(labels, 0.0) if lists_true_only or set(n_true) == {1} else {}
    return ({} if cats is None else rest | cats for cats in all_cats)


def _with_entities(record: Record, nlp: Language, keep_tokens: bool, spans_key: str | None) -> Doc:
    doc = record.doc if keep_tokens and record.doc is not None else _tokenized(record, nlp)
    if record.mentions is None or (doc is record.doc and spans_key is None):
        return doc
    return set_mentions(doc, record.mentions, record.place.file, record.unknown, spans_key)


def _tokenized(record: Record, nlp: Language) -> Doc:
    if len(record.text) > nlp.max_length:
        raise ValueError(
            f"{record.place}: the text has {len(record.text):,} characters, and spaCy's limit is "
            f"{nlp.max_length:,}. Split it, or give --lines if each line is a document."
        )
    return nlp.make_doc(record.text)
