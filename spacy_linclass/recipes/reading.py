"""Reading files for a pipeline, as its training data was read, and saying what was read."""

import io
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.data.categories import true_labels
from spacy_linclass.data.cells import Cells, Columns, with_cells
from spacy_linclass.data.faults import NoLabelsError
from spacy_linclass.data.gold import all_spans, labels_of
from spacy_linclass.data.keys import CORPUS, READING
from spacy_linclass.data.origin import STANDARD_STREAM
from spacy_linclass.formats.catalog import BY_SUFFIX, recognise
from spacy_linclass.formats.columns import TEXT_NAMES, as_list, column_number, named
from spacy_linclass.formats.dataset import (
    Reading,
    as_docs,
    check_fields,
    read_labelled,
    read_unlabelled,
)
from spacy_linclass.formats.drafts import key_of
from spacy_linclass.formats.label_cells import FOUND_SEPARATOR
from spacy_linclass.formats.named_rows import check_columns, features_of, text_of
from spacy_linclass.formats.source import ReadOptions, Source
from spacy_linclass.formats.unused_columns import unused_columns
from spacy_linclass.messages import counted, first_few, logger, warn_ignored
from spacy_linclass.pipeline.components import columns_of, fields_of, known_labels

OF_LABELS = ("label_separator", "fields", "spans_key")
OF_LAYOUT = ("format", "text_column", "label_column", "header", "lines", "offsets", "sheet")
"""What the labels mean holds for any file. The layout holds only for one with the same ending."""


LABELS_NAMED = 12
SHOWN_CHARACTERS, SHOWN_ENTITIES = 70, 4


def read_docs(
    path: str | Path,
    nlp: Language,
    options: ReadOptions | None = None,
    *,
    keep_tokens: bool = False,
) -> list[Doc]:
    """Read labelled data in any format, as Docs with gold `cats` and `ents`.

    The pipeline tokenizes every text, unless `keep_tokens` is set and the file has its own tokens.
    A table is read by the columns of the pipeline's categorizer, if it has any.
    """
    reading = read_labelled(path, nlp, options or ReadOptions(), columns_of(nlp))
    check_fields([reading], reading.options.fields)
    return as_docs([reading], nlp, keep_tokens)


def doc_from_row(nlp: Language, row: Mapping[str, Any]) -> Doc:
    """A Doc for `nlp(doc)` or `nlp.pipe`, from the columns that the pipeline was trained on.

    The row is any mapping from the names of columns to cells, or a row of pandas.
    """
    named: Any = row._asdict() if hasattr(row, "_asdict") else row  # as `itertuples` gives it
    if not hasattr(named, "keys") or getattr(named, "ndim", 1) != 1:
        raise TypeError(
            f"Give one row with named cells, such as a dict, not a {type(row).__name__}."
        )
    cells, columns = {str(name): cell for name, cell in dict(named).items()}, columns_of(nlp)
    text = columns.text or (key_of(cells, None, TEXT_NAMES) or TEXT_NAMES[0],)
    check_columns(cells, (*text, *columns.features), "The row")
    return with_cells(nlp.make_doc(text_of(cells, text)), features_of(cells, columns.features))


def gold_docs(
    paths: Sequence[Path], nlp: Language, options: ReadOptions, keep_tokens: bool = False
) -> list[Doc]:
    """The first data that a new pipeline reads sets how it reads all later data."""
    readings = _read_as_in_training(paths, nlp, options)
    docs = as_docs(readings, nlp, keep_tokens)
    _describe(paths, readings, docs, is_new=not nlp.pipe_names)
    return docs


def new_docs(path: Path, nlp: Language, options: ReadOptions) -> Iterator[tuple[Doc, Cells]]:
    """Stream texts to predict on. Plain text is cut as the model's training data was: into lines,
    or not at all. The first is read at once, so that bad input fails before any output."""
    source = Source(path, options, nlp.vocab, needs_labels=False, model_columns=columns_of(nlp))
    warn_of_unread_features(nlp, options)
    name = recognise(source)
    if name == "text":
        source.options = replace(source.options, fields=None if options.format else fields_of(nlp))
        if options.lines is None and not source.is_collection:
            by_line = bool(CORPUS.get(nlp).get("documents_are_lines"))
            source.options = replace(source.options, lines=by_line)
            logger.info(
                "Each line is a document, as in training. --no-lines takes the text whole."
                if by_line
                else "The whole text is one document. --lines makes one of each line."
            )
    docs = read_unlabelled(source, name, nlp)
    if not (first := list(islice(docs, 1))):
        raise ValueError(f"{path} holds no text to read. See --format and --text-column.")
    return chain(first, docs)


def docs_with_or_without_gold(path: Path, nlp: Language, options: ReadOptions) -> list[Doc]:
    """For a trained pipeline. Categories are gold only if it knows one of them.

    Otherwise a table of texts and dates would be one of texts and labels.
    """
    piped = sys.stdin.buffer.read() if path == STANDARD_STREAM else None
    try:
        with _piping(piped), _held_warnings() as release:
            readings = _read_as_in_training([path], nlp, options)
            docs = as_docs(readings, nlp)
    except ValueError as error:
        if options.label_column:
            raise
        if not isinstance(error, NoLabelsError):
            warnings.warn(f"no labels are read. {error}", stacklevel=2)
    else:
        labels = labels_of(*docs)
        if options.label_column or any(map(all_spans, docs)) or labels & known_labels(nlp):
            warn_of_unread_features(nlp, options)
            release()
            _describe([path], readings, docs, is_new=False)
            return docs
        if labels:
            warnings.warn(
                f"no labels are read, since the model knows none of what might be some, such as "
                f"{min(labels)!r}. If they are labels, give --label-column.",
                stacklevel=2,
            )
    with _piping(piped):
        docs = [doc for doc, _ in new_docs(path, nlp, options)]
    logger.info(f"Read {counted(len(docs), 'document')} from {path}, as texts to label.")
    return docs


def warn_of_unknown_labels(nlp: Language, docs: Sequence[Doc]) -> None:
    if unknown := labels_of(*docs) - known_labels(nlp):
        problem = f"the model does not know {_listed(unknown)}, so it always misses there."
        warnings.warn(problem, stacklevel=2)


def warn_of_unread_features(nlp: Language, options: ReadOptions) -> None:
    own = columns_of(nlp).features
    for column in map(str, as_list(options.feature_column)):
        if not own or not (named(own, column) or column.isdecimal()):
            warn_ignored(f"--feature-column {column}", "no categorizer of the model reads it")


def _read_as_in_training(
    paths: Sequence[Path], nlp: Language, options: ReadOptions
) -> list[Reading]:
    """A pipeline without components keeps the options. Any other fills in those not given."""
    if nlp.pipe_names:
        readings = [_read_alike(path, nlp, options) for path in paths]
    else:
        readings = [read_labelled(path, nlp, options, Columns()) for path in paths]
        found = (each.options for each in readings if each.options.label_separator)
        first = next(found, options)
        used = {name: getattr(first, name) for name in (*OF_LABELS, *OF_LAYOUT)}
        if first.label_separator != options.label_separator:
            used[FOUND_SEPARATOR] = True
        READING.set(nlp, {"suffix": paths[0].suffix.lower(), **used})
    check_fields(readings, options.fields)
    return readings


def _read_alike(path: Path, nlp: Language, options: ReadOptions) -> Reading:
    kept = dict(READING.get(nlp))
    # A categorizer knows its text columns by name, and finds them in any order.
    if columns_of(nlp).text not in [(), (kept.get("text_column"),)]:
        kept["text_column"] = None

    def read(names: tuple[str, ...]) -> Reading:
        recalled = {
            n: kept[n] for n in names if getattr(options, n) is None and kept.get(n) is not None
        }
        found = [FOUND_SEPARATOR] * (FOUND_SEPARATOR in kept and "label_separator" in recalled)
        completed = replace(options, **recalled)
        return read_labelled(path, nlp, completed, columns_of(nlp), (*recalled, *found))

    def attempt(names: tuple[str, ...]) -> Reading:
        with _held_warnings() as release:
            reading = read(names)
        release()
        return reading

    has_layout = any(kept.get(name) is not None for name in OF_LAYOUT)
    if has_layout and path != STANDARD_STREAM and kept["suffix"] == path.suffix.lower():
        with suppress(ValueError):  # if this file lacks those columns, it must tell its own
            return attempt((*OF_LABELS, *OF_LAYOUT))
    label = kept.get("label_column")
    if label and column_number(label) is None and path.suffix.lower() in BY_SUFFIX:
        with suppress(ValueError):  # a name, unlike a number, holds in any table
            return attempt((*OF_LABELS, "label_column"))
    return read(OF_LABELS)


@contextmanager
def _held_warnings() -> Iterator[Callable[[], None]]:
    """For an attempt, which may warn of every row before it fails. Gives what lets them out."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")

        def release() -> None:
            for each in caught:
                warnings.warn(each.message, stacklevel=2)

        yield release


@contextmanager
def _piping(data: bytes | None) -> Iterator[None]:
    """Standard input holds `data` afresh, so that it can be read a second time."""
    original = sys.stdin
    sys.stdin = original if data is None else io.TextIOWrapper(io.BytesIO(data))
    try:
        yield
    finally:
        sys.stdin = original


def _describe(
    paths: Sequence[Path], readings: Sequence[Reading], docs: Sequence[Doc], *, is_new: bool
) -> None:
    for path, reading in zip(paths, readings, strict=True):
        documents = counted(len(reading.records), "document")
        logger.info(f"Read {documents} from {path}, as {reading.description}.")
        if reading.unused and is_new:
            logger.info(unused_columns(reading))
    logger.info(f"The first: {_shown(docs[0])}")
    if labels := {label for doc in docs for label in doc.cats}:
        logger.info(f"Categories: {_listed(labels)}.")
    if mentions := [entity.label_ for doc in docs for entity in all_spans(doc)]:
        logger.info(f"Entities: {len(mentions):,} with {_listed(set(mentions))}.")
        if not (docs[1:] or readings[0].options.lines) and "lines" in readings[0].format.options:
            logger.info("If each line is a document of its own, give --lines.")


def _shown(doc: Doc) -> str:
    def cut(text: str) -> str:
        return repr(text[:SHOWN_CHARACTERS] + "..." * (len(text) > SHOWN_CHARACTERS))

    gold = [*true_labels(doc.cats)[:LABELS_NAMED]]
    gold += [f"{cut(entity.text)} as {entity.label_}" for entity in all_spans(doc)[:SHOWN_ENTITIES]]
    n_more = len(all_spans(doc)) - SHOWN_ENTITIES
    more = f" and {n_more:,} more" * (n_more > 0)
    return f"{cut(doc.text)}, with {', '.join(gold) or 'no label'}{more}."


def _listed(labels: set[str]) -> str:
    return f"{counted(len(labels), 'label')} ({first_few(labels, LABELS_NAMED)})"
