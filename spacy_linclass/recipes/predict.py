"""Applying a pipeline to a file of texts in batches, and declining where it is not sure."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, starmap
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.data.cells import Cells
from spacy_linclass.data.mention import Mention
from spacy_linclass.data.prediction import Answers, rounded_down
from spacy_linclass.data.record import Record
from spacy_linclass.formats.catalog import read
from spacy_linclass.formats.dataset import bare_doc, other_cells
from spacy_linclass.formats.options import ReadOptions
from spacy_linclass.formats.rows.columnwise import TextColumns, regular_batches
from spacy_linclass.formats.source import Source
from spacy_linclass.pipeline.categorizer import MultilabelComponent, largest_batch
from spacy_linclass.pipeline.components import (
    CategorizerPipe,
    categorizers_of,
    our_components,
    our_taggers,
)
from spacy_linclass.pipeline.predictions import predictions
from spacy_linclass.pipeline.strings import entities_and_confidences
from spacy_linclass.pipeline.tagger import TaggerComponent
from spacy_linclass.recipes.reading import begun, plan_for_texts
from spacy_linclass.training.threads import in_threads

TEXTS_PER_BATCH, CHARACTERS_PER_BATCH = 1000, 200_000

Rows = list[Record] | TextColumns


@dataclass(frozen=True)
class PredictedBatch:
    """Some texts of a file, and what the pipeline says of them."""

    ids: list[str]
    texts: list[str]
    cells: list[Cells]
    """The rest of each row. Empty unless that was asked for."""
    answers: list[Answers] = field(default_factory=list)
    """Of each categorizer."""
    mentions: list[dict[Mention, float | None]] = field(default_factory=list)
    """For each text, as in a `Prediction`. The list is empty if there is nothing to tag."""
    confidences: list[float | None] = field(default_factory=list)
    """The same."""
    docs: list[Doc] = field(default_factory=list)
    """Empty if none were made."""


def predict(
    nlp: Language,
    path: Path,
    options: ReadOptions,
    threshold: float | None = None,
    *,
    needs_docs: bool = False,
    needs_cells: bool = False,
    threads: int | None = None,
) -> Iterator[PredictedBatch]:
    """Answers under the threshold are left out: entities, labels among several, or the one label.

    This sets the components' own thresholds. A blank text gets no label in any case.
    """
    source = Source(path, options.encoding, nlp.vocab)
    records = read(source, plan := plan_for_texts(source, nlp, options))
    for pipe in our_components(nlp).values() if threshold is not None else ():
        if isinstance(pipe, TaggerComponent | MultilabelComponent):
            pipe.set_threshold(threshold)
    categorizers, taggers = categorizers_of(nlp), list(our_taggers(nlp).values())
    # Any other component, even a second tagger, may change what ours sees.
    needs_docs |= len(categorizers) + bool(taggers) < len(nlp.pipe_names)
    most = min([TEXTS_PER_BATCH, *(largest_batch(x.labels) for x in categorizers)])

    def attempted(rows: Rows) -> tuple[Rows, PredictedBatch, bool]:
        if isinstance(rows, TextColumns):
            batch = PredictedBatch(rows.ids, rows.texts, [])
        else:
            cells = [other_cells(x, plan) for x in rows] if needs_cells else []
            batch = PredictedBatch([x.origin.id for x in rows], [x.text for x in rows], cells)
        return rows, batch, not needs_docs and _answer_strings(batch, categorizers, taggers)

    def completed(rows: Rows, batch: PredictedBatch, is_answered: bool) -> PredictedBatch:
        """Docs stay on one thread, since other components may not bear several."""
        if not is_answered:
            _answer_docs(batch, rows.records() if isinstance(rows, TextColumns) else rows, nlp)
        for categorizer, answers in zip(categorizers, batch.answers, strict=True):
            _decline(answers, batch.texts, categorizer, threshold)
        return batch

    regular = () if needs_cells else regular_batches(source, plan, most, CHARACTERS_PER_BATCH)
    parts: Iterator[Rows] = begun(chain(regular, _batches(records, source, most)), source)
    first = completed(*attempted(next(parts)))  # which lays out the weights for all threads
    others = in_threads(attempted, parts, 1 if needs_docs else threads, source.would_wait)
    return chain([first], starmap(completed, others))


def _answer_strings(
    batch: PredictedBatch, categorizers: list[CategorizerPipe], taggers: list[TaggerComponent]
) -> bool:
    """False if that takes Docs."""
    for categorizer in categorizers:
        if not (answers := categorizer.answers_to_texts(batch.texts)):
            return False
        batch.answers.append(answers)
    for tagger in taggers:
        if not (found := entities_and_confidences(batch.texts, tagger)):
            return False
        batch.mentions.extend({Mention(*x[:3]): x.confidence for x in own} for own in found[0])
        batch.confidences.extend(map(rounded_down, found[1]))
    return True


def _answer_docs(batch: PredictedBatch, records: list[Record], nlp: Language) -> None:
    bare = [(bare_doc(record, nlp), None) for record in records]
    found = (each for each, _ in predictions(nlp, bare))
    batch.docs[:], by_name, batch.mentions[:], batch.confidences[:] = zip(*found, strict=True)
    batch.answers[:] = [x.as_columns([y[x.name] for y in by_name]) for x in categorizers_of(nlp)]


def _batches(records: Iterable[Record], source: Source, most: int) -> Iterator[list[Record]]:
    """One ends early where a pipe pauses, so that no answer waits for later texts."""
    batch, size = [], 0
    for record in records:
        batch.append(record)
        size += len(record.text)
        is_full = len(batch) >= most or size >= CHARACTERS_PER_BATCH
        if is_full or (source.is_piped and source.would_wait()):
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _decline(
    answers: Answers, texts: list[str], categorizer: CategorizerPipe, threshold: float | None
) -> None:
    lowest = (threshold or 0) * categorizer.is_exclusive
    for row, confidence in enumerate(answers.confidences):
        if confidence < lowest or not (confidence or texts[row].strip()):
            answers.labels[row] = []
