"""Reading a command's input, and saying what was read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.cli.messages import say, say_ignored, sum_up_warnings
from spacy_linclass.cli.options import DataFlags, InputFlags
from spacy_linclass.cli.unused_columns import unused_columns
from spacy_linclass.display.tables import first_few
from spacy_linclass.display.words import counted
from spacy_linclass.formats.catalog import recognise
from spacy_linclass.formats.columns import named
from spacy_linclass.formats.dataset import Origin, as_docs, read_unlabelled
from spacy_linclass.formats.gold_spans import all_spans, labels_of
from spacy_linclass.formats.model_columns import columns_of
from spacy_linclass.formats.source import Source
from spacy_linclass.recipes.answers import fields_of, known_labels
from spacy_linclass.recipes.reading import read_as_in_training
from spacy_linclass.textcat.labels import true_labels

LABELS_NAMED = 12
SHOWN_CHARACTERS, SHOWN_ENTITIES = 70, 4


def gold_docs(
    paths: Path | Sequence[Path], nlp: Language, flags: DataFlags, keep_tokens: bool = False
) -> list[Doc]:
    """The first data that a new pipeline reads sets how it reads all later data."""
    paths = [paths] if isinstance(paths, Path) else paths
    readings = read_as_in_training(paths, nlp, flags.read_options())
    docs = as_docs(readings, nlp, keep_tokens)
    sum_up_warnings()
    for path, reading in zip(paths, readings, strict=True):
        documents = counted(len(reading.records), "document")
        say(f"Read {documents} from {path}, as {reading.description}.")
        if reading.unused and not nlp.pipe_names:
            say(unused_columns(reading))
    say(f"The first: {_shown(docs[0])}")
    if labels := {label for doc in docs for label in doc.cats}:
        say(f"Categories: {_listed(labels)}.")
    if mentions := [entity.label_ for doc in docs for entity in all_spans(doc)]:
        say(f"Entities: {len(mentions):,} with {_listed(set(mentions))}.")
        if len(docs) == 1 and not flags.lines and "lines" in readings[0].format.options:
            say("If each line is a document of its own, give --lines.")
    return docs


def warn_of_unknown_labels(nlp: Language, docs: Sequence[Doc]) -> None:
    if unknown := labels_of(*docs) - known_labels(nlp):
        say(f"Warning: the model does not know {_listed(unknown)}, so it always misses there.")


def new_docs(
    path: Path, nlp: Language, flags: InputFlags, id_column: str | None = None
) -> Iterator[tuple[Doc, Origin]]:
    """Plain text is cut as the model's training data was: into lines, or not at all."""
    options = replace(flags.read_options(), id_column=id_column)
    source = Source(path, options, nlp.vocab, needs_labels=False, model_columns=columns_of(nlp))
    warn_of_unread_features(nlp, flags)
    name = recognise(source)
    if name == "text":
        source.options = replace(source.options, fields=None if flags.format else fields_of(nlp))
        if flags.lines is None and not source.is_collection:
            by_line = bool(nlp.meta.get("linclass", {}).get("documents_are_lines"))
            source.options = replace(source.options, lines=by_line)
            say(
                "Each line is a document, as in training. --no-lines takes the text whole."
                if by_line
                else "The whole text is one document. --lines makes one of each line."
            )
    return read_unlabelled(source, name, nlp)


def not_empty(docs: Iterator[tuple[Doc, Origin]], path: Path) -> Iterator[tuple[Doc, Origin]]:
    """Reads the first at once, so that bad input fails before any result is written."""
    if not (first := list(islice(docs, 1))):
        raise ValueError(f"{path} holds no text to read. See --format and --text-column.")
    return chain(first, docs)


def warn_of_unread_features(nlp: Language, flags: InputFlags) -> None:
    own = columns_of(nlp).features
    for column in flags.feature_column or ():
        if not own or not (named(own, column) or column.isdecimal()):
            say_ignored(f"--feature-column {column}", "no categorizer of the model reads it")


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
