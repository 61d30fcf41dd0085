"""Reading data that may have labels in all rows, in some or in none."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from dataclasses import dataclass, replace
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.cli.inputs import gold_docs, new_docs, not_empty, warn_of_unread_features
from spacy_linclass.cli.messages import grouped_warnings, say
from spacy_linclass.cli.options import DataFlags, IdColumn
from spacy_linclass.display.words import counted
from spacy_linclass.formats.data_warnings import NoLabelsError
from spacy_linclass.formats.gold_spans import all_spans, labels_of
from spacy_linclass.formats.source import STANDARD_INPUT, ReadOptions
from spacy_linclass.recipes.answers import known_labels


@dataclass
class ReviewFlags(DataFlags):
    """How to read texts, their ids, and whatever labels they have."""

    id_column: IdColumn = None

    def read_options(self) -> ReadOptions:
        return replace(super().read_options(), keep_unlabelled=True)


def docs_with_gold(path: Path, nlp: Language, flags: ReviewFlags) -> list[Doc]:
    advice = "To learn which texts to label, give --model."
    try:
        docs = gold_docs(path, nlp, flags)
    except NoLabelsError as error:
        raise ValueError(f"{error} {advice}") from error
    if not labels_of(*docs):
        raise ValueError(f"{path} holds no labels. {advice}")
    return docs


def docs_with_or_without_gold(path: Path, nlp: Language, flags: ReviewFlags) -> list[Doc]:
    """Categories are gold only if the model knows one of them.

    Otherwise a table of texts and dates would be one of texts and labels.
    """
    if flags.label_column:
        warn_of_unread_features(nlp, flags)
        return gold_docs(path, nlp, flags)
    piped = sys.stdin.buffer.read() if path == STANDARD_INPUT else None
    try:
        with _piping(piped), redirect_stderr(io.StringIO()) as messages, grouped_warnings():
            warn_of_unread_features(nlp, flags)
            docs = gold_docs(path, nlp, flags)
    except NoLabelsError:
        pass
    except ValueError as error:
        say(f"Warning: no labels are read. {error}")
    else:
        labels = labels_of(*docs)
        if any(map(all_spans, docs)) or not labels.isdisjoint(known_labels(nlp)):
            sys.stderr.write(messages.getvalue())
            return docs
        if labels:
            say(
                f"Warning: no labels are read, since the model knows none of what might be some, "
                f"such as {min(labels)!r}. If they are labels, give --label-column."
            )
    with _piping(piped):
        docs = [doc for doc, _ in not_empty(new_docs(path, nlp, flags, flags.id_column), path)]
    say(f"Read {counted(len(docs), 'document')} from {path}, as texts to label.")
    return docs


@contextmanager
def _piping(data: bytes | None) -> Iterator[None]:
    """Standard input holds `data` afresh, so that it can be read a second time."""
    original = sys.stdin
    sys.stdin = original if data is None else io.TextIOWrapper(io.BytesIO(data))
    try:
        yield
    finally:
        sys.stdin = original
