"""Applying a pipeline to a file of texts in batches, and declining where it is not sure."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from spacy.language import Language

from spacy_linclass.data.cells import Cells
from spacy_linclass.data.prediction import Answers, Prediction
from spacy_linclass.data.record import Record
from spacy_linclass.formats.dataset import bare_doc, other_cells
from spacy_linclass.formats.options import ReadOptions
from spacy_linclass.formats.plan import Plan
from spacy_linclass.formats.source import Source
from spacy_linclass.pipeline.categorizer import SCORES_PER_BATCH, MultilabelComponent
from spacy_linclass.pipeline.components import CategorizerPipe, categorizers_of, our_components
from spacy_linclass.pipeline.predictions import predictions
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
    predictions: list[Prediction]
    """One for each text, or none if no Docs were made."""

    @property
    def ids(self) -> list[str]:
        return [record.origin.id for record in self.records]

    @property
    def texts(self) -> list[str]:
        return [x.doc.text for x in self.predictions] or [x.text for x in self.records]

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
    categorizers = categorizers_of(nlp)
    needs_docs |= len(categorizers) < len(nlp.pipe_names) or not categorizers
    most = min([TEXTS_PER_BATCH, *(1 + SCORES_PER_BATCH // len(x.labels) for x in categorizers)])

    def predicted(batch: list[Record]) -> PredictedBatch:
        texts, found = [record.text for record in batch], []
        answers = [] if needs_docs else [x.answers_to_texts(texts) for x in categorizers]
        if needs_docs or None in answers:
            docs = [(bare_doc(record, nlp), None) for record in batch]
            found = [each for each, _ in predictions(nlp, docs, categorizers=categorizers)]
            answers = [x.as_columns([y.answers[x.name] for y in found]) for x in categorizers]
        for categorizer, each in zip(categorizers, filter(None, answers), strict=True):
            _decline(each, texts, categorizer, threshold)
        return PredictedBatch(batch, plan, list(filter(None, answers)), found)

    batches = map(predicted, _batches(records, source, most))
    return chain([next(batches)], batches)  # so that bad input fails before any output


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
