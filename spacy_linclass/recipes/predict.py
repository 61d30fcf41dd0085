"""Applying a pipeline to a file of texts in batches, and declining where it is not sure."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.data.cells import Cells
from spacy_linclass.data.mention import Mention
from spacy_linclass.data.prediction import Answers, rounded_down
from spacy_linclass.data.record import Record
from spacy_linclass.formats.dataset import bare_doc, other_cells
from spacy_linclass.formats.options import ReadOptions
from spacy_linclass.formats.plan import Plan
from spacy_linclass.formats.source import Source
from spacy_linclass.pipeline.categorizer import SCORES_PER_BATCH, MultilabelComponent
from spacy_linclass.pipeline.components import (
    CategorizerPipe,
    categorizers_of,
    our_components,
    our_taggers,
)
from spacy_linclass.pipeline.predictions import predictions
from spacy_linclass.pipeline.strings import entities_and_confidences
from spacy_linclass.pipeline.tagger import TaggerComponent
from spacy_linclass.recipes.reading import new_records

TEXTS_PER_BATCH, CHARACTERS_PER_BATCH = 1000, 200_000


@dataclass(frozen=True)
class PredictedBatch:
    """Some texts of a file, and what the pipeline says of them."""

    records: list[Record]
    plan: Plan
    answers: list[Answers]
    """Of each categorizer."""
    mentions: list[dict[Mention, float | None]]
    """For each text, as in a `Prediction`. The list is empty if there is nothing to tag."""
    confidences: list[float | None]
    """The same."""
    docs: list[Doc]
    """Empty if none were made."""

    @property
    def ids(self) -> list[str]:
        return [record.origin.id for record in self.records]

    @property
    def texts(self) -> list[str]:
        return [record.text for record in self.records]

    @property
    def cells(self) -> list[Cells]:
        return [other_cells(record, self.plan) for record in self.records]


def predict(
    nlp: Language,
    path: Path,
    options: ReadOptions,
    threshold: float | None = None,
    *,
    needs_docs: bool = False,
) -> Iterator[PredictedBatch]:
    """Answers under the threshold are left out: entities, labels among several, or the one label.

    This sets the components' own thresholds. A blank text gets no label in any case.
    """
    source = Source(path, options.encoding, nlp.vocab)
    plan, records = new_records(source, nlp, options)
    for pipe in our_components(nlp).values() if threshold is not None else ():
        if isinstance(pipe, TaggerComponent | MultilabelComponent):
            pipe.set_threshold(threshold)
    categorizers, taggers = categorizers_of(nlp), list(our_taggers(nlp).values())
    # Any other component, even a second tagger, may change what ours sees.
    needs_docs |= len(categorizers) + bool(taggers) < len(nlp.pipe_names)
    most = min([TEXTS_PER_BATCH, *(1 + SCORES_PER_BATCH // len(x.labels) for x in categorizers)])

    def predicted(records: list[Record]) -> PredictedBatch:
        batch = None if needs_docs else _without_docs(records, plan, categorizers, taggers)
        batch = batch or _by_docs(records, plan, categorizers, nlp)
        for categorizer, answers in zip(categorizers, batch.answers, strict=True):
            _decline(answers, batch.texts, categorizer, threshold)
        return batch

    batches = map(predicted, _batches(records, source, most))
    return chain([next(batches)], batches)  # so that bad input fails before any output


def _without_docs(
    records: list[Record],
    plan: Plan,
    categorizers: list[CategorizerPipe],
    taggers: list[TaggerComponent],
) -> PredictedBatch | None:
    batch = PredictedBatch(records, plan, [], [], [], [])
    for categorizer in categorizers:
        if not (answers := categorizer.answers_to_texts(batch.texts)):
            return None
        batch.answers.append(answers)
    for tagger in taggers:
        if not (found := entities_and_confidences(batch.texts, tagger)):
            return None
        batch.mentions.extend({Mention(*x[:3]): x.confidence for x in own} for own in found[0])
        batch.confidences.extend(map(rounded_down, found[1]))
    return batch


def _by_docs(
    records: list[Record], plan: Plan, categorizers: list[CategorizerPipe], nlp: Language
) -> PredictedBatch:
    bare = [(bare_doc(record, nlp), None) for record in records]
    found = (each for each, _ in predictions(nlp, bare, categorizers=categorizers))
    docs, by_name, mentions, confidences = map(list, zip(*found, strict=True))
    answers = [x.as_columns([each[x.name] for each in by_name]) for x in categorizers]
    return PredictedBatch(records, plan, answers, mentions, confidences, docs)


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
